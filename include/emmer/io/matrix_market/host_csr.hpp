#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <string>
#include <type_traits>

#include "emmer/backend/instruction_set.hpp"
#include "emmer/core/integer.hpp"
#include "emmer/core/strided.hpp"
#include "emmer/core/workspace.hpp"
#include "emmer/sparse/csr/matrix.hpp"

namespace emmer::detail::inline EMMER_ISA::market {

/// The arrays that reading fills. On a host backend they become the matrix, with no copy.
template <class Value, class Ordinal, class Offset>
struct HostCsr {
  template <class T>
  using Array = Kokkos::View<T*, Kokkos::HostSpace>;

  Index rows;
  Index cols;
  Array<Offset> offsets;
  Array<Ordinal> columns;
  Array<Value> values;

  static HostCsr uninitialized(Index rows, Index cols, Index entries) {
    return {rows, cols, uninitialized_array<Offset>("emmer::sparse::row_offsets", rows + 1),
            uninitialized_array<Ordinal>("emmer::sparse::columns", entries),
            uninitialized_array<Value>("emmer::sparse::values", entries)};
  }

  template <class Space>
  CsrMatrix<Value, typename Space::memory_space, Ordinal, Offset> in_memory_of(
      Space const& space) const {
    return {rows, cols, placed(space, offsets), placed(space, columns), placed(space, values)};
  }

 private:
  template <class T>
  static Array<T> uninitialized_array(std::string const& label, Index count) {
    return Array<T>(Kokkos::view_alloc(Kokkos::WithoutInitializing, label),
                    static_cast<std::size_t>(count));
  }

  template <class Space, class T>
  static Kokkos::View<T*, typename Space::memory_space> placed(Space const& space,
                                                               Array<T> const& host) {
    using Memory = typename Space::memory_space;
    if constexpr (std::is_same_v<Memory, Kokkos::HostSpace>) {
      return host;
    } else {
      auto copy = allocate<T, Memory>(space, host.label(), extent_of(host));
      enqueue_copy<Memory, Kokkos::HostSpace>(space, copy.data(), host.data(), extent_of(host));
      space.fence("emmer::sparse::upload");
      return copy;
    }
  }
};

}  // namespace emmer::detail::inline EMMER_ISA::market
