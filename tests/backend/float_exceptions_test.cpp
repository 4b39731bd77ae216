// A program may trap floating-point exceptions, so no call on finite data may raise one from
// padding or stale memory. The workspace and the stack are filled with NaNs that signal.

#include <cfenv>
#include <emmer/emmer.hpp>

#include "support/sparse_checks.hpp"

namespace test {
namespace {

/// Each half signals as a float, and the whole as a double.
constexpr std::uint64_t poison = 0x7ff000017fa00001;

[[gnu::noinline]] void poison_stack() {
  std::uint64_t volatile words[8192];
  for (auto& word : words) word = poison;
}

class FloatExceptions : public testing::Test {
 protected:
  /// The second call finds its tables made, and its workspace of the size that it needs.
  template <class Call>
  void expect_none(std::string const& name, Call const& call) {
    context.release();
    for (int round = 0; round < 2; ++round) {
      auto const words = static_cast<Index>(context.workspace_bytes() / sizeof(poison));
      context.reserve(context.workspace_bytes());
      std::fill_n(emmer::detail::workspace<std::uint64_t>(context, words), words, poison);
      take_flags();
      poison_stack();
      call();
      ASSERT_EQ(take_flags(), 0) << name;
    }
  }

  /// Those of all threads.
  static int take_flags() {
    std::atomic<int> flags = 0;
    Kokkos::parallel_for("flags", Kokkos::RangePolicy<Space>(0, 64 * Space{}.concurrency()),
                         [&](int) {
                           flags |= std::fetestexcept(FE_INVALID | FE_OVERFLOW | FE_DIVBYZERO);
                           std::feclearexcept(FE_ALL_EXCEPT);
                         });
    return flags;
  }

  template <class T, class Layout>
  static Kokkos::View<T**, Layout, Memory> filled(Index rows, Index cols) {
    Kokkos::View<T**, Layout, Memory> const view("data", rows, cols);
    std::fill_n(view.data(), view.size(), T(0.5));
    return view;
  }

  template <class Real, class Layout>
  void check_transforms(Index count, Index length, emmer::Axes const& axes) {
    using Complex = Kokkos::complex<Real>;
    auto const name = emmer::detail::plain_text(count, " x ", length, " of ", sizeof(Real), " on ",
                                                axes.size(), typeid(Layout).name());
    auto const in = filled<Complex, Layout>(count, length);
    auto const out = filled<Complex, Layout>(count, length);
    auto const reals = filled<Real, Layout>(count, length);
    auto const half = filled<Complex, Layout>(count, length / 2 + 1);
    expect_none("fft " + name, [&] { emmer::fft(context, in, out, {axes}); });
    expect_none("ifft " + name, [&] { emmer::ifft(context, in, out, {axes}); });
    expect_none("rfft " + name, [&] { emmer::rfft(context, reals, half, {axes}); });
    expect_none("irfft " + name, [&] { emmer::irfft(context, half, reals, {axes}); });
  }

  template <class T, class Layout>
  void check_convolution(Index count, Index length, Index taps) {
    auto const name = emmer::detail::plain_text("convolve ", count, " x ", length, " with ", taps,
                                                typeid(T).name());
    auto const in = filled<T, Layout>(count, length);
    auto const out = filled<T, Layout>(count, length + taps - 1);
    auto const filters = filled<T, Layout>(count, taps);
    expect_none(name, [&] { emmer::convolve(context, in, filters, out); });
    expect_none(
        name, [&] { emmer::convolve(context, in, Kokkos::subview(filters, 0, Kokkos::ALL), out); });
  }

  template <class T, class Layout>
  void check_dense(Index count, Index rows, Index cols) {
    auto const name =
        emmer::detail::plain_text("gemv ", count, " x ", rows, " x ", cols, typeid(Layout).name());
    auto const entries = filled<T, Layout>(count, rows * cols);
    auto const x = filled<T, Layout>(count, cols);
    auto const y = filled<T, Layout>(count, rows);
    using Vector = Kokkos::View<T*, Memory>;
    expect_none(name, [&] {
      emmer::gemv(context, 2, Kokkos::View<T***, Layout, Memory>(entries.data(), count, rows, cols),
                  x, 1, y);
      emmer::gemv(context, 2, Kokkos::View<T**, Layout, Memory>(entries.data(), rows, cols),
                  Vector(x.data(), cols), 1, Vector(y.data(), rows));
    });
  }

  emmer::Context<Space> context;
};

using Left = Kokkos::LayoutLeft;
using Right = Kokkos::LayoutRight;

TEST_F(FloatExceptions, AreSeenByThisTest) {
  auto const data = filled<Kokkos::complex<float>, Right>(1, 64);
  data(0, 1) = data(0, 2) = 3e38F;
  emmer::fft(context, data, data);
  EXPECT_NE(take_flags() & FE_OVERFLOW, 0);
}

TEST_F(FloatExceptions, DoNotComeFromTransforms) {
  std::vector<Index> lengths{169, 255, 256, 360, 509, 1000, 1001, 1009, 2187, 4100, 35'000, 50'625};
  for (Index length = 1; length <= 130; ++length) lengths.push_back(length);
  for (Index const length : lengths) {
    for (Index const count : {1, 3, length < 600 ? 37 : 2, length < 30 ? 530 : 1}) {
      check_transforms<float, Right>(count, length, {1});
      check_transforms<double, Right>(count, length, {1});
      check_transforms<float, Left>(count, length, {1});
      check_transforms<float, Right>(count, length, {0, 1});
    }
  }
}

TEST_F(FloatExceptions, DoNotComeFromConvolutions) {
  for (Index const length : {1, 3, 10, 33, 100, 700}) {
    for (Index const taps : {1, 2, 5, 50}) {
      for (Index const count : {1, 5, 37, 300}) {
        check_convolution<float, Right>(count, length, taps);
        check_convolution<double, Left>(count, length, taps);
        check_convolution<Kokkos::complex<float>, Right>(count, length, taps);
      }
    }
  }
}

TEST_F(FloatExceptions, DoNotComeFromDenseProducts) {
  for (Index const rows : {1, 3, 7, 33, 1001}) {
    for (Index const cols : std::vector<Index>{1, 2, 5, 19, 130, 20'001 / rows}) {
      for (Index const count : {1, 3, 19}) {
        check_dense<float, Right>(count, rows, cols);
        check_dense<float, Left>(count, rows, cols);
      }
    }
  }
}

TEST_F(FloatExceptions, DoNotComeFromSparseProductsOrSorts) {
  for (Index const mean : {1, 5, 100}) {
    auto const matrix = RandomCsr<float>(row_lengths(3001, mean), 3001).on_device();
    auto const x = to_device(random_numbers<float>(3001, 1));
    Array<float> const y("y", 3001);
    expect_none("spmv", [&] {
      emmer::spmv(context, 2, matrix, x, 0, y);
      emmer::spmv(context, 2, emmer::transposed(matrix), x, 1, y);
      emmer::spmv(context, 2, emmer::optimize(context, matrix), x, 1, y);
      emmer::stable_sort(context, y);
      emmer::sort(context, x);
    });
  }
}

}  // namespace
}  // namespace test
