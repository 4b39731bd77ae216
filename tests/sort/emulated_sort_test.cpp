// The GPU's sorts, run on the host: with NVIDIA's and AMD's wave widths, and on the portable team.

#include "support/bad_orders.hpp"
#include "support/contracts.hpp"
#include "support/emulated_gpu.hpp"
#include "support/kernels.hpp"

namespace test {
namespace {

template <class Gpu>
class EmulatedSort : public testing::Test {
 protected:
  void use_radix() { context.template settings<emmer::SortSettings>().gpu_counting_length = 1; }

  emmer::Context<Gpu> context;
};
using Gpus = testing::Types<Waves32, Waves64, PortableGpu>;
TYPED_TEST_SUITE(EmulatedSort, Gpus, );

TYPED_TEST(EmulatedSort, RunsTheBitonicNetwork) {
  expect_kernels(
      {"sort::bitonic_sort_tiles", "sort::bitonic_merge_stripes", "sort::bitonic_merge_tiles"},
      [&] {
        for (Index const length : {2, 33, 700, 8192, 17'001})
          check_bitonic<float>(this->context, length, emmer::descending);
        for (Index const length : {3, 45, 1000, 2049, 5003})
          check_bitonic_by_key<Record<3>, int>(this->context, length, ByRemainder{100},
                                               {.stride = 2});
      });
}

TYPED_TEST(EmulatedSort, SortsByRadix) {
  this->use_radix();
  expect_kernels({"sort::radix_sample", "sort::radix_count", "sort::radix_pass"}, [&] {
    check_sort_by_key<int>(this->context, random_keys<float>(13'000), emmer::descending);
    check_sort_by_key<int>(this->context, random_keys<float>(5), emmer::descending, {.stride = 2},
                           {.stride = 3});
  });
}

TYPED_TEST(EmulatedSort, SortsShortArraysByCounting) {
  expect_kernels({"sort::count_in_tiles", "sort::count_across_tiles"}, [&] {
    for (Index const length : {2, 1024, 1025})
      check_sort_by_key<int>(this->context, random_keys<float>(length), emmer::descending,
                             {.stride = 2});
  });
}

TYPED_TEST(EmulatedSort, SortsShortArraysOfRanksThroughTheNetwork) {
  expect_kernels({"sort::network_in_tiles", "sort::count_across_tiles"}, [&] {
    for (Index const length : {2, 33, 1025})
      check_sort(this->context, random_keys<float>(length), emmer::descending, {.stride = 2});
  });
}

TYPED_TEST(EmulatedSort, SortsSegmentsOfEveryKind) {
  expect_kernels({"sort::bin_segments", "sort::merge_tiles", "sort::merge_runs"}, [&] {
    check_segments<float, int>(this->context, {5, 0, 1, 16, 17, 8193, 100, 2, 700, 3, 4},
                               emmer::descending, Pattern::random, {.start = 1, .stride = 2});
  });
}

TEST(EmulatedSegments, OfRanksGoThroughTheNetwork) {
  emmer::Context<Waves64> context;
  expect_kernels({"sort::network_tiles"}, [&] {
    check_segments<float>(context, {5, 0, 1, 32, 33, 8193, 100, 2, 700, 3, 4}, emmer::descending);
  });
}

TEST(EmulatedRadix, SkipsDigitsOnWhichAllKeysAgree) {
  emmer::Context<Waves32> context;
  context.settings<emmer::SortSettings>().gpu_counting_length = 1;
  expect_kernels({"sort::radix_pass"}, [&] {
    for (std::uint64_t const varying :
         {0x0ULL, 0xff00ULL, 0xff0000ffULL, 0xff000000000000ffULL | 0xff00ULL}) {
      auto keys = random_keys<std::uint64_t>(8200);
      for (auto& key : keys) key &= varying;
      check_sort_by_key<Record<7>>(context, keys, emmer::ascending);
    }
  });
}

TEST(EmulatedRadix, CarriesItsCountsFromOnePortionToTheNext) {
  emmer::Context<Waves32> context;
  SortCase const reference(random_keys<std::uint16_t>(37'000), emmer::ascending);
  auto keys = reference.keys;
  using namespace emmer::detail::sorting;
  radix_sort_gpu<emmer::Ascending>(context, Pairs<std::uint16_t, NoValue>{{keys.data()}, {}},
                                   37'000, {.portion_tiles = 2});
  reference.expect_stable(keys);
}

TEST(EmulatedMerge, SortsKeysAndValuesOfAnySize) {
  emmer::Context<Waves64> context;
  context.settings<emmer::SortSettings>().gpu_counting_length = 1500;
  expect_kernels(
      {"sort::count_in_tiles", "sort::merge_tiles", "sort::merge_runs", "sort::undo_faults"}, [&] {
        for (Index const length : {3, 1500, 1501, 2048, 2049, 9000}) {
          check_sort_by_key<Record<3>>(context, random_keys<Record<25>>(length), ByRemainder{100},
                                       {.stride = 2});
        }
      });
}

TEST(EmulatedRows, AreSortedInBothLayouts) {
  emmer::Context<Waves32> context;
  expect_kernels({"sort::network_tiles", "sort::merge_tiles", "sort::merge_runs"}, [&] {
    for (auto const& [rows, cols] : {std::pair(300, 32), {70, 5}, {2, 8193}}) {
      for (bool const left : {false, true}) {
        check_rows<float>(context, rows, cols, left, emmer::descending);
        check_rows<float, int>(context, rows, cols, left, emmer::descending);
      }
    }
  });
}

TEST(EmulatedChunks, PassThroughThePipeline) {
  emmer::Context<Waves32> context;
  context.settings<emmer::SortSettings>().gpu_counting_length = 1024;
  expect_kernels({"sort::stage_chunk", "sort::find_splitters", "sort::merge_runs"}, [&] {
    for (HostMemory const memory : {HostMemory::ordinary, HostMemory::strided}) {
      check_sort_chunks(context, random_keys<std::uint16_t>(1000), 180, memory, emmer::ascending);
      for (auto const& [length, chunk_length] :
           {std::pair(0, 5), {90, 100}, {1000, 180}, {700, 180}, {18'000, 6144}}) {
        check_chunked_sort<int>(context, random_keys<float>(length), chunk_length, memory,
                                emmer::descending);
      }
    }
    check_chunked_sort<int>(context, keys_in<float>(Pattern::equal, 18'000), 6144,
                            HostMemory::ordinary, emmer::descending);
  });
}

TEST(EmulatedChunks, SortKeysAloneAfterKeysWithValues) {
  emmer::Context<Waves32> context;
  auto const keys = random_keys<std::uint16_t>(400);
  check_chunked_sort<int>(context, random_keys<float>(400), 100, HostMemory::ordinary,
                          emmer::descending);
  check_chunked_sort(context, keys, 100, HostMemory::ordinary, emmer::ascending);
}

TEST(EmulatedBadOrder, LosesNothingInShortSorts) {
  emmer::Context<Waves32> context;
  for (Flaw const flaw : flaws) {
    for (Index const length : {4, 1100}) check_flawed_sort<int>(context, flaw, length);
    check_flawed_bitonic<int>(context, flaw, 700);
  }
}

TEST(EmulatedBadOrder, LosesNothingInMerges) {
  emmer::Context<Waves64> context;
  for (Flaw const flaw : flaws) {
    check_flawed_segments<int>(context, flaw, {5, 40, 700, 8200});
    check_flawed_rows<int>(context, flaw, 2, 16'500, /*left=*/false);
  }
}

TEST(EmulatedBadOrder, LosesNothingInChunks) {
  emmer::Context<Waves32> context;
  context.settings<emmer::SortSettings>().gpu_counting_length = 1;
  for (Flaw const flaw : {Flaw::many_nans, Flaw::fickle})
    check_flawed_chunks(context, flaw, 18'000, 6144);
}

TEST(EmulatedChunks, LoseNothingWhicheverAllocationFails) {
  // The first is merged on the host, and the second on the device.
  for (auto const& [length, chunk_length] : {std::pair(500, 180), {4200, 4096}}) {
    SortCase const reference(random_keys<float>(length), emmer::descending);
    HostArray const keys(reference.keys, HostMemory::strided);
    HostArray const values(reference.values<int>(), HostMemory::strided);
    int failures = 0;
    for (bool failed = true; failed; failures += failed ? 1 : 0) {
      ASSERT_TRUE(same_bits(keys.elements(), reference.keys));
      ASSERT_EQ(values.elements(), reference.values<int>());
      emmer::Context<Waves32> context;
      context.settings<emmer::SortSettings>().gpu_counting_length = 1024;
      FailingAllocation const failure(failures);
      failed =
          message_of<std::exception>([&, chunk = chunk_length] {
            emmer::chunked_sort_by_key(context, keys.view, values.view, chunk, emmer::descending);
          }) != "nothing was thrown";
    }
    EXPECT_GE(failures, 5);  // Each array's slots and staging buffer, and room for the merge.
    reference.expect_stable(keys.elements());
    reference.expect_values(values.elements());
  }
}

}  // namespace
}  // namespace test
