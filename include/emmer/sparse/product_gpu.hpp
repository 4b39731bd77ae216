#pragma once

#include <Kokkos_Core.hpp>

#include "emmer/arch/compiler.hpp"
#include "emmer/arch/launch.hpp"
#include "emmer/arch/memory.hpp"
#include "emmer/arch/team.hpp"
#include "emmer/core/product.hpp"
#include "emmer/sparse/csr_matrix.hpp"
#include "emmer/sparse/ellpack_r_matrix.hpp"

namespace emmer::detail::sparse {

inline constexpr int product_threads = 256;

/// The entries that a thread loads before it uses any: x's address depends on a load, so only
/// several at once hide the two latencies.
inline constexpr int entries_in_flight = 4;

/// The sum of the products for entries first, first + step, ... below `end`.
template <bool Contiguous, class Entry, class Ordinal, class Scalar>
KOKKOS_FORCEINLINE_FUNCTION Scalar sum_entries(Strided<Ordinal const> columns,
                                               Strided<Entry const> values, Strided<Scalar const> x,
                                               Index first, Index end, int step) {
  Scalar sum{};
  EMMER_NO_UNROLL
  for (; first < end; first += Index{entries_in_flight} * step) {
    int const left = static_cast<int>(lesser<Index>(end - first, Index{entries_in_flight} * step));
    Ordinal column[entries_in_flight] = {};
    Entry value[entries_in_flight] = {};
    Scalar factor[entries_in_flight] = {};
    EMMER_UNROLL
    for (int i = 0; i < entries_in_flight; ++i) {
      if (int const ahead = i * step; ahead < left) {
        column[i] = arch::load_read_only(&columns.template at<Contiguous>(first + ahead));
        value[i] = arch::load_read_only(&values.template at<Contiguous>(first + ahead));
      }
    }
    EMMER_UNROLL
    for (int i = 0; i < entries_in_flight; ++i) {
      if (i * step < left) factor[i] = arch::load_read_only(&x.template at<Contiguous>(column[i]));
    }
    EMMER_UNROLL
    for (int i = 0; i < entries_in_flight; ++i) sum += times(value[i], factor[i]);
  }
  return sum;
}

/// 2^lane_bits threads share a row. A row far longer than they were chosen for is left until the
/// end, when the whole team takes it.
template <class Csr, class Scalar, bool Contiguous>
struct CsrKernel {
  static constexpr int threads = product_threads;
  /// Wider sums take more registers: 40 a thread for float, 48 for double, and 64 beyond.
  static constexpr int resident_teams = 8 - ceil_log2(sizeof(Scalar));
  static constexpr int waves = threads / arch::shuffle_width;
  static constexpr int scratch_bytes = waves * sizeof(Scalar) + threads;
  /// Below this, a row costs its lanes less than the team's barriers would.
  static constexpr int max_entries_per_lane = 32;

