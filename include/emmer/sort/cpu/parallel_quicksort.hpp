#pragma once

#include <algorithm>
#include <functional>
#include <span>
#include <tuple>

#include "emmer/core/workspace.hpp"
#include "emmer/primitives/launch.hpp"
#include "emmer/sort/cpu/quicksort.hpp"

namespace emmer::detail::inline EMMER_ISA::sorting {

/// The quicksort on several threads, in place. Rounds of splits make many more pieces than there
/// are workers, who then sort those, longest first. To share a long piece's split, each worker
/// partitions a stretch of it, and then they exchange the keys that lie on the wrong side.
template <class Space, class Key, class Order>
class ParallelQuicksort {
  using Serial = Quicksort<Key, Order>;
  using Piece = typename Serial::Piece;

 public:
  ParallelQuicksort(Context<Space>& context, Index workers)
      : space_(context.space()), workers_(workers) {
    std::tie(pieces_, splits_, stretches_) = workspace_arrays<Piece, Split, Stretch>(
        context, max_pieces(), max_pieces(), max_pieces() + workers);
  }

  void sort(Key* keys, Index length) {
    Index const shortest = 4 * Serial::Small::max_length;
    Index const long_piece = greater(length / (pieces_per_worker * workers_), shortest);
    Index const stretch_length = greater(ceil_div(length, workers_), shortest);
    pieces_[0] = {keys, length};
    count_ = 1;
    for (int round = 0; round < max_rounds && plan_splits(long_piece, stretch_length); ++round) {
      split_pieces();
    }
    launch_tasks(space_, "emmer::sort::quicksort_pieces", workers_, count_,
                 [&](Index i, Index /*worker*/) { Serial::sort(pieces_[i]); });
  }

 private:
  /// With this many at least, the workers end at nearly the same time.
  static constexpr int pieces_per_worker = 4;
  /// Bounds the rounds on keys that defeat the sampling.
  static constexpr int max_rounds = 32;

  struct Stretch {
    Index split;
    Range range;
    Index middle;  ///< Where its own partition put the first key above the limit.
  };

  struct Split {
    typename Serial::Rank limit;
    std::span<Stretch> stretches;
    Index middle;
    Index misplaced;  ///< The keys on each side of the middle that belong on the other.
  };

  Index max_pieces() const { return 8 * pieces_per_worker * workers_; }

  /// Puts the longest pieces first, and tells whether any is to be split.
  bool plan_splits(Index long_piece, Index stretch_length) {
    std::sort(pieces_, pieces_ + count_, [](auto& a, auto& b) { return a.length > b.length; });
    split_count_ = stretch_count_ = 0;
    for (Piece const& piece : std::span(pieces_, lesser(count_, max_pieces() - count_))) {
      if (piece.length <= long_piece) break;
      Index const parts = ceil_div(piece.length, stretch_length);
      splits_[split_count_] = {Serial::template choose_limit<256>(piece),
                               std::span(stretches_ + stretch_count_, parts), 0, 0};
      for (Index part = 0; part < parts; ++part) {
        stretches_[stretch_count_++] = {split_count_, even_share(piece.length, parts, part), 0};
      }
      ++split_count_;
    }
    return split_count_ > 0;
  }

  void split_pieces() {
    launch_tasks(
        space_, "emmer::sort::partition", workers_, stretch_count_, [&](Index i, Index /*worker*/) {
          auto& [split, range, middle] = stretches_[i];
          middle = range.begin + Partition<Key, Order>::split(pieces_[split].keys + range.begin,
                                                              range.end - range.begin,
                                                              splits_[split].limit);
        });
    for (Split& split : std::span(splits_, split_count_)) {
      for (Stretch const& part : split.stretches) split.middle += part.middle - part.range.begin;
      for (Stretch const& part : split.stretches)
        split.misplaced += length_of(high_misplaced(split, part));
    }
    if (stretch_count_ > split_count_) {
      launch_tasks(space_, "emmer::sort::exchange_misplaced", workers_, stretch_count_,
                   [&](Index i, Index /*worker*/) { exchange_misplaced(stretches_[i]); });
    }
    for (Index i = 0; i < split_count_; ++i) {
      std::tie(pieces_[i], pieces_[count_++]) =
          pieces_[i].sides(splits_[i].limit, splits_[i].middle);
    }
    count_ = std::remove_if(pieces_, pieces_ + count_, std::mem_fn(&Piece::is_settled)) - pieces_;
  }

  static Index length_of(Range range) { return greater(range.end - range.begin, 0); }

  static Range high_misplaced(Split const& split, Stretch const& part) {
    return {part.middle, lesser(part.range.end, split.middle)};
  }

  static Range low_misplaced(Split const& split, Stretch const& part) {
    return {greater(part.range.begin, split.middle), part.middle};
  }

  /// The misplaced keys of one kind that lie together, from the one numbered `number`.
  static Range misplaced_from(Split const& split, Index number, auto const& misplaced_in) {
    for (Stretch const& part : split.stretches) {
      Range const misplaced = misplaced_in(split, part);
      if (number < length_of(misplaced)) return {misplaced.begin + number, misplaced.end};
      number -= length_of(misplaced);
    }
    return {};
  }

  /// Each of a split's stretches stands for an even share of its exchanges.
  void exchange_misplaced(Stretch const& stretch) const {
    Split const& split = splits_[stretch.split];
    Key* const keys = pieces_[stretch.split].keys;
    Range share =
        even_share(split.misplaced, std::ssize(split.stretches), &stretch - split.stretches.data());
    while (share.begin < share.end) {
      Range const high = misplaced_from(split, share.begin, high_misplaced);
      Range const low = misplaced_from(split, share.begin, low_misplaced);
      Index const count = std::min({length_of(high), length_of(low), length_of(share)});
      std::swap_ranges(keys + high.begin, keys + high.begin + count, keys + low.begin);
      share.begin += count;
    }
  }

  Space const& space_;
  Index workers_;
  Piece* pieces_ = nullptr;
  Split* splits_ = nullptr;
  Stretch* stretches_ = nullptr;
  Index count_ = 0;
  Index split_count_ = 0;
  Index stretch_count_ = 0;
};

}  // namespace emmer::detail::inline EMMER_ISA::sorting
