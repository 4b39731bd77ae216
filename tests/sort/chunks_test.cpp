// sort_chunks, chunked_sort and chunked_sort_by_key.

#include <emmer/sort.hpp>
#include <span>

#include "support/batch_checks.hpp"

namespace test {
namespace {

/// Lengths and chunk lengths. The last two have pieces just too short, and just long enough, to be
/// merged on the device.
constexpr std::array<std::pair<Index, Index>, 8> shapes{{{0, 5},
                                                         {7, 1},
                                                         {10, 100},
                                                         {4096, 1024},
                                                         {1001, 100},
                                                         {250'000, 70'000},
                                                         {18'000, 6143},
                                                         {18'000, 6144}}};

TEST(SortChunks, SortsEachChunkInEveryKindOfMemory) {
  emmer::Context context{Space{}};
  for (HostMemory const memory : host_memories) {
    for (auto const& [length, chunk_length] : shapes) {
      check_sort_chunks(context, random_keys<float>(length), chunk_length, memory,
                        emmer::ascending);
    }
  }
}

TEST(SortChunks, WorksWithEachNumberOfBuffers) {
  emmer::Context context{Space{}};
  for (int buffers = 1; buffers <= 6; ++buffers) {
    context.settings<emmer::SortSettings>().chunk_buffers = buffers;
    check_sort_chunks(context, random_keys<float>(1001), 50, HostMemory::ordinary,
                      emmer::ascending);
    check_chunked_sort(context, random_keys<float>(110'000), 16'000, HostMemory::ordinary,
                       emmer::ascending);
  }
}

TEST(SortChunks, ReportsItsPhases) {
  auto keys = random_keys<float>(100'000);
  emmer::ChunkTimes times{-1, -1, -1};
  emmer::sort_chunks(Space{}, emmer::view(keys), 30'000, emmer::ascending, &times);
  bool const copies = emmer::detail::backend::is_gpu<Space>;
  EXPECT_GT(times.sort, 0);
  EXPECT_TRUE(copies ? times.copy_in > 0 : times.copy_in == 0);
  EXPECT_TRUE(copies ? times.copy_out > 0 : times.copy_out == 0);
}

TEST(SortChunks, ChecksTheChunkLength) {
  std::vector<float> keys{2, 1};
  EXPECT_EQ(message_of([&] { emmer::sort_chunks(Space{}, emmer::view(keys), 0); }),
            "emmer::sort_chunks: chunk_length is 0, but must be at least 1");
  EXPECT_TRUE(
      contains(message_of([&] { emmer::sort_chunks(Space{}, emmer::view(keys), -3); }), "is -3"));
  emmer::sort_chunks(Space{}, emmer::view(keys), SIZE_MAX);
  EXPECT_EQ(keys, (std::vector<float>{1, 2}));
}

TEST(ChunkedSort, SortsStablyInEveryKindOfMemory) {
  emmer::Context context{Space{}};
  for (HostMemory const memory : host_memories) {
    for (auto const& [length, chunk_length] : shapes) {
      check_chunked_sort(context, random_keys<float>(length), chunk_length, memory,
                         emmer::ascending);
      check_chunked_sort<double>(context, random_keys<int>(length), chunk_length, memory,
                                 ByRemainder{100});
    }
  }
}

TEST(ChunkedSort, CutsThroughRepeatedKeys) {
  emmer::Context context{Space{}};
  for (Pattern const pattern : patterns) {
    check_chunked_sort<double>(context, keys_in<int>(pattern, 60'000), 13'000,
                               HostMemory::page_locked, ByRemainder{1 << 30});
  }
}

TEST(ChunkedSort, RefusesBadArguments) {
  std::vector<int> keys{2, 1};
  std::vector<double> values{0, 0};
  auto const fault = [&](std::size_t value_count, int chunk_length) {
    return message_of([&] {
      emmer::chunked_sort_by_key(Space{}, emmer::view(keys),
                                 emmer::view(std::span(values).first(value_count)), chunk_length,
                                 ByRemainder{10});
    });
  };
  EXPECT_EQ(fault(1, 5), "emmer::chunked_sort_by_key: there are 2 keys but 1 values");
  EXPECT_EQ(fault(2, 0), "emmer::chunked_sort_by_key: chunk_length is 0, but must be at least 1");
  EXPECT_EQ(keys, (std::vector<int>{2, 1}));
}

}  // namespace
}  // namespace test