  Csr csr;
  Operands<Scalar> operands;
  int lane_bits;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Team const& team) const {
    int const lanes = 1 << lane_bits;
    int const lane = team.rank() & (lanes - 1);
    int const rows_a_team = threads >> lane_bits;
    Index const first_row = team.index() * rows_a_team;
    Index const row = first_row + (team.rank() >> lane_bits);
    auto* const wave_sums = team.template scratch<Scalar>();

    Range entries = row < csr.rows ? csr.row(row) : Range{0, 0};
    bool const is_long = entries.end - entries.begin > max_entries_per_lane << lane_bits;
    if (is_long) entries = {0, 0};
    Scalar const sum = arch::sum_over_group(team, sum_of(entries, lane, lanes), lanes, wave_sums);
    if (lane == 0 && row < csr.rows && !is_long) operands.update(row, sum);

    if (!team.any(is_long)) return;
    auto* const was_long = reinterpret_cast<bool*>(wave_sums + waves);
    if (lane == 0) was_long[row - first_row] = is_long;
    team.barrier();
    EMMER_NO_UNROLL
    for (int i = 0; i < rows_a_team; ++i) {
      if (!was_long[i]) continue;
      Scalar const part = sum_of(csr.row(first_row + i), team.rank(), threads);
      Scalar const whole = arch::sum_over_group(team, part, threads, wave_sums);
      if (team.rank() == 0) operands.update(first_row + i, whole);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION Scalar sum_of(Range entries, int lane, int lanes) const {
    return sum_entries<Contiguous>(csr.columns, csr.values, operands.x, entries.begin + lane,
                                   entries.end, lanes);
  }
};

/// Neighbouring threads take neighbouring rows of a slice, and 2^lane_bits such groups share the
/// slice's entries.
template <class Entry, class Ordinal, class Scalar, bool Contiguous>
struct EllpackKernel {
  static constexpr int threads = product_threads;
  static constexpr int resident_teams = sizeof(Scalar) <= 8 ? 6 : 4;
  static constexpr int max_lanes = threads / slice_rows;

  EllpackArrays<Entry, Ordinal> matrix;
  Operands<Scalar> operands;
  int lane_bits;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Team const& team) const {
    int const lanes = 1 << lane_bits;
    int const group = team.rank() / slice_rows;
    int const lane = group & (lanes - 1);
    Index const slice = team.index() * (max_lanes >> lane_bits) + (group >> lane_bits);
    Index const row = slice * slice_rows + team.rank() % slice_rows;

    Index const length = row < matrix.rows ? static_cast<Index>(matrix.lengths[row]) : 0;
    Index const start = matrix.start(row);
    Scalar sum = sum_entries<Contiguous, Entry, Ordinal>(
        {matrix.columns, 1}, {matrix.values, 1}, operands.x, start + Index{lane} * slice_rows,
        start + length * slice_rows, lanes * slice_rows);

    if (lanes > 1) {
      auto* const sums = team.template scratch<Scalar>();
      sums[team.rank()] = sum;
      team.barrier();
      for (int other = 1; other < lanes && lane == 0; ++other)
        sum += sums[team.rank() + other * slice_rows];
    }
    if (lane == 0 && row < matrix.rows) operands.update(row, sum);
  }
};

/// Enough lanes that each has two rounds of loads, up to `usual_most`; more only while the device
/// would otherwise have idle threads.
inline int lane_bits_for(Index rows, Index nnz, Index concurrency, int usual_most, int most) {
  int const two_rounds = ceil_log2(ceil_div(ceil_div(nnz, rows), 2 * entries_in_flight));
  int const filling_device = ceil_log2(ceil_div(concurrency, rows));
  return lesser(two_rounds, clamped(filling_device, ceil_log2(usual_most), ceil_log2(most)));
}

template <bool Contiguous, class Space, class Entry, class Ordinal, class Offset, class Scalar>
void multiply_gpu(Space const& space, int lanes, CsrArrays<Entry, Ordinal, Offset> const& csr,
                  Index nnz, Operands<Scalar> const& operands) {
  using Kernel = CsrKernel<CsrArrays<Entry, Ordinal, Offset>, Scalar, Contiguous>;
  int const lane_bits = lanes > 0 ? ceil_log2(lanes)
                                  : lane_bits_for(csr.rows, nnz, arch::resident_threads(space),
                                                  arch::shuffle_width, Kernel::threads);
  arch::launch_teams(space, "emmer::sparse::csr_product",
                     ceil_div(csr.rows, Kernel::threads >> lane_bits), Kernel::scratch_bytes,
                     Kernel{csr, operands, lane_bits});
}

template <bool Contiguous, class Space, class Entry, class Ordinal, class Scalar>
void multiply_gpu(Space const& space, int lanes, EllpackArrays<Entry, Ordinal> const& matrix,
                  Index nnz, Operands<Scalar> const& operands) {
  using Kernel = EllpackKernel<Entry, Ordinal, Scalar, Contiguous>;
  int const lane_bits = lanes > 0 ? ceil_log2(lesser(lanes, Kernel::max_lanes))
                                  : lane_bits_for(matrix.rows, nnz, arch::resident_threads(space),
                                                  1, Kernel::max_lanes);
  arch::launch_teams(space, "emmer::sparse::ellpack_product",
                     ceil_div(matrix.slices(), Kernel::max_lanes >> lane_bits),
                     lane_bits > 0 ? Kernel::threads * sizeof(Scalar) : 0,
                     Kernel{matrix, operands, lane_bits});
}

}  // namespace emmer::detail::sparse
