#pragma once

// A hash of a CSR matrix's pattern, by which `assemble` knows a snapshot of its plan's matrix.

#include <Kokkos_Core.hpp>
#include <cstdint>

#include "emmer/backend/compiler.hpp"
#include "emmer/core/random_bits.hpp"
#include "emmer/core/strided.hpp"
#include "emmer/primitives/launch.hpp"

namespace emmer::detail::inline EMMER_ISA::sparse {

/// A GPU's task takes elements that lie far apart, so that its loads coalesce.
template <class Ordinal, class Offset, bool OnGpu>
struct HashPattern {
  static constexpr int a_task = 8;

  Strided<Offset const> offsets;
  Strided<Ordinal const> columns;
  Index rows;
  Index nnz;
  Index tasks;

  KOKKOS_FUNCTION void operator()(Index task, std::uint64_t& sum) const {
    auto const hash = [](Index place, std::uint64_t index) {
      return random_bits(place * 0xd1342543de82ef95ULL + index);
    };
    EMMER_UNROLL
    for (int k = 0; k < a_task; ++k) {
      Index const i = OnGpu ? task + k * tasks : task * a_task + k;
      std::uint64_t const of_column = hash(i, columns[lesser(i, nnz - 1)]);
      sum += i < nnz ? of_column : 0;
    }
    for (Index i = task; i < rows; i += tasks) sum += hash(~i, offsets[i]);
  }
};

/// Waits.
template <class Space, class Ordinal, class Offset>
std::uint64_t fingerprint_of(Space const& space, Strided<Offset const> offsets, Index rows,
                             Strided<Ordinal const> columns, Index nnz) {
  if (nnz == 0) return 0;
  using Hash = HashPattern<Ordinal, Offset, backend::is_gpu<Space>>;
  Index const tasks = ceil_div(greater(rows, nnz), Hash::a_task);
  std::uint64_t sum = 0;
  Kokkos::parallel_reduce("emmer::sparse::fingerprint", range_policy(space, tasks),
                          Hash{offsets, columns, rows, nnz, tasks}, sum);
  return sum;
}

}  // namespace emmer::detail::inline EMMER_ISA::sparse
