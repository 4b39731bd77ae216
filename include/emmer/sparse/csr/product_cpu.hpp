#pragma once

// Each thread takes an equal stretch of the merge path: the rows and entries, in order.

#include <cstdint>

#include "emmer/backend/compiler.hpp"
#include "emmer/backend/prefetch.hpp"
#include "emmer/core/workspace.hpp"
#include "emmer/primitives/launch.hpp"
#include "emmer/primitives/search.hpp"
#include "emmer/sparse/csr/arrays.hpp"
#include "emmer/sparse/csr/index_check_cpu.hpp"
#include "emmer/sparse/csr/samples_cpu.hpp"
#include "emmer/sparse/csr/short_rows_cpu.hpp"
#include "emmer/sparse/terms_cpu.hpp"
#include "emmer/sparse/vectors.hpp"

namespace emmer::detail::inline EMMER_ISA::sparse {

template <class Csr>
EMMER_HOST_INLINE void prefetch_entries(Csr const& csr, Index entry) {
  backend::prefetch(csr.columns.data + entry, backend::stream_ahead_bytes);
  backend::prefetch(csr.values.data + entry, backend::stream_ahead_bytes);
}

template <bool InLanes, class Csr, class Vectors>
EMMER_HOST_INLINE typename Vectors::Sum sum_entries(Csr const& csr, Vectors const& vectors,
                                                    Range entries) {
  constexpr bool contiguous = Vectors::contiguous;
  typename Vectors::Sum sum{};
  auto [entry, end] = entries;
  if constexpr (contiguous && InLanes) {
    using T = Terms<typename Vectors::Sum, gathered_bytes>;
    auto const* const x = vectors.operands.x.data;
    if (end - entry >= 2 * T::count) {
      typename T::V even{};
      typename T::V odd{};
      for (; entry + 2 * T::count <= end; entry += 2 * T::count) {
        prefetch_entries(csr, entry + 2 * T::count);
        check_columns<2 * T::count>(csr, entry);
        even += T::of_entries(csr, x, entry);
        odd += T::of_entries(csr, x, entry + T::count);
      }
      if (entry + T::count <= end) {
        check_columns<T::count>(csr, entry);
        even += T::of_entries(csr, x, entry);
        entry += T::count;
      }
      sum = T::total(even + odd);
    }
  }
  for (; entry < end; ++entry) {
    if constexpr (contiguous) backend::keep_scalar(entry);
    sum += times(csr.values.template at<contiguous>(entry),
                 vectors.x(checked_column<contiguous>(csr, entry)));
  }
  return sum;
}

/// Without lanes the loop is a tight one, which matters where rows have a few entries.
template <bool InLanes, class Csr, class Vectors>
EMMER_NO_INLINE void multiply_each_row(Csr const csr, Vectors const all_vectors, Range rows,
                                       Index entry) {
  for (Index row = rows.begin; row < rows.end; ++row) {
    Index const end = csr.start(row + 1);
    prefetch_entries(csr, entry);
    for (Index bundle = 0; bundle < all_vectors.bundles(); ++bundle) {
      auto const& vectors = all_vectors.bundle(bundle);
      vectors.update(csr.row_number(row), sum_entries<InLanes>(csr, vectors, {entry, end}));
    }
    entry = end;
  }
}

/// Where nearly every element of x is a cache miss. A core has more prefetches to its L2 cache
/// under way than loads.
template <class Csr, class Vectors>
EMMER_NO_INLINE void multiply_scattered_rows(Csr const csr, Vectors const vectors, Range rows,
                                             Index entry) {
  constexpr Index entries_ahead = 128;
  auto const* const x = vectors.operands.x.data;
  for (Index row = rows.begin; row < rows.end; ++row) {
    Index const end = csr.start(row + 1);
    auto const* const later_columns = csr.columns.data + lesser(entries_ahead, csr.nnz - end);
    prefetch_entries(csr, entry);
    typename Vectors::Sum sum{};
    for (; entry < end; ++entry) {
      backend::keep_scalar(entry);
      backend::prefetch(x + later_columns[entry]);
      sum += times(csr.values.data[entry], x[checked_column<true>(csr, entry)]);
    }
    vectors.update(csr.row_number(row), sum);
  }
}

enum class RowLoop : std::uint8_t { plain, in_lanes, scattered, term_buffer };

struct RowLoopChoice {
  RowLoop loop;
  Index usual_length = 0;  ///< Of the sampled rows, for the term buffer.
};

/// For contiguous arrays, and at least one row. The first is taken from `entry` on.
template <class Sum, class Csr>
RowLoopChoice choose_row_loop(Csr const& csr, Range rows, Index entry) {
  Index const count = rows.end - rows.begin;
  Index const entries = csr.start(rows.end) - entry;
  if (is_scattered<Sum>(csr, rows)) return {RowLoop::scattered};
  if (std::floating_point<Sum> && suits_term_buffer(count, entries)) {
    SampledLengths const lengths = sample_lengths(csr, rows);
    if (!lengths.repeat) return {RowLoop::term_buffer, lengths.usual};
  }
  return {entries >= 2 * Terms<Sum, gathered_bytes>::count * count ? RowLoop::in_lanes
                                                                   : RowLoop::plain};
}

/// The first row is taken from `entry` on.
template <class Csr, class Vectors>
void multiply_rows(Csr const& csr, Vectors const& vectors, Range rows, Index entry) {
  if (rows.begin == rows.end) return;
  check_offsets(csr, lies_within({entry, csr.start(rows.end)}, csr.nnz));
  auto* loop = multiply_each_row<false, Csr, Vectors>;
  if constexpr (Vectors::contiguous) {
    using Sum = typename Vectors::Sum;
    auto const [choice, usual_length] = choose_row_loop<Sum>(csr, rows, entry);
    if constexpr (std::floating_point<Sum>) {
      if (choice == RowLoop::term_buffer)
        return multiply_short_rows(csr, vectors.operands, rows, entry, usual_length);
    }
    if (choice == RowLoop::scattered) loop = multiply_scattered_rows<Csr, Vectors>;
    if (choice == RowLoop::in_lanes) loop = multiply_each_row<true, Csr, Vectors>;
  }
  for (CheckedBlocks blocks(csr, rows, entry); !blocks.is_done(); entry = blocks.entry())
    loop(csr, vectors, blocks.next(csr), entry);
}

struct PathPoint {
  Index row;
  Index entry;
};

/// Shorter rows are never split among threads.
inline constexpr Index min_split_row = 1024;

/// The point that has about `steps` rows and entries before it.
template <class Csr>
PathPoint point_after(Csr const& csr, Index steps) {
  Index const row =
      first_where({0, csr.rows}, [&](Index i) { return csr.start(i + 1) >= steps - i; });
  // The search has passed over the rows before this one, and others may be left out after it.
  Range const entries{csr.start(row), csr.start(lesser(row + 1, csr.rows))};
  check_offsets(csr, csr.start(0) <= entries.begin && lies_within(entries, csr.start(csr.rows)));
  bool const splits = row < csr.rows && csr.length(row) >= min_split_row;
  return {row, splits ? steps - row : csr.start(row)};
}

template <class Space, class Vectors>
Carry<typename Vectors::Sum>* reserve_carries(Context<Space>& context, Vectors const& vectors) {
  return workspace<Carry<typename Vectors::Sum>>(
      context, backend::threads_of(context.space()) * vectors.bundles());
}

/// The thread that has the end of a row updates y. The parts before are added afterwards, in order.
template <class Space, class Csr, class Vectors>
void multiply_csr_cpu(Context<Space>& context, Csr const& csr, Vectors const& vectors) {
  Index const steps = csr.rows + csr.nnz;
  Index const bundles = vectors.bundles();
  Index const threads = lesser(threads_for_terms(context.space(), steps * bundles), steps);
  auto* const carries = reserve_carries(context, vectors);
  check_offsets(csr, csr.spans_all_entries());

  launch_shares(context.space(), "emmer::sparse::csr_product", threads, steps,
                [=](Range share, Index thread) {
                  PathPoint const from = point_after(csr, share.begin);
                  PathPoint const to = point_after(csr, share.end);
                  multiply_rows(csr, vectors, {from.row, to.row}, from.entry);
                  Range const rest{greater(from.entry, csr.start(to.row)), to.entry};
                  for (Index bundle = 0; bundle < bundles; ++bundle) {
                    carries[thread * bundles + bundle] = {
                        rest.begin < rest.end ? to.row : -1,
                        sum_entries<true>(csr, vectors.bundle(bundle), rest)};
                  }
                });
  for (Index i = 0; i < threads * bundles; ++i) {
    if (carries[i].row >= 0)
      adding(vectors).bundle(i % bundles).update(csr.row_number(carries[i].row), carries[i].sum);
  }
}

}  // namespace emmer::detail::inline EMMER_ISA::sparse
