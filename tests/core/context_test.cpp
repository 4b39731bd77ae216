// The Context's contracts, as Kokkos Tools sees them.

#include <emmer/emmer.hpp>

#include "support/arrays.hpp"
#include "support/contracts.hpp"
#include "support/sort_checks.hpp"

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

  void run(emmer::Context<Space> const& context) const {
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

/// As simulation codes are written: kernels that copy the whole object.
struct Simulation {
  emmer::Context<Space> context;
  Array<int> keys = to_device<int>({1, 2, 3});

  void step() const {
    Kokkos::parallel_for(
        "negate", Kokkos::RangePolicy<Space>(0, 3), KOKKOS_CLASS_LAMBDA(int i) {
          Simulation const copy = *this;
          copy.keys(i) *= -1;
        });
    emmer::stable_sort(context, keys);
  }
};

TEST(Context, SharesItsStateWithItsCopiesEvenInAKernelsClosure) {
  Simulation const simulation;
  emmer::Context<Space> copy = simulation.context;
  copy.settings<emmer::GemvSettings>().tile = 64;
  copy.reserve(1000);
  simulation.step();
  EXPECT_EQ(to_host(simulation.keys), (std::vector<int>{-3, -2, -1}));
  EXPECT_EQ(simulation.context.settings<emmer::GemvSettings>().tile, 64);
  EXPECT_EQ(simulation.context.workspace_bytes(), 1000U);
  copy.release();
  EXPECT_EQ(simulation.context.workspace_bytes(), 0U);
}

/// A particle code's step, whose argsort holds a copy of the keys while it sorts.
struct Particles {
  Array<int> cells = to_device(std::vector<int>(120'000, 7));
  Array<int> order = Array<int>("order", 120'000);

  void step(emmer::Context<Space> const& context, Index count) const {
    auto const some = [&](Array<int> const& all) { return Array<int>(all.data(), count); };
    emmer::argsort(context, some(cells), some(order));
    emmer::permute(context, some(order), some(cells));
  }
};

TEST(Context, SeldomReallocatesAsACountCreepsUp) {
  Particles const particles;
  emmer::Context<Space> const context;
  particles.step(context, 100'000);
  std::size_t const needed = context.workspace_bytes();
  Recorder const recorder;
  for (Index count = 100'000; count <= 120'000; count += 500) particles.step(context, count);
  EXPECT_LE(Recorder::allocations.size(), 2U);
  EXPECT_LE(context.workspace_bytes(), needed * 3 / 2);
}

TEST(Context, TakesJustWhatItNeedsWhereThereIsNoRoomForMore) {
  Particles const particles;
  emmer::Context<Space> const exact;
  emmer::Context<Space> const grown;
  emmer::permute(exact, particles.order, particles.cells);
  emmer::permute(grown, Array<int>("order", 110'000), Array<int>("cells", 110'000));
  FailingAllocation const failure(0);
  emmer::permute(grown, particles.order, particles.cells);
  EXPECT_EQ(grown.workspace_bytes(), exact.workspace_bytes());
}

TEST(Context, AllocatesNothingWithinWhatIsReserved) {
  Particles const particles;
  emmer::Context<Space> const measure;
  particles.step(measure, 120'000);
  for (std::size_t const bytes : {measure.workspace_bytes(), measure.workspace_bytes() / 2}) {
    emmer::Context<Space> const context;
    context.reserve(bytes);
    EXPECT_EQ(context.workspace_bytes(), bytes);
    if (bytes < measure.workspace_bytes()) particles.step(context, 120'000);
    Recorder const recorder;
    particles.step(context, 120'000);
    EXPECT_EQ(Recorder::allocations, std::vector<std::string>{});
    EXPECT_EQ(to_host(particles.order), numbers<int>(120'000));
  }
  EXPECT_EQ(message_of([&] { measure.reserve(-1); }),
            "emmer::Context::reserve: cannot reserve -1 bytes");
}

TEST(Context, NamesTheCallThatRanOutOfMemory) {
  Particles const particles;
  FailingAllocation const failure(0);
  EXPECT_EQ(message_of<std::bad_alloc>([&] { particles.step(emmer::Context<Space>{}, 1000); }),
            "emmer::argsort: the host is out of memory");
}

void expect_right_sorts(emmer::Context<Space> const& context, int seed) {
  for (Index round = 0; round < 20; ++round) {
    auto expected = random_numbers<float>(20'000 + 1000 * round, seed);
    Kokkos::View<float*, Kokkos::SharedHostPinnedSpace> const keys("keys", expected.size());
    std::ranges::copy(expected, keys.data());
    emmer::stable_sort(context, keys);
    context.space().fence();
    std::ranges::sort(expected);
    ASSERT_TRUE(std::ranges::equal(expected, std::span(keys.data(), keys.size())));
  }
}

TEST(Context, LetsThreadsThatShareItTakeTurns) {
  emmer::Context<Space> const context;
  std::jthread const other(expect_right_sorts, context, 1);
  expect_right_sorts(context, 2);
}

#ifdef KOKKOS_ENABLE_OPENMP
TEST(Context, ServesTheUsersOwnOpenMpRegion) {
  emmer::Context<Space> const shared;
  emmer::Context<Space> const own[] = {emmer::Context(new_instance()),
                                       emmer::Context(new_instance())};
  int const levels = omp_get_max_active_levels();
  omp_set_max_active_levels(2);  // Kokkos 5 launches inside a region only if that may nest.
#pragma omp parallel for num_threads(2)
  for (int thread = 0; thread < 2; ++thread) {
    expect_right_sorts(own[thread], thread);
    expect_right_sorts(shared, thread);
  }
  omp_set_max_active_levels(levels);
}
#endif

TEST(Context, OpensARegionForEachCallAndClosesItAfterAnError) {
  static std::vector<std::string> events;
  events.clear();
  Work const work;
  emmer::Context context{Space{}};
  Recorder const recorder;
  Kokkos::Tools::Experimental::set_push_region_callback(
      [](char const* label) { events.emplace_back(label); });
  Kokkos::Tools::Experimental::set_pop_region_callback([] { events.emplace_back("end"); });
  work.run(context);
  EXPECT_THROW(emmer::spmv(context, 1, work.sparse, work.y, 0, work.keys), std::invalid_argument);
  EXPECT_EQ(events, (std::vector<std::string>{"emmer::bitonic_sort", "end", "emmer::fft", "end",
                                              "emmer::spmv", "end", "emmer::gemv", "end",
                                              "emmer::spmv", "end"}));
}

#ifdef KOKKOS_ENABLE_OPENMP
TEST(Context, CountsTheThreadsOfItsOwnInstance) {
  int const all = Kokkos::OpenMP{}.concurrency();
  if (all < 2) GTEST_SKIP() << "no instance has fewer threads than the default one";
  EXPECT_EQ(emmer::detail::backend::threads_of(Kokkos::OpenMP{all - 1}), all - 1);
}
#endif

TEST(Context, ServesOneThreadWhileAnotherUsesItsOwn) {
  std::array<Work, 3> const work;
  auto const repeat = [&](int thread, emmer::Context<Space>& context) {
    for (int i = 0; i < 5; ++i) work[thread].run(context);
  };
  emmer::Context alone{Space{}};
  repeat(2, alone);
  run_on_two_threads(repeat);
  for (Work const& own : work) {
    EXPECT_TRUE(same_bits(to_host(own.y), to_host(work[0].y)));
    EXPECT_TRUE(same_bits(to_host(own.signal), to_host(work[0].signal)));
  }
}

TEST(Contracts, HoldForTheBitonicSorts) {
  for (Index const length : {100, 50'000}) {
    auto const keys = to_device(random_numbers<float>(length, 1));
    auto const values = to_device(random_numbers<float>(length, 2));
    expect_contracts("bitonic_sort", {.kept = {keys}},
                     [&](auto& on) { emmer::bitonic_sort(on, keys); });
    expect_contracts("bitonic_sort_by_key", {.kept = {keys, values}},
                     [&](auto& on) { emmer::bitonic_sort_by_key(on, keys, values); });
  }
}

template <class Layout>
void expect_gemv_contracts(Index count, Index rows, Index cols) {
  SCOPED_TRACE(emmer::detail::plain_text(count, " of ", rows, " x ", cols));
  auto const entries = to_device(random_numbers<float>(count * rows * cols, 1));
  auto const x = to_device(random_numbers<float>(count * cols, 2));
  auto const y = to_device(random_numbers<float>(count * rows, 3));
  using Matrix = Kokkos::View<float**, Layout, Memory>;
  expect_contracts("gemv", {.kept = {entries, x, y}}, [&](auto& on) {
    if (count == 1) return emmer::gemv(on, 2, Matrix(entries.data(), rows, cols), x, 3, y);
    emmer::gemv(on, 2, Kokkos::View<float***, Layout, Memory>(entries.data(), count, rows, cols),
                Matrix(x.data(), count, cols), 3, Matrix(y.data(), count, rows));
  });
}

TEST(Contracts, HoldForDenseProducts) {
  for (auto const& [count, rows, cols] : std::vector<std::array<Index, 3>>{{1, 4, 100'000},
                                                                           {1, 30'000, 4},
                                                                           {1, 500, 500},
                                                                           {1, 5, 0},
                                                                           {3, 4, 100'000},
                                                                           {2000, 5, 5}}) {
    expect_gemv_contracts<Kokkos::LayoutLeft>(count, rows, cols);
    expect_gemv_contracts<Kokkos::LayoutRight>(count, rows, cols);
  }
}

}  // namespace
}  // namespace test
