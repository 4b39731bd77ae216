#pragma once

// Sparse products inside the user's own kernel, on a Kokkos team.

#include <Kokkos_Core.hpp>

#include "emmer/backend/intrinsics.hpp"
#include "emmer/backend/space.hpp"
#include "emmer/core/product.hpp"
#include "emmer/sparse/csr/product_cpu.hpp"
#include "emmer/sparse/vectors.hpp"

namespace emmer::detail::inline EMMER_ISA::sparse {

/// What a thread has found and skipped. It stops last, where the registers that this takes are
/// free.
struct Faults {
  bool in_offsets = false;
  bool in_columns = false;
};

/// The sum of the terms of the entries that a Kokkos range shares out, in all of its threads.
template <class Entries, class Csr, class Scalar>
KOKKOS_FORCEINLINE_FUNCTION Scalar reduce_entries(Entries const& entries, Csr const& csr,
                                                  Operands<Scalar> const& operands,
                                                  Faults& faults) {
  using Reduced = std::conditional_t<is_complex<Scalar>, Kokkos::complex<RealOf<Scalar>>, Scalar>;
  Reduced total{};
  Kokkos::parallel_reduce(
      entries,
      [&](Index entry, Reduced& sum) {
        Index const column = csr.column(entry);
        if (!is_below(column, csr.cols)) {
          faults.in_columns = true;
          return;
        }
        Scalar const term = times(csr.values[entry], operands.x[column]);
        if constexpr (is_complex<Scalar>) {
          sum += Reduced(term.re, term.im);
        } else {
          sum += term;
        }
      },
      total);
  return to_scalar<Scalar>(total);
}

template <class Member, class Csr>
KOKKOS_FUNCTION Index next_long_row(Member const& member, Csr const& csr, Index first,
                                    Index long_row) {
  if (csr.start(csr.rows) - csr.start(first) <= long_row) return csr.rows;
  Index next = 0;
  Kokkos::parallel_reduce(
      Kokkos::TeamVectorRange(member, first, csr.rows),
      [&](Index row, Index& least) {
        if (csr.length(row) > long_row) least = lesser(least, row);
      },
      Kokkos::Min<Index>(next));
  return next;
}

/// A thread's lanes take a row. The few rows that are longer than a thread's fair share are left
/// until the end, when the whole team takes each.
template <class Member, class Csr, class Scalar>
KOKKOS_FUNCTION void multiply_by_lanes(Member const& member, Csr const& csr,
                                       Operands<Scalar> const& operands) {
  Index const long_row =
      greater<Index>((csr.start(csr.rows) - csr.start(0)) / member.team_size(), 256);
  Faults faults;
  auto const entries_of = [&](Index row) {
    Range const entries = csr.row(row);
    if (lies_within(entries, csr.nnz)) return entries;
    faults.in_offsets = true;
    return Range{0, 0};
  };
  Kokkos::parallel_for(Kokkos::TeamThreadRange(member, csr.rows), [&](Index row) {
    Range const entries = entries_of(row);
    if (entries.end - entries.begin > long_row) return;
    Scalar const sum = reduce_entries(Kokkos::ThreadVectorRange(member, entries.begin, entries.end),
                                      csr, operands, faults);
    Kokkos::single(Kokkos::PerThread(member), [&] { operands.update(row, sum); });
  });
  for (Index row = backend::uniform(next_long_row(member, csr, 0, long_row)); row < csr.rows;
       row = backend::uniform(next_long_row(member, csr, row + 1, long_row))) {
    Range const entries = entries_of(row);
    Scalar const sum = reduce_entries(Kokkos::TeamVectorRange(member, entries.begin, entries.end),
                                      csr, operands, faults);
    Kokkos::single(Kokkos::PerTeam(member), [&] { operands.update(row, sum); });
  }
  if (backend::must_stop(faults.in_offsets))
    backend::stop_kernel("emmer::team::spmv: " EMMER_BAD_OFFSETS);
  if (backend::must_stop(faults.in_columns))
    backend::stop_kernel("emmer::team::spmv: " EMMER_BAD_COLUMN);
}

/// Each thread of a CPU's team takes whole rows, with about as many entries.
template <class Csr, class Scalar>
void multiply_share(Csr csr, Operands<Scalar> const& operands, int thread, int threads) {
  csr.unchecked_in = "team::spmv";
  check_offsets(csr, lies_within({csr.start(0), csr.start(csr.rows)}, csr.nnz));
  check_column(csr, csr.cols > 0 || csr.start(0) == csr.start(csr.rows));
  Range const share = even_share(csr.rows + csr.start(csr.rows) - csr.start(0), threads, thread);
  Range const rows{point_after(csr, csr.start(0) + share.begin).row,
                   point_after(csr, csr.start(0) + share.end).row};
  if (csr.is_contiguous() && operands.x.stride == 1) {
    multiply_rows(csr, OneVector<Scalar, true>{operands}, rows, csr.start(rows.begin));
  } else {
    multiply_rows(csr, OneVector<Scalar, false>{operands}, rows, csr.start(rows.begin));
  }
}

template <class Member, class Csr, class Scalar>
KOKKOS_FUNCTION void team_multiply(Member const& member, Csr const& csr,
                                   Operands<Scalar> const& operands) {
  member.team_barrier();
  if (csr.rows == 0) return;
  if (is_zero(operands.alpha)) {
    Kokkos::parallel_for(Kokkos::TeamVectorRange(member, csr.rows),
                         ScaleY<Scalar>{operands.beta, operands.y});
  } else if constexpr (backend::is_gpu<typename Member::execution_space>) {
    multiply_by_lanes(member, csr, operands);
  } else {
    KOKKOS_IF_ON_HOST((multiply_share(csr, operands, member.team_rank(), member.team_size());))
  }
  member.team_barrier();
}

}  // namespace emmer::detail::inline EMMER_ISA::sparse
