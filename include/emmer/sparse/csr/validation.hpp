#pragma once

#include <Kokkos_Core.hpp>
#include <atomic>

#include "emmer/backend/compiler.hpp"
#include "emmer/backend/space.hpp"
#include "emmer/core/errors.hpp"
#include "emmer/core/workspace.hpp"
#include "emmer/primitives/offsets.hpp"
#include "emmer/sparse/csr/arrays.hpp"
#include "emmer/sparse/csr/index_check_cpu.hpp"

namespace emmer::detail::inline EMMER_ISA::sparse {

/// On a GPU, a task is a row and a few entries, which lie far apart so that loads coalesce.
template <class Csr>
struct HasFault {
  static constexpr int entries_a_task = 8;

  Csr csr;
  Index tasks;

  KOKKOS_FUNCTION bool operator()(Index i) const {
    typename Csr::Unsigned greatest = 0;
    EMMER_UNROLL
    for (int k = 0; k < entries_a_task; ++k)
      greatest = greater(greatest, csr.columns[lesser(i + k * tasks, csr.nnz - 1)]);
    return (i < csr.rows && !csr.has_valid_row(i)) || greatest > csr.last_column();
  }
};

/// In one pass, for a matrix that has rows, columns and entries. Waits.
template <class Space, class Csr>
bool is_valid(Space const& space, char const* label, Csr const& csr) {
  if constexpr (backend::is_gpu<Space>) {
    Index const tasks = greater(csr.rows, ceil_div(csr.nnz, HasFault<Csr>::entries_a_task));
    return find_first(space, label, tasks, HasFault<Csr>{csr, tasks}) == tasks;
  } else {
    Index const tasks =
        threads_for(space, (csr.rows + csr.nnz) * Index{sizeof(typename Csr::Unsigned)});
    std::atomic<bool> valid = csr.spans_all_entries();
    launch_range(space, label, tasks, [&](Index task) {
      if (!are_ordered(csr.offsets, even_share(csr.rows, tasks, task), csr.nnz) ||
          !has_valid_columns(csr, even_share(csr.nnz, tasks, task)))
        valid = false;
    });
    return valid;
  }
}

/// Throws unless the offsets rise from 0 to the entries, and each column is in the matrix. Waits.
template <class Space, class Csr>
void validate_pattern(char const* function, Space const& space, Csr const& csr, bool of_blocks) {
  using Memory = typename Space::memory_space;
  char const* const label = "emmer::sparse::validate";
  if (csr.rows > 0 && csr.cols > 0 && csr.nnz > 0 && is_valid(space, label, csr)) return;

  // Naming a fault takes several passes, each with a wait.
  Kokkos::View<typename Csr::Offset const*, Kokkos::LayoutStride, Memory> const offsets(
      csr.offsets.data,
      Kokkos::LayoutStride(csr.offsets.data == nullptr ? 0 : csr.rows + 1, csr.offsets.stride));
  Range const used =
      require_ordered_offsets(function, space, label, "the row offsets", offsets, csr.nnz);
  require(used.begin == 0 && used.end == csr.nnz, function, "the row offsets run from ", used.begin,
          " to ", used.end, ", but must run from 0 to the ", csr.nnz,
          of_blocks ? " blocks" : " entries");

  Index const fault = first_out_of_range(space, label, csr.columns, csr.nnz, csr.cols);
  if (fault < csr.nnz) {
    refuse(function, of_blocks ? "block " : "entry ", fault, " has column ",
           download<Memory>(space, label, &csr.columns[fault]), ", but the matrix has ", csr.cols,
           of_blocks ? " block columns" : " columns", ", counted from 0");
  }
}

}  // namespace emmer::detail::inline EMMER_ISA::sparse
