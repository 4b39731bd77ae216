// Routes and schedules for more ranks than a test can run.

#include <gtest/gtest.h>

#include <emmer/mpi/grid/schedule.hpp>
#include <vector>

namespace {

using namespace emmer::detail;
using namespace emmer::detail::cluster;

/// With so many parts along each axis.
Decomposition cut(Point const& extents, Point const& parts) {
  Decomposition made{extents, {}};
  for (Index rank = 0; rank < parts[0] * parts[1] * parts[2]; ++rank) {
    made.blocks.push_back(Block{{}, extents}
                              .part(0, parts[0], rank / parts[2] / parts[1])
                              .part(1, parts[1], rank / parts[2] % parts[1])
                              .part(2, parts[2], rank % parts[2]));
  }
  return made;
}

Reshaping of_all_axes(Point const& extents) {
  return {7, 7, 0, false, extents, extents, 16, 16};
}

/// What the busiest ranks send, in arrays of an even share. It also checks that each stage is even.
double arrays_sent(Decomposition const& from, Decomposition const* to) {
  double const share = static_cast<double>(Block{{}, from.extents}.points()) /
                       static_cast<double>(from.blocks.size());
  Decomposition last = from;
  Index points = 0;
  AxisSet done = 0;
  for (Stage const& stage : RouteSearch::find(of_all_axes(from.extents), from, to)) {
    EXPECT_EQ(stage.axes & (done | ~stage.before->whole_axes()), 0U);
    EXPECT_LE(stage.before->most_points(), 1.4 * share);
    points += last.most_sent_to(*stage.before);
    last = *stage.before;
    done |= stage.axes;
  }
  EXPECT_EQ(done, 7U);
  return static_cast<double>(points + (to == nullptr ? 0 : last.most_sent_to(*to))) / share;
}

TEST(Routes, SendTheLeastOnEightRanks) {
  Point const cube{64, 64, 64};
  Decomposition const slabs = cut(cube, {8, 1, 1});
  Decomposition const turned = cut(cube, {1, 8, 1});
  Decomposition const bricks = cut(cube, {2, 2, 2});
  Decomposition const pencils = cut(cube, {2, 4, 1});
  EXPECT_EQ(arrays_sent(slabs, nullptr), 0.875);
  EXPECT_EQ(arrays_sent(slabs, &turned), 0.875);
  EXPECT_EQ(arrays_sent(slabs, &slabs), 1.75);
  EXPECT_LE(arrays_sent(pencils, nullptr), 1.25);
  EXPECT_LE(arrays_sent(bricks, &bricks), 2.125);
}

TEST(Routes, GoPastTheSlabLimit) {
  EXPECT_LT(arrays_sent(cut({32, 32, 32}, {8, 16, 1}), nullptr), 2);
  EXPECT_LT(arrays_sent(cut({64, 64, 64}, {4, 8, 8}), nullptr), 3);
  // A prime number of ranks, most of which begin with nothing.
  EXPECT_LT(arrays_sent(cut({48, 48, 48}, {131, 1, 1}), nullptr), 6);
}

TEST(Routes, KeepToRowsOfRanksWhereThoseAreMany) {
  Decomposition last = cut({1024, 1024, 1024}, {32, 32, 1});
  for (Stage const& stage : RouteSearch::find(of_all_axes(last.extents), last, nullptr)) {
    EXPECT_LE(last.peers_in(*stage.before), 64);
    last = *stage.before;
  }
}

TEST(Routes, HalveARealAxisFirstAndRestoreItLast) {
  Decomposition const signal = cut({16, 16, 16}, {1, 1, 4});
  Reshaping forward{7, 7, 4, false, {16, 16, 16}, {16, 16, 9}, 8, 16};
  EXPECT_NE(RouteSearch::find(forward, signal, nullptr).front().axes & 4, 0U);
  Reshaping const inverse{7, 7, 4, true, {16, 16, 9}, {16, 16, 16}, 16, 8};
  EXPECT_NE(RouteSearch::find(inverse, cut({16, 16, 9}, {4, 1, 1}), &signal).back().axes & 4, 0U);
}

TEST(Schedules, PairEachSendWithAReceiveInTheSameRound) {
  Decomposition const from = cut({128, 96, 160}, {2, 3, 2});
  Decomposition const to = cut({128, 96, 160}, {1, 12, 1});
  std::vector<Schedule> all;
  all.reserve(12);
  for (int rank = 0; rank < 12; ++rank)
    all.push_back(
        schedule_transform({rank, 1, false, from, 16}, of_all_axes(from.extents), from, to));
  auto const with = [](std::vector<Parcel> const& parcels, int peer) {
    std::vector<Block> blocks;
    for (Parcel const& parcel : parcels) {
      if (parcel.peer == peer) blocks.push_back(parcel.block);
    }
    return blocks;
  };
  EXPECT_GE(all[0][0].rounds.size(), 4U);
  for (int pair = 0; pair < 144; ++pair) {
    Schedule const& sender = all[pair / 12];
    for (std::size_t step = 0; step < sender.size(); ++step) {
      for (std::size_t round = 0; round < sender[step].rounds.size(); ++round) {
        EXPECT_EQ(with(sender[step].rounds[round].sends, pair % 12),
                  with(all[pair % 12].at(step).rounds.at(round).receives, pair / 12));
      }
    }
  }
}

}  // namespace
