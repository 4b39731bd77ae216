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
template <class Space, class Value, class Memory, class Ordinal, class Offset>
void validate_csr(char const* function, Space const& space,
                  CsrMatrix<Value, Memory, Ordinal, Offset> const& matrix) {
  char const* const label = "emmer::sparse::validate";
  auto const csr = arrays_of(matrix);
  if (csr.rows > 0 && csr.cols > 0 && csr.nnz > 0 && is_valid(space, label, csr)) return;

  // Naming a fault takes several passes, each with a wait.
  Range const used = require_ordered_offsets(function, space, label, "the row offsets",
                                             matrix.row_offsets(), matrix.nnz());
  require(used.begin == 0 && used.end == matrix.nnz(), function, "the row offsets run from ",
          used.begin, " to ", used.end, ", but must run from 0 to the ", matrix.nnz(), " entries");

  auto const columns = strided(matrix.columns());
  Index const fault = first_out_of_range(space, label, columns, matrix.nnz(), matrix.cols());
  if (fault < matrix.nnz()) {
    refuse(function, "entry ", fault, " has column ",
           download<Memory>(space, label, &columns[fault]), ", but the matrix has ", matrix.cols(),
           " columns, counted from 0");
  }
}

}  // namespace emmer::detail::inline EMMER_ISA::sparse
