#pragma once

// Short, uneven rows, on which a loop a row would spend its time mispredicting their ends. The
// terms of a block of entries go to a buffer, whatever their rows, and each row sums masked vectors
// of it.

#include <utility>

#include "emmer/backend/compiler.hpp"
#include "emmer/backend/prefetch.hpp"
#include "emmer/backend/simd/horizontal_sums.hpp"
#include "emmer/backend/simd/vector.hpp"
#include "emmer/sparse/csr/index_check_cpu.hpp"
#include "emmer/sparse/terms_cpu.hpp"
#include "emmer/sparse/vectors.hpp"

namespace emmer::detail::inline EMMER_ISA::sparse {

/// From this mean row on, the buffer costs more than the mispredictions.
inline constexpr Index max_short_row = 48;

/// A solver repeats its product, so the branch predictor learns a few thousand rows' ends. A loop a
/// row is then quicker than the buffer, where rows have an entry or two.
inline bool suits_term_buffer(Index rows, Index entries) {
  bool const is_learnt = rows <= 2048 && entries < 2 * rows;
  return entries < max_short_row * rows && !is_learnt;
}

template <class Real>
class TermBuffer {
  using V = simd::Vector<Real>;
  using Lane = SignedOfSize<sizeof(Real)>;
  static constexpr int lanes = simd::lanes_of<V>;

 public:
  static constexpr Index capacity = 512;

  explicit TermBuffer(Index usual_row) : usual_row_(lesser(usual_row, max_short_row)) {}

  template <class Csr>
  EMMER_HOST_INLINE void fill(Csr const& csr, Real const* x, Index first, Index count) {
    using T = Terms<Real, gathered_bytes>;
    Index i = 0;
    for (; i + T::count <= count; i += T::count) {
      backend::prefetch(csr.columns.data + first + i, backend::stream_ahead_bytes);
      backend::prefetch(csr.values.data + first + i, capacity * sizeof(*csr.values.data));
      check_columns<T::count>(csr, first + i);
      simd::store(terms_ + i, T::of_entries(csr, x, first + i));
    }
    for (; i < count; ++i)
      terms_[i] = times(csr.values.data[first + i], x[checked_column<true>(csr, first + i)]);
  }

  /// Lanes whose sum is that of the terms from `begin` to `end`. All rows up to the usual length
  /// take the same number of rounds, which is then predicted.
  EMMER_HOST_INLINE V sums(Index begin, Index end) const {
    Index const stop = greater(end, begin + usual_row_);
    V sum = two_vectors(begin, end);
    while ((begin += Index{2} * lanes) < stop) sum += two_vectors(begin, end);
    return sum;
  }

 private:
  EMMER_HOST_INLINE V two_vectors(Index begin, Index end) const {
    auto const places =
        simd::generate<simd::Vector<Lane, lanes>>([](int lane) { return Lane{lane}; });
    auto const count = static_cast<Lane>(end - begin);
    return simd::where(places < count, simd::load<V>(terms_ + begin)) +
           simd::where(places + lanes < count, simd::load<V>(terms_ + begin + lanes));
  }

  alignas(backend::cache_line_bytes) Real terms_[capacity + max_short_row + Index{2} * lanes] = {};
  Index usual_row_;
};

/// For contiguous arrays, and at least one row. The first row is taken from `entry` on.
template <class Csr, std::floating_point Real>
EMMER_NO_INLINE void multiply_short_rows(Csr const csr, Operands<Real> const operands, Range rows,
                                         Index entry, Index usual_row) {
  using V = simd::Vector<Real>;
  constexpr int group = simd::sums_at_once;
  Index const last = csr.start(rows.end);
  TermBuffer<Real> buffer(usual_row);
  CheckedBlocks blocks(csr, rows, entry);
  V unfinished{};
  for (Index row = rows.begin; row < rows.end; entry += buffer.capacity) {
    Index const count = lesser(last - entry, buffer.capacity);
    while (!blocks.is_done() && blocks.entry() <= entry + count) blocks.next(csr);
    Index const checked_rows = blocks.row();
    buffer.fill(csr, operands.x.data, entry, count);
    auto const can_finish = [&](Index how_many) {
      return row + how_many <= checked_rows && csr.start(row + how_many) - entry <= count;
    };
    Index begin = 0;
    auto const sums_of = [&](Index i) EMMER_INLINE_LAMBDA {
      Index const end = csr.start(i + 1) - entry;
      return buffer.sums(std::exchange(begin, end), end);
    };
    for (; can_finish(group); row += group) {
      V sums[group];
      EMMER_UNROLL
      for (int i = 0; i < group; ++i) sums[i] = sums_of(row + i);
      sums[0] += std::exchange(unfinished, V{});
      Real totals[group];
      simd::HorizontalSums<V>::store(sums, totals);
      EMMER_UNROLL
      for (int i = 0; i < group; ++i) operands.update(csr.row_number(row + i), totals[i]);
    }
    for (; can_finish(1); ++row) {
      V const sums = sums_of(row) + std::exchange(unfinished, V{});
      operands.update(csr.row_number(row), simd::sum_lanes(sums));
    }
    unfinished += buffer.sums(begin, count);
  }
}

}  // namespace emmer::detail::inline EMMER_ISA::sparse
