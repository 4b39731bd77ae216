#pragma once

// Rows and segments on a CPU. Each worker sorts short sequences on its own; all of them together
// sort one that is too long for that to be fair, unless there are enough of those to go round.

#include "emmer/backend/compiler.hpp"
#include "emmer/core/workspace.hpp"
#include "emmer/primitives/launch.hpp"
#include "emmer/primitives/search.hpp"
#include "emmer/sort/cpu/pack.hpp"
#include "emmer/sort/cpu/sort.hpp"

namespace emmer::detail::inline EMMER_ISA::sorting {

/// Both kinds of sequence have a count, and tell where each starts among all of the keys.
struct RowLines {
  Index count;
  Index length;

  Index start(Index row) const { return row * length; }
  static Index line(Index row) { return row; }
  Index longest() const { return length; }

  /// Strided rows are packed this many at a time, since neighbours may share their cache lines.
  static constexpr Index batch = 128;
};

template <class Offset>
struct SegmentLines {
  Index count;
  Strided<Offset const> offsets;
  Index keys;

  Index start(Index segment) const { return static_cast<Index>(offsets[segment]); }
  Index line(Index segment) const { return start(segment); }
  Index longest() const { return keys; }
  static constexpr Index batch = 1;
};

template <Stability Ties, class Key, class Value, class Sequences, class Order>
class LineSort {
  using Dense = DensePairs<Key, Value>;
  static constexpr bool needs_spare = !suits_quicksort<Ties, Key, Value, Order>;

 public:
  LineSort(PairLines<Key, Value> const& lines, Sequences const& sequences, Order const& order)
      : lines_(lines), sequences_(sequences), order_(order), total_(start(sequences.count)) {}

  template <class Space>
  void run(Context<Space>& context) const {
    Index const workers = workers_for(context, 4 * total_);  // This takes a single launch.
    Index const longest_short = total_ / (2 * workers);
    sort_short(context, workers, longest_short);
    if (suits_a_worker_each(workers, longest_short))
      return sort_apart(context, workers, longest_short);
    for (Index probe = 0; probe < 2 * workers; ++probe) {
      if (Index const i = long_one_at(probe, longest_short); i >= 0)
        sort_cpu<Ties>(context, lines_.line(sequences_.line(i)), length_of(i), order_);
    }
  }

 private:
  /// Probes lie just over `longest_short` keys apart, so each long sequence has one. Returns the
  /// long sequence whose first probe this is, or -1.
  Index long_one_at(Index probe, Index longest_short) const {
    Index const key = probe * (longest_short + 1);
    if (key >= total_) return -1;
    Index const i = first_from(key + 1) - 1;
    return length_of(i) > longest_short && key - start(i) <= longest_short ? i : -1;
  }

  /// Whether that is quicker for the long sequences than all workers on each in turn, where each
  /// further worker adds about half of its speed.
  bool suits_a_worker_each(Index workers, Index longest_short) const {
    Index count = 0;
    Index longest = 0;
    Index keys = 0;
    for (Index probe = 0; probe < 2 * workers; ++probe) {
      Index const i = long_one_at(probe, longest_short);
      if (i < 0) continue;
      ++count;
      longest = greater(longest, length_of(i));
      keys += length_of(i);
    }
    return !packs() && ceil_div(count, workers) * longest * (workers + 1) < 2 * keys;
  }

  template <class Space>
  void sort_apart(Context<Space>& context, Index workers, Index longest_short) const {
    Index const room = needs_spare ? total_ : 0;
    auto const [keys, values] = workspace_arrays<Key, Value>(context, room, room);
    Dense const spare{keys, {values}};
    launch_tasks(context.space(), "emmer::sort::long_sequences", workers, 2 * workers,
                 [&](Index probe, Index /*worker*/) {
                   if (Index const i = long_one_at(probe, longest_short); i >= 0)
                     sort_in_place(i, spare.from(needs_spare ? start(i) : 0));
                 });
  }

  template <class Space>
  void sort_short(Context<Space>& context, Index workers, Index longest_short) const {
    Index const room = clamped(longest_short, 1, sequences_.longest());
    Index const batch = clamped(longest_short / room, 1, Sequences::batch);
    Index const spare_room = needs_spare ? room : 0;
    Index const worker_room = spare_room + (packs() ? batch * room : 0);
    auto const [keys, values] =
        workspace_arrays<Key, Value>(context, workers * worker_room, workers * worker_room);
    Dense const all_room{keys, {values}};

    Index const tasks = workers == 1 ? 1 : 16 * workers;
    launch_tasks(context.space(), "emmer::sort::short_sequences", workers, tasks,
                 [&](Index task, Index worker) {
                   Dense const spare = all_room.from(worker * worker_room);
                   Range const share = even_share(total_, tasks, task);
                   Index const end = first_from(share.end);
                   for (Index i = first_from(share.begin); i < end; i += packs() ? batch : 1) {
                     Index const length = length_of(i);
                     if (length < 2 || length > longest_short) continue;
                     if (packs()) {
                       sort_packed(i, lesser(end - i, batch), spare.from(spare_room), spare);
                     } else {
                       sort_in_place(i, spare);
                     }
                   }
                 });
  }

  bool packs() const { return lines_.keys.stride != 1 || lines_.values.stride != 1; }

  EMMER_HOST_INLINE void sort_in_place(Index i, Dense spare) const {
    auto const line = lines_.line(sequences_.line(i));
    sort_on_this_thread<Ties>({line.keys.data, line.values}, spare, length_of(i), order_);
  }

  /// Sorts `count` sequences of one length, from `first`, in `room`.
  EMMER_NO_INLINE void sort_packed(Index first, Index count, Dense room, Dense spare) const {
    Index const length = length_of(first);
    auto const line = lines_.line(sequences_.line(first));
    PairLines<Key, Value> const original{
        {line.keys.data, lines_.keys.line_stride, line.keys.stride},
        {line.values.data, lines_.values.line_stride, line.values.stride}};
    PairLines<Key, Value> const packed{{room.keys, length, 1}, {room.values.data, length, 1}};
    copy_lines(packed, original, count, length);
    for (Index i = 0; i < count; ++i)
      sort_on_this_thread<Ties>(room.from(i * length), spare, length, order_);
    copy_lines(original, packed, count, length);
  }

  /// Counted from the first key that is in a sequence.
  Index start(Index i) const { return sequences_.start(i) - sequences_.start(0); }

  Index length_of(Index i) const { return sequences_.start(i + 1) - sequences_.start(i); }

  /// The first sequence that starts at or after this key.
  Index first_from(Index key) const {
    return first_where({0, sequences_.count}, [&](Index i) { return start(i) >= key; });
  }

  PairLines<Key, Value> lines_;
  Sequences sequences_;
  Order order_;
  Index total_;
};

template <Stability Ties, class Space, class Key, class Value, class Sequences, class Order>
void sort_lines_cpu(Context<Space>& context, PairLines<Key, Value> const& lines,
                    Sequences const& sequences, Order const& order) {
  LineSort<Ties, Key, Value, Sequences, Order>(lines, sequences, order).run(context);
}

}  // namespace emmer::detail::inline EMMER_ISA::sorting
