// A program may run on a smaller card than it was built for. Kokkos decides on a launch from its
// own copy of the card's properties, which this shrinks to an A10's or an RTX card's.

#include <emmer/fft.hpp>
#include <emmer/gemv.hpp>

#include "support/batch_checks.hpp"
#include "support/dense_checks.hpp"

namespace test {
namespace {

class SmallCard : public testing::Test {
 protected:
  void SetUp() override {
#ifdef KOKKOS_ENABLE_CUDA
    auto& card = Kokkos::Impl::CudaInternal::m_deviceProp;
    card.maxThreadsPerMultiProcessor = std::min(card.maxThreadsPerMultiProcessor, 1536);
    card.sharedMemPerMultiprocessor =
        std::min<std::size_t>(card.sharedMemPerMultiprocessor, 100 << 10);
    card.sharedMemPerBlockOptin = std::min<std::size_t>(card.sharedMemPerBlockOptin, 99 << 10);
#endif
  }

  /// An impulse at 1 gives the roots of unity, and the real transforms bring it back.
  template <class Real>
  void check_transforms(Index length) {
    using Complex = Kokkos::complex<Real>;
    std::vector<Real> impulse(length);
    impulse[1] = 1;
    auto const data = to_device(std::vector<Complex>(impulse.begin(), impulse.end()));
    auto const reals = to_device(impulse);
    Array<Complex> const half("half", length / 2 + 1);
    emmer::fft(context, data, data);
    emmer::rfft(context, reals, half);
    emmer::irfft(context, half, reals);
    auto const roots = to_host(data);
    auto const back = to_host(reals);
    for (Index k = 0; k < length; ++k) {
      Exact const root = std::polar(1.0L, -2 * std::numbers::pi_v<long double> * k / length);
      ASSERT_LT(std::abs(exact(roots[k]) - root) + std::abs(back[k] - impulse[k]), 1e-5)
          << k << " of " << length;
    }
  }

  emmer::Context<Space> context;
};

TEST_F(SmallCard, Transforms) {
  std::vector<Index> lengths{37,   100,  125,  1000, 1009,   2187,
                             2401, 3125, 3404, 5000, 10'007, 15'000};
  for (int bits = 1; bits <= 17; ++bits) lengths.push_back(Index{1} << bits);
  for (Index const length : lengths) {
    check_transforms<float>(length);
    check_transforms<double>(length);
  }
}

TEST_F(SmallCard, Sorts) {
  for (Index const length : {3000, 100'000}) {
    check_sort(context, random_keys<int>(length), emmer::ascending);
    check_sort_by_key<int>(context, random_keys<Record<8>>(length), ByRemainder{100});
    check_bitonic<int>(context, length, emmer::ascending);
  }
  check_segments<int>(context, {5, 100, 20'000}, emmer::ascending);
}

TEST_F(SmallCard, Multiplies) {
  check_gemv<float>(context, {3000, 500});
  check_batch<float>(context, {2000, 20, 20});
}

}  // namespace
}  // namespace test
