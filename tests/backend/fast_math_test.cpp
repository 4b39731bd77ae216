// Compiled and linked with -ffast-math, under which a comparison with a NaN may come out either way
// and denormals count as 0. So these tests make and compare their numbers as integers.

#include <emmer/matrix_market.hpp>
#include <emmer/sort.hpp>
#include <emmer/tune/tuner.hpp>

#include "support/arrays.hpp"
#include "support/folder.hpp"

#ifdef EMMER_TEST_EMULATED
#include "support/emulated_gpu.hpp"
#endif

namespace test {
namespace {

using Bits = std::uint32_t;

/// Equivalent floats, in rising order, with the NaNs last.
std::vector<std::vector<Bits>> float_classes() {
  return {{0xff800000},
          {0xbf800000},
          {0x80000002},
          {0x80000001},
          {0x00000000, 0x80000000},
          {0x00000001},
          {0x00000002},
          {0x00800000},
          {0x3f800000},
          {0x7f800000},
          {0x7fc00000, 0xffc00000, 0x7fc00123}};
}

struct Floats {
  std::vector<Bits> given;
  std::vector<Bits> sorted;

  explicit Floats(Index length) {
    std::mt19937_64 engine(length);
    auto const classes = float_classes();
    std::vector<std::vector<Bits>> drawn(classes.size());
    for (Index i = 0; i < length; ++i) {
      auto const which = engine() % classes.size();
      given.push_back(drawn[which].emplace_back(classes[which][engine() % classes[which].size()]));
    }
    for (auto const& equivalent : drawn)
      sorted.insert(sorted.end(), equivalent.begin(), equivalent.end());
  }
};

template <class View>
auto as_floats(View const& bits) {
  return Kokkos::View<float*, typename View::memory_space>(reinterpret_cast<float*>(bits.data()),
                                                           bits.size());
}

template <class On>
void check_stable_sorts(std::vector<Index> const& lengths) {
  emmer::Context<On> context;
  context.template settings<emmer::SortSettings>().gpu_counting_length = 2000;
  for (Index const length : lengths) {
    SCOPED_TRACE(length);
    Floats const floats(length);
    auto const whole = to_device(floats.given);
    emmer::stable_sort(context, as_floats(whole));
    EXPECT_EQ(to_host(whole), floats.sorted);

    auto const segment = to_device(floats.given);
    emmer::segmented_sort_by_key(context, as_floats(segment), Array<int>("values", length),
                                 to_device<Index>({0, length}), std::ranges::less{});
    EXPECT_EQ(to_host(segment), floats.sorted);

    auto on_host = floats.given;
    emmer::chunked_sort(context,
                        as_floats(Kokkos::View<Bits*, Kokkos::HostSpace>(on_host.data(), length)),
                        length / 2 + 1);
    EXPECT_EQ(on_host, floats.sorted);

    auto const unstable = to_device(floats.given);
    emmer::sort(context, as_floats(unstable));
    auto const found = to_host(unstable);
    auto const classes = float_classes();
    auto const class_of = [&](Bits bits) {
      return std::ranges::find_if(
          classes, [&](auto const& members) { return std::ranges::count(members, bits) > 0; });
    };
    EXPECT_TRUE(std::ranges::equal(found, floats.sorted, {}, class_of, class_of));
  }
}

TEST(FastMath, IsOnInThisProgram) {
  float volatile denormal = 1e-42F;
  EXPECT_EQ(std::bit_cast<Bits>(denormal * 2), 0U);
}

TEST(FastMath, LeavesSortsTheirNaNsZerosAndDenormals) {
  std::vector<Index> lengths{100, 1500, 9000, 100'000};
  for (Index length = 2; length < 40; ++length) lengths.push_back(length);
  check_stable_sorts<Space>(lengths);
#ifdef EMMER_TEST_EMULATED
  check_stable_sorts<Waves64>({5, 1500, 9000});
#endif
}

TEST(FastMath, PutsTheNaNOfAShortStableSortLast) {
  for (auto const& [given, sorted] : std::vector<std::pair<std::vector<Bits>, std::vector<Bits>>>{
           {{0x7fc00000, 0x3f800000}, {0x3f800000, 0x7fc00000}}, {{3, 2, 1}, {1, 2, 3}}}) {
    auto const keys = to_device(given);
    emmer::stable_sort(Space{}, as_floats(keys));
    EXPECT_EQ(to_host(keys), sorted);
  }
}

TEST(FastMath, PutsALongDoublesNaNLast) {
  long double const volatile nan = std::strtold("nan", nullptr);
  std::vector<long double> keys{3, nan, 1, 2};
  emmer::sort(Kokkos::DefaultHostExecutionSpace{},
              Kokkos::View<long double*, Kokkos::HostSpace>(keys.data(), 4), std::less{});
  EXPECT_EQ(emmer::detail::plain_text(keys[0], ' ', keys[1], ' ', keys[2], ' ', keys[3]),
            "1 2 3 nan");
}

using FastMathFiles = InFolder;

TEST_F(FastMathFiles, KeepDenormals) {
  std::string const banner = "%%MatrixMarket matrix coordinate real ";
  save(banner + "skew-symmetric\n2 2 2\n2 1 5e-324\n2 1 5e-324\n");
  emmer::write_matrix_market(Space{}, path, emmer::read_matrix_market<double>(Space{}, path));
  EXPECT_EQ(text_of(path), banner + "general\n2 2 2\n1 2 -1e-323\n2 1 1e-323\n");
  double const volatile denormal = 1e-323;
  EXPECT_TRUE(denormal == 0) << "the caller's mode was not restored";
}

TEST_F(FastMathFiles, MirrorZerosWithoutASign) {
  std::string const banner = "%%MatrixMarket matrix coordinate complex ";
  for (auto const& [symmetry, mirror] : {std::pair("skew-symmetric", "-3"), {"hermitian", "3"}}) {
    save(banner + symmetry + "\n2 2 1\n2 1 3 0\n");
    emmer::write_matrix_market(Space{}, path,
                               emmer::read_matrix_market<Kokkos::complex<double>>(Space{}, path));
    EXPECT_EQ(text_of(path), banner + "general\n2 2 2\n1 2 " + mirror + " 0\n2 1 3 0\n");
  }
}

TEST_F(FastMathFiles, AreRefusedWhereASumOverflows) {
  save("%%MatrixMarket matrix coordinate real general\n1 1 2\n1 1 1e308\n1 1 1e308\n");
  EXPECT_TRUE(contains(
      message_of<std::runtime_error>([&] { emmer::read_matrix_market<double>(Space{}, path); }),
      "too large"));
}

TEST(FastMath, LetsTheTunerSeeThatAKernelWroteNothing) {
  Array<float> const y("y", 100);
  auto const fill = [&] { Kokkos::deep_copy(Space{}, y, 1); };
  emmer::tune::Tuner<Space> tuner;
  tuner.output(y);
  tuner.reference(fill);
  tuner.add("idle", [] {});
  tuner.add("right", fill);
  auto const results = tuner.run({.repeats = 1, .progress = nullptr});
  EXPECT_EQ(results.best().kernel, "right");
  EXPECT_EQ(results.trials.back().status, emmer::tune::Status::wrong);
}

}  // namespace
}  // namespace test
