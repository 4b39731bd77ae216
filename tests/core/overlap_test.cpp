#include <emmer/core/overlap.hpp>
#include <set>

#include "support/arrays.hpp"

namespace test {
namespace {

template <class T>
using Strided = Kokkos::View<T**, Kokkos::LayoutStride, Kokkos::HostSpace>;

template <class T>
std::set<char const*> bytes_of(Strided<T> const& view) {
  std::set<char const*> bytes;
  for (std::size_t i = 0; i < view.size(); ++i) {
    auto const* const element =
        reinterpret_cast<char const*>(&view(i / view.extent(1), i % view.extent(1)));
    for (std::size_t byte = 0; byte < sizeof(T); ++byte) bytes.insert(element + byte);
  }
  return bytes;
}

TEST(Overlap, AgreesWithComparingEveryByte) {
  std::vector<double> memory(500);
  std::mt19937 engine(1);
  auto const below = [&](unsigned limit) { return engine() % limit; };
  auto const layout = [&] {
    auto const inner = 1 + below(4);
    auto const extent = 1 + below(4);
    return Kokkos::LayoutStride(below(5), inner * extent + below(9), extent, inner);
  };
  int overlapping = 0;
  for (int trial = 0; trial < 5000; ++trial) {
    Strided<double> const a(memory.data() + below(30), layout());
    Strided<float> const b(reinterpret_cast<float*>(memory.data()) + below(60), layout());
    auto const bytes = bytes_of(a);
    bool const expected =
        std::ranges::any_of(bytes_of(b), [&](char const* byte) { return bytes.contains(byte); });
    ASSERT_EQ(emmer::detail::overlap(a, b), expected) << "trial " << trial;
    ASSERT_EQ(emmer::detail::overlap(b, a), expected) << "trial " << trial;
    overlapping += expected ? 1 : 0;
  }
  EXPECT_GT(overlapping, 500);
}

TEST(Overlap, OfAViewWithItselfAgreesWithComparingEveryElement) {
  std::vector<float> memory(500);
  std::mt19937 engine(1);
  auto const up_to = [&](unsigned most) { return 1 + engine() % most; };
  int overlapping = 0;
  for (int trial = 0; trial < 5000; ++trial) {
    Kokkos::View<float***, Kokkos::LayoutStride, Kokkos::HostSpace> const view(
        memory.data(),
        Kokkos::LayoutStride(up_to(4), up_to(12), up_to(4), up_to(12), up_to(4), up_to(30)));
    std::set<float const*> elements;
    for (std::size_t i = 0; i < view.size(); ++i) {
      elements.insert(&view(i % view.extent(0), i / view.extent(0) % view.extent(1),
                            i / view.extent(0) / view.extent(1)));
    }
    std::string const message =
        message_of([&] { emmer::detail::require_distinct_elements("fft", "the output", view); });
    ASSERT_EQ(message.starts_with("emmer::fft: "), elements.size() < view.size())
        << "trial " << trial;
    overlapping += elements.size() < view.size() ? 1 : 0;
  }
  EXPECT_GT(overlapping, 500);
}

/// Only addresses are compared, so the memory need not exist.
TEST(Overlap, TellsHugeInterleavedViewsApart) {
  std::array<float, 4> memory{};
  std::size_t const count = 1ULL << 40U;
  Strided<float> const evens(memory.data(), Kokkos::LayoutStride(count, 2, 1, 1));
  EXPECT_FALSE(emmer::detail::overlap(
      evens, Strided<float>(memory.data() + 1, Kokkos::LayoutStride(count, 4, 1, 1))));
  EXPECT_TRUE(emmer::detail::overlap(
      evens, Strided<float>(memory.data() + 1, Kokkos::LayoutStride(count, 3, 1, 1))));
}

}  // namespace
}  // namespace test
