// bin, gather and scatter, and sorts of the keys that particle codes have.

#include <emmer/sort.hpp>

#include "support/contracts.hpp"
#include "support/kernels.hpp"
#include "support/particle_checks.hpp"
#include "support/random_run.hpp"

namespace test {
namespace {

using Context = emmer::Context<Space>;
using U32 = std::uint32_t;
using U64 = std::uint64_t;
constexpr bool on_gpu = emmer::detail::backend::is_gpu<Space>;

TEST(Bin, RunsEachKernel) {
  Context context;
  auto const runs = [&](char const* kernel, Spread spread, Index count) {
    expect_kernels({kernel}, [&] { check_bin(context, cells_in(spread, 100'000, count), count); });
  };
  runs(on_gpu ? "sort::bin_search" : "sort::bin_spread", Spread::scattered, 100);
  runs(on_gpu ? "sort::bin_mark" : "sort::bin_buckets", Spread::scattered, 70'000);
  runs(on_gpu ? "sort::bin_pass" : "sort::bin_owned", Spread::nearly_in_order, 5000);
}

TEST(Bin, TakesAnyNumbersOfItemsAndCells) {
  Context context;
  for (Index const items : {0, 1, 31, 1000, 8192, 70'001}) {
    for (Index const count : {0, 1, 2, 255, 256, 511, 512, 4096, 4097, 65'537, 1 << 18}) {
      for (Spread const spread : spreads) check_bin(context, cells_in(spread, items, count), count);
    }
  }
  check_bin(context, cells_in(Spread::scattered, 1000, 1 << 22), 1 << 22);
  check_bin(context, cells_in(Spread::nearly_in_order, 1000, 1 << 22), 1 << 22);
  check_bin(context, cells_in(Spread::scattered, 100'000, 1 << 18, false), 1 << 18);
}

TEST(Bin, TakesEveryTypeOfIntegerAndStride) {
  Context context;
  for (Index const count : {10, 70'000}) {
    for (Spread const spread : {Spread::scattered, Spread::nearly_in_order}) {
      auto cells = cells_in(spread, 40'000, count);
      check_bin<U32, U64, Index>(context, cells, count, {.start = 1});
      check_bin<int, U32, U32>(context, cells, count, {.stride = 3});
      cells[5] = (Index{1} << 32) + 1;
      check_bin<Index, int, U64>(context, cells, count);
      check_bin<U64, Index, int>(context, cells, count, {.stride = 2});
    }
  }
}

TEST(Bin, SurvivesARandomRun) {
  Context context;
  run_randomly([&](Draw& draw) {
    context.settings<emmer::SortSettings>().cpu_keys_per_thread = draw.one_in(2) ? 1 : 16'384;
    Index const count = draw.size(1 << 24);
    auto const cells = cells_in(draw.one_of(spreads), draw.size(1 << 22), count, draw.one_in(2));
    check_bin(context, cells, count, draw.placement());
  });
}

TEST(Bin, StaysWithinItsMemory) {
  Index const items = on_gpu ? 20'000'000 : 1'000'000;
  for (Index const count : {100, 1 << 16, 1 << 18, 1 << 21}) {
    for (Spread const spread : {Spread::scattered, Spread::nearly_in_order}) {
      Context context;
      auto const cells = cells_in(spread, items, count);
      emmer::bin(context, to_device<int>({cells.begin(), cells.end()}),
                 Array<int>("indices", items), Array<int>("offsets", count + 1));
      EXPECT_LE(static_cast<Index>(context.workspace_bytes()),
                16 * items + 8 * count + (Index{on_gpu ? 1 : Space{}.concurrency()} << 20));
    }
  }
}

TEST(Bin, TakesTheSameWorkspaceInAnyOrder) {
  auto const workspace_for = [](Spread spread) {
    Context context;
    check_bin(context, cells_in(spread, 100'000, 70'000), 70'000);
    return context.workspace_bytes();
  };
  EXPECT_EQ(workspace_for(Spread::scattered), workspace_for(Spread::nearly_in_order));
}

TEST(Bin, RefusesBadArguments) {
  Array<int> const cells("cells", 4);
  Array<int> const indices("indices", 4);
  Array<int> const offsets("offsets", 4);
  auto const fault = [](auto const&... views) {
    return message_of([&] { emmer::bin(Space{}, views...); });
  };
  EXPECT_EQ(
      fault(cells, indices, Array<int>()),
      "emmer::bin: the offsets are empty, but must have one element more than there are cells");
  EXPECT_EQ(fault(cells, Array<int>("few", 3), offsets),
            "emmer::bin: there are 4 items but 3 indices");
  EXPECT_TRUE(contains(fault(cells, cells, offsets), "overlap"));
  EXPECT_TRUE(contains(fault(cells, indices, cells), "overlap"));
  EXPECT_TRUE(contains(fault(cells, indices, indices), "overlap"));
  // These claim more elements than there are, but are refused before any is read.
  Array<int> const many(cells.data(), Index{1} << 31);
  Array<Index> const long_many(reinterpret_cast<Index*>(indices.data()), Index{1} << 31);
  EXPECT_EQ(
      fault(many, many, offsets),
      "emmer::bin: there are 2147483648 items, but the indices' type can count only to 2147483647");
  EXPECT_TRUE(contains(fault(many, long_many, offsets), "the offsets' type can count only to"));
  EXPECT_EQ(fault(cells, indices, Array<int>(offsets.data(), Index{1} << 32)),
            "emmer::bin: there are 4294967295 cells, but 2147483647 is the most");
}

TEST(Gather, MovesFieldsOfMixedTypesAndRanks) {
  Context context;
  expect_kernels(
      {on_gpu ? "sort::move_columns" : "sort::move_rows",
       on_gpu ? "sort::move_words" : "sort::move_rows"},
      [&] {
        for (int layouts = 0; layouts < 4; ++layouts) {
          for (bool const scatters : {false, true}) {
            check_moves<int>(context, scatters, 700, 1000, layouts / 2 == 1, layouts % 2 == 1);
            check_moves<U64>(context, scatters, 3, 3, layouts / 2 == 1, layouts % 2 == 1, 2);
          }
        }
      });
  check_moves<int>(context, false, 5000, 7, false, false);
  check_moves<int>(context, false, 0, 7, true, true);
  check_moves<int>(context, true, 0, 0, false, true);
}

// A CPU then reads the indices ahead, but must stop at the end of each thread's share.
TEST(Gather, MovesRowsOfArraysLargerThanACache) {
  Context context;
  Index const rows = emmer::detail::sorting::least_prefetched_bytes / 200;
  for (bool const scatters : {false, true}) {
    check_moves<int>(context, scatters, 3000, rows, scatters, scatters);
    check_moves<U64>(context, scatters, 200, rows, !scatters, !scatters, 2);
  }
}

TEST(Gather, RefusesBadArgumentsBeforeMovingAnyField) {
  auto const indices = to_device<int>({1, 0});
  auto const from = to_device<int>({5, 6, 7});
  auto const to = to_device<int>({8, 9});
  Array<int> const other("other", 2);
  auto const fault = [&](auto const& source, auto const& target) {
    return message_of([&] { emmer::gather(Space{}, indices, from, to, source, target); });
  };
  EXPECT_EQ(fault(other, from),
            "emmer::gather: there are 2 indices, but the first extent of target 2 is 3");
  EXPECT_TRUE(contains(fault(other, other), "a source (2 at"));
  EXPECT_TRUE(contains(fault(to, other), "overlap"));
  EXPECT_TRUE(contains(fault(other, to), "another target"));
  EXPECT_TRUE(contains(fault(other, indices), "the indices"));
  using Matrix = Kokkos::View<int**, Memory>;
  EXPECT_EQ(fault(Matrix("a", 5, 3), Matrix("b", 2, 4)),
            "emmer::gather: source 2 is 5 x 3 and its target 2 x 4, but they may differ only in "
            "their first extents");
  EXPECT_EQ(message_of([&] { emmer::scatter(Space{}, indices, from, to); }),
            "emmer::scatter: there are 2 indices, but the first extent of source 1 is 3");
  EXPECT_EQ(to_host(to), (std::vector<int>{8, 9}));
}

TEST(ParticleContracts, Hold) {
  for (Spread const spread : {Spread::scattered, Spread::nearly_in_order}) {
    auto const given = cells_in(spread, 100'000, 70'000);
    auto const cells = to_device<int>({given.begin(), given.end()});
    Array<int> const indices("indices", cells.size());
    Array<int> const offsets("offsets", 70'001);
    Array<int> const moved("moved", cells.size());
    expect_contracts("bin", {.kept = {cells}, .resumed = {indices, offsets}},
                     [&](Context& on) { emmer::bin(on, cells, indices, offsets); });
    emmer::bin(Space{}, cells, indices, offsets);
    expect_contracts("gather", {.kept = {indices, cells, moved}},
                     [&](Context& on) { emmer::gather(on, indices, cells, moved); });
    expect_contracts("scatter", {.kept = {indices, cells, moved}},
                     [&](Context& on) { emmer::scatter(on, indices, cells, moved); });
  }
}

/// A few keys have bits that the others lack, and that a sample misses.
TEST(ParticleKeys, VaryInAnyBits) {
  Context context;
  for (U32 const varying : {0x3U, 0x1ffU, 0x3ffffU, 0x3ffffU << 6U, 0xffffffU, 0x80000001U}) {
    for (U32 const rare : {0U, 1U << 30U, 0x70707070U}) {
      auto keys = random_keys<U32>(80'000);
      for (U32& key : keys) key &= varying;
      keys[12'345] |= rare;
      check_sort_by_key<int>(context, keys, emmer::ascending);
    }
  }
}

/// Those that have moved tie with those that have not, on both sides of them.
TEST(ParticleKeys, AreNearlyInOrder) {
  Context context;
  for (Index const count : {3, 500, 1 << 20}) {
    auto const cells = cells_in(Spread::nearly_in_order, 70'001, count);
    std::vector<double> falling(cells.rbegin(), cells.rend());
    falling[100] = -not_a_number<double>();
    expect_kernels({on_gpu ? "sort::radix_pass" : "sort::merge_dropped"}, [&] {
      check_sort_by_key<int>(context, std::vector<int>(cells.begin(), cells.end()),
                             emmer::ascending);
      check_sort_by_key<int>(context, falling, emmer::descending, {.stride = 2}, {.stride = 3});
    });
  }
  // Nearly all neighbours rise, but too many keys are out of place.
  auto rotated = numbers<int>(70'001);
  std::ranges::rotate(rotated, rotated.begin() + 30'000);
  check_sort_by_key<int>(context, rotated, emmer::ascending);
}

TEST(ParticleKeys, SurviveARandomRun) {
  Context context;
  run_randomly([&](Draw& draw) {
    context.settings<emmer::SortSettings>().cpu_keys_per_thread = draw.one_in(2) ? 1 : 1 << 20;
    Index const length = 20'000 + draw.size(1 << 22);
    Index const distinct = draw.size(Index{1} << 38);
    Index const reach = draw.size(16 * distinct);
    Index const rarity = 8 + draw.size(1000);
    std::vector<Index> keys(length);
    for (Index i = 0; i < length; ++i)
      keys[i] =
          i * distinct / length + (draw.one_in(rarity) ? draw.below(2 * reach + 1) - reach : 0);
    check_sort_by_key<int>(context, keys, emmer::ascending, draw.placement());
  });
}

TEST(ParticleKeys, HaveClumpsAndRepeats) {
  Context context;
  Index const length = on_gpu ? 2'200'000 : 70'000;
  auto const check = [&](std::vector<U64> const& keys) {
    check_sort_by_key<int>(context, keys, emmer::ascending);
  };
  expect_kernels({on_gpu ? "sort::short_ties" : "sort::radix_sort"}, [&] {
    context.settings<emmer::SortSettings>().cpu_keys_per_thread = 1 << 20;
    check(clumped_keys(length, 500, 1, 0xffffffffff));
  });
  context.settings<emmer::SortSettings>() = {};
  check(clumped_keys(length, 100, 40, 0xff00ff));
  check(clumped_keys(length, 500, 3, 0));
  check(clumped_keys(length, 1, 1000, 0xffff));
  auto tying = clumped_keys(length, 1, 1, 0xffffffff);
  tying[length / 2] = ~U64{0};
  check(tying);
  check_sort_by_key<Record<3>>(context, random_keys<double>(length), emmer::descending,
                               {.stride = 2});
}

}  // namespace
}  // namespace test
