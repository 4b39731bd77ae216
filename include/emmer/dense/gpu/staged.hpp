#pragma once

// A batch of small matrices that lie end to end. A team copies a run of them into scratch, in wide
// loads whatever their shape, with their vectors. Then each thread sums whole rows from there.

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <numeric>

#include "emmer/backend/compiler.hpp"
#include "emmer/backend/intrinsics.hpp"
#include "emmer/backend/memory.hpp"
#include "emmer/dense/batch.hpp"
#include "emmer/primitives/divisor.hpp"
#include "emmer/primitives/launch.hpp"

namespace emmer::detail::inline EMMER_ISA::dense {

/// Rows that start in the same bank of scratch take their columns in different orders, by an
/// exclusive or of the column with this skew.
struct Skew {
  bool by_row;  ///< Whether it is each row, or each matrix, that starts `stride` after the last.
  int shift;
  int mask;

  Skew(bool each_row, Index stride, Index cols, Index banks)
      : by_row(each_row),
        shift(ceil_log2(banks / std::gcd(stride, banks))),
        mask(static_cast<int>(std::gcd(std::gcd(stride, banks), cols)) - 1) {}

  KOKKOS_FORCEINLINE_FUNCTION int of(int product, int row_of_team) const {
    return (by_row ? row_of_team : product) >> shift & mask;
  }
};

template <class Entry, class Scalar>
struct StagedKernel {
  static constexpr int threads = 128;
  static constexpr int resident_teams = 5;

  Batch<Entry, Scalar> batch;
  int products;      ///< Of a team.
  int vector_packs;  ///< The scratch before the matrices: x, and then y unless beta is 0.
  Divisor rows;
  Divisor cols;
  Skew skew;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Team const& team) const {
    Index const first = team.index() * products;
    auto const count = static_cast<int>(lesser<Index>(batch.steps.count - first, products));
    auto const matrix = batch.matrix_at(first);
    auto const operands = batch.operands_at(first);
    auto const matrix_step = static_cast<int>(batch.steps.matrix);
    bool const reads_y = !is_zero(operands.beta);

    auto* const x = team.template scratch<Scalar>();
    auto* const old_y = x + products * cols.value;
    Entry const* const entries = stage_entries(
        team, matrix.data, (count - 1) * matrix_step + static_cast<int>(matrix.span()));
    stage_vectors(team, operands.x, batch.steps.x, count, cols, x);
    if (reads_y) stage_vectors(team, operands.y, batch.steps.y, count, rows, old_y);
    backend::finish_copies_to_scratch(team);

    EMMER_NO_UNROLL
    for (int i = team.rank(); i < count * rows.value; i += threads) {
      int const product = rows.quotient(i);
      int const row = i - product * rows.value;
      Scalar const sum =
          row_sum(entries + product * matrix_step + row * static_cast<int>(matrix.row_stride),
                  x + product * cols.value, skew.of(product, i));
      Scalar const term = scaled(operands.alpha, sum);
      operands.y.data[product * batch.steps.y + row * operands.y.stride] =
          reads_y ? term + scaled(operands.beta, old_y[i]) : term;
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION Scalar row_sum(Entry const* row, Scalar const* x, int order) const {
    auto const col_stride = static_cast<int>(batch.matrix.col_stride);
    Scalar sum{};
    for (int i = 0; i < cols.value; ++i)
      sum += batch.matrix.term(row[(i ^ order) * col_stride], x[i ^ order]);
    return sum;
  }

  /// Returns the copy, which is aligned as the source is, so that all but its ends move in packs.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION Entry const* stage_entries(Team const& team, Entry const* entries,
                                                         int count) const {
    using Real = RealOf<Entry>;
    constexpr int width = backend::pack_bytes / sizeof(Real);
    using Pack = backend::Pack<Real, width>;
    auto const* const from = reinterpret_cast<Real const*>(entries);
    int const reals = is_complex<Entry> ? 2 * count : count;
    auto const offset =
        static_cast<int>(reinterpret_cast<std::uintptr_t>(from) / sizeof(Real) % width);
    Real* const to = team.template scratch<Real>() + vector_packs * width + offset;

    int const head = lesser((width - offset) % width, reals);
    int const tail = head + (reals - head) / width * width;
    for (int i = head + team.rank() * width; i < tail; i += threads * width)
      backend::start_copy_to_scratch(reinterpret_cast<Pack*>(to + i),
                                     backend::as_pack<width>(from + i));
    int const loose = team.rank() < head ? team.rank() : tail + team.rank() - head;
    if (loose < reals) backend::start_copy_to_scratch(to + loose, from + loose);
    return reinterpret_cast<Entry const*>(to);
  }

  template <class Team, class Element>
  KOKKOS_FORCEINLINE_FUNCTION static void stage_vectors(Team const& team, Strided<Element> first,
                                                        Index step, int count, Divisor length,
                                                        Scalar* to) {
    EMMER_NO_UNROLL
    for (int i = team.rank(); i < count * length.value; i += threads) {
      int const vector = length.quotient(i);
      backend::start_copy_to_scratch(to + i, &first[i - vector * length.value] + vector * step);
    }
  }
};

/// The scratch of a product whose matrix takes the room of `entries`.
template <class Entry, class Scalar>
Index staged_bytes(Batch<Entry, Scalar> const& batch, Index entries) {
  Index const elements = batch.matrix.cols + (is_zero(batch.operands.beta) ? 0 : batch.matrix.rows);
  return entries * Index{sizeof(Entry)} + elements * Index{sizeof(Scalar)};
}

template <class Entry, class Scalar>
bool suits_staging(Batch<Entry, Scalar> const& batch) {
  // Longer rows leave a team too few of them to keep even one wave busy.
  constexpr Index max_cols = 512;
  Index const room = greater(batch.matrix.span(), batch.steps.matrix);
  // Gaps between the entries are copied too, which is worth it while they take half at most.
  return batch.matrix.cols <= max_cols && room <= 2 * batch.matrix.rows * batch.matrix.cols &&
         batch.matrix.rows <= room &&
         staged_bytes(batch, room) <= backend::max_scratch_bytes - 2 * backend::pack_bytes;
}

template <class Space, class Entry, class Scalar>
void gemv_staged(Space const& space, Batch<Entry, Scalar> const& batch) {
  // Small enough that a multiprocessor has many teams, and so always some that are loading.
  constexpr Index team_bytes = 12288;
  constexpr Index banks = 128 / sizeof(Entry);
  auto const& matrix = batch.matrix;
  Index const room = greater(matrix.span(), batch.steps.matrix);
  Index const products = clamped(team_bytes / staged_bytes(batch, room), 1, batch.steps.count);
  Index const vector_packs = ceil_div(products * staged_bytes(batch, 0), backend::pack_bytes);
  Index const bytes = (vector_packs + 1) * backend::pack_bytes + products * room * sizeof(Entry);
  bool const by_row = matrix.is_row_major() && matrix.rows > 1;
  launch_teams(
      space, "emmer::dense::gemv_staged", ceil_div(batch.steps.count, products),
      static_cast<int>(bytes),
      StagedKernel<Entry, Scalar>{
          batch, static_cast<int>(products), static_cast<int>(vector_packs),
          Divisor::of(matrix.rows), Divisor::of(matrix.cols),
          Skew(by_row, by_row ? matrix.row_stride : batch.steps.matrix, matrix.cols, banks)});
}

}  // namespace emmer::detail::inline EMMER_ISA::dense
