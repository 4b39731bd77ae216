#pragma once

// One rank's part in a route: plain data, which a warm call only follows.

#include <memory>
#include <vector>

#include "emmer/mpi/grid/route.hpp"

namespace emmer::detail::cluster {

enum class Action { forward, inverse, multiply };

struct Parcel {
  int peer;
  Block block;
};

/// A step goes in rounds, so that one's transform runs while the last one's parcels travel.
struct Round {
  Block before;  ///< The part of this rank's block that it takes, before the transform and after.
  Block after;
  std::vector<Parcel> sends;
  std::vector<Parcel> receives;
};

/// A transform of some axes, or of none, and then an exchange. Only the last may have no rounds.
struct Step {
  Action action;
  AxisSet axes;
  Index bytes_after;  ///< Of an element.
  Block target;
  std::vector<Round> rounds;
};

using Schedule = std::vector<Step>;

class Scheduler {
 public:
  /// It starts with elements of `bytes`, in `start`. All but `rank` must be the same on every rank.
  Scheduler(int rank, Index fields, bool has_gpu, Decomposition const& start, Index bytes)
      : rank_(rank),
        fields_(fields),
        has_gpu_(has_gpu),
        before_(start),
        after_(start),
        bytes_(bytes) {}

  /// The data goes to `place`, where some axes are transformed to `extents` and `bytes`.
  void add(Decomposition const& place, Action action, AxisSet axes, Point const& extents,
           Index bytes) {
    if (axes_ != 0 || after_.most_sent_to(place) > 0) close_step(place, /*exchanges=*/true);
    before_ = place;
    after_ = place.resized(extents);
    action_ = action;
    axes_ = axes;
    bytes_ = bytes;
  }

  Schedule ending_at(Decomposition const& end) {
    close_step(end, after_.most_sent_to(end) > 0);
    return std::move(steps_);
  }

 private:
  void close_step(Decomposition const& target, bool exchanges) {
    Step& step = steps_.emplace_back(Step{action_, axes_, bytes_, target.blocks[rank_], {}});
    if (!exchanges) return;
    auto const [axis, count] = choose_rounds(target);
    for (Index number = 0; number < count; ++number) {
      Round& round = step.rounds.emplace_back();
      round.before = before_.blocks[rank_].part(axis, count, number);
      round.after = after_.blocks[rank_].part(axis, count, number);
      for (int peer = 0; peer < std::ssize(target.blocks); ++peer) {
        add_parcels(round.sends, peer, round.after, target.blocks[peer]);
        add_parcels(round.receives, peer, after_.blocks[peer].part(axis, count, number),
                    step.target);
      }
    }
  }

  /// The axis that the rounds share out, and their number. Four keep the buffers within the limit
  /// on memory. More keep a CPU's in its cache, unless the messages would get short.
  std::pair<int, Index> choose_rounds(Decomposition const& target) const {
    Block const largest = after_.largest();
    Index const bytes = largest.points() * fields_ * bytes_;
    Index const peers = after_.peers_in(target);
    Index const for_cache =
        has_gpu_ ? 1 : lesser<Index>(bytes / greater<Index>(peers << 16, 1 << 19), 64);
    Index const wanted = greater(for_cache, clamped<Index>(bytes >> 18, 1, 4));
    std::pair<int, Index> best{0, 1};
    for (int axis = 0; axis < box_rank; ++axis) {
      Index const count = lesser(largest.extent(axis), wanted);
      if (!has_axis(axes_, axis) && lesser<Index>(count, 4) > best.second) best = {axis, count};
    }
    return best;
  }

  /// Where both ranks have whole rows, each plane of a parcel is contiguous on both. If those are
  /// long, they go one by one and need no packing. A batch of fields shares one message instead.
  void add_parcels(std::vector<Parcel>& parcels, int peer, Block const& from,
                   Block const& to) const {
    Block const common = from & to;
    if (common.points() == 0) return;
    bool const has_long_planes =
        common.extent(2) == from.extent(2) && common.extent(2) == to.extent(2) &&
        common.extent(1) * common.extent(2) * bytes_ >= (has_gpu_ ? 1 << 20 : 1 << 14);
    bool const is_contiguous =
        common.extent(1) == from.extent(1) && common.extent(1) == to.extent(1);
    Index const parts =
        peer != rank_ && fields_ == 1 && has_long_planes && !is_contiguous ? common.extent(0) : 1;
    for (Index part = 0; part < parts; ++part)
      parcels.push_back({peer, common.part(0, parts, part)});
  }

  int rank_;
  Index fields_;
  bool has_gpu_;
  Schedule steps_;
  // The step that is not closed yet.
  Decomposition before_;
  Decomposition after_;
  Action action_ = Action::forward;
  AxisSet axes_ = 0;
  Index bytes_;
};

/// With no axes, it only moves the data.
inline Schedule schedule_transform(Scheduler scheduler, Reshaping const& reshaping,
                                   Decomposition const& from, Decomposition const& to) {
  AxisSet done = 0;
  for (Stage const& stage : RouteSearch::find(reshaping, from, &to)) {
    done |= stage.axes;
    scheduler.add(*stage.before, reshaping.is_inverse ? Action::inverse : Action::forward,
                  stage.axes, reshaping.extents_after(done), reshaping.bytes_after(done));
  }
  return scheduler.ending_at(to);
}

/// Out along the forward transform's route, whose last stage multiplies, and back the same way.
inline Schedule schedule_multiply(Scheduler scheduler, Reshaping const& reshaping,
                                  Decomposition const& home) {
  std::vector<Stage> stages = RouteSearch::find(reshaping, home, nullptr);
  Stage const turn = stages.back();
  stages.pop_back();
  AxisSet done = 0;
  for (Stage const& stage : stages) {
    done |= stage.axes;
    scheduler.add(*stage.before, Action::forward, stage.axes, reshaping.extents_after(done),
                  reshaping.bytes_after(done));
  }
  scheduler.add(*turn.before, Action::multiply, turn.axes, turn.before->extents,
                reshaping.bytes_after(done));
  for (; !stages.empty(); stages.pop_back()) {
    Stage const& stage = stages.back();
    Decomposition const place = stage.before->resized(reshaping.extents_after(done));
    done &= ~stage.axes;
    scheduler.add(place, Action::inverse, stage.axes, stage.before->extents,
                  reshaping.bytes_after(done));
  }
  return scheduler.ending_at(home);
}

}  // namespace emmer::detail::cluster
