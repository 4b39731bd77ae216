// The Context's contracts, as Kokkos Tools sees them.

#include <emmer/emmer.hpp>
#include <thread>

#include "support/arrays.hpp"
#include "support/fft_instances.hpp"
#include "support/recorder.hpp"

namespace test {
namespace {

/// One call of each kind that must not allocate or wait.
struct Work {
  Array<float> keys = to_device(random_numbers<float>(50'000, 1));
  Array<Kokkos::complex<float>> signal = to_device(random_numbers<Kokkos::complex<float>>(512, 2));
  Array<float> entries = to_device(random_numbers<float>(200'000, 3));
  Array<float> y = Array<float>("y", 4);
  emmer::CsrMatrix<float, Memory> sparse{4, 50'000, to_device<int>({0, 1, 1, 2, 2}),
                                         to_device<int>({5, 9}), to_device<float>({1, 2})};

  void run(emmer::Context<Space>& context) const {
    emmer::bitonic_sort(context, keys);
    emmer::fft(context, signal, signal);
    emmer::spmv(context, 1, sparse, keys, 0, y);
    emmer::gemv(context, 1,
                Kokkos::View<float**, Kokkos::LayoutLeft, Memory>(entries.data(), 4, 50'000), keys,
                1, y);
  }
};

TEST(Context, MakesARepeatedCallFreeOfAllocationsAndFences) {
  Work const work;
  emmer::Context context{Space{}};
  work.run(context);
  Recorder const recorder;
  work.run(context);
  EXPECT_EQ(Recorder::allocations, std::vector<std::string>{});
  EXPECT_EQ(Recorder::fences, std::vector<std::string>{});
  expect_our_labels(Recorder::kernels);
}

TEST(Context, FreesAllThatItHoldsOnReleaseAndKeepsItsSettings) {
  Work const work;
  emmer::Context context{Space{}};
  context.settings<emmer::GemvSettings>().unroll = 2;
  Recorder const recorder;
  work.run(context);
  context.release();
  expect_our_labels(Recorder::allocations);
  EXPECT_TRUE(std::ranges::is_permutation(Recorder::allocations, Recorder::frees));
  EXPECT_EQ(context.settings<emmer::GemvSettings>().unroll, 2);
}

TEST(Context, TakesItsTablesAndSettingsAlongWhenMoved) {
  Work const work;
  emmer::Context first{Space{}};
  first.settings<emmer::GemvSettings>().tile = 64;
  work.run(first);
  emmer::Context<Space> third;
  emmer::Context second = std::move(first);
  third = std::move(second);
  Recorder const recorder;
  work.run(third);
  EXPECT_EQ(Recorder::allocations, std::vector<std::string>{});
  EXPECT_EQ(std::as_const(third).settings<emmer::GemvSettings>().tile, 64);
}

TEST(Context, ServesOneThreadWhileAnotherUsesItsOwn) {
  std::array<Work, 3> const work;
  auto const repeat = [](Work const& own) {
    emmer::Context context{Space{}};
    for (int i = 0; i < 5; ++i) own.run(context);
    context.space().fence();
  };
  repeat(work[0]);
  std::thread other(repeat, std::cref(work[1]));
  repeat(work[2]);
  other.join();
  for (Work const& own : work) {
    EXPECT_TRUE(same_bits(to_host(own.y), to_host(work[0].y)));
    EXPECT_TRUE(same_bits(to_host(own.signal), to_host(work[0].signal)));
  }
}

}  // namespace
}  // namespace test
