#pragma once

#include <array>
#include <cmath>
#include <emmer/fft.hpp>
#include <numbers>
#include <vector>

#include "support/arrays.hpp"

namespace test {

/// The DFT in long double, by splitting into even and odd elements. The tests check it against
/// the definition.
inline std::vector<Exact> reference_dft(std::vector<Exact> const& x, bool inverse) {
  Index const half = std::ssize(x) / 2;
  if (half == 0) return x;
  std::vector<Exact> parts[2];
  for (Index i = 0; i < 2 * half; ++i) parts[i % 2].push_back(x[i]);
  auto const even = reference_dft(parts[0], inverse);
  auto const odd = reference_dft(parts[1], inverse);
  std::vector<Exact> result(x.size());
  for (Index k = 0; k < half; ++k) {
    long double const angle = std::numbers::pi_v<long double> * static_cast<long double>(k) /
                              static_cast<long double>(half);
    Exact const turned = odd[k] * std::polar(1.0L, inverse ? angle : -angle);
    result[k] = even[k] + turned;
    result[k + half] = even[k] - turned;
  }
  return result;
}

/// Where a batch lies in a larger array.
struct Grid {
  Index start;
  Index across;
  Index along;

  Index place(Index transform, Index n) const { return start + transform * across + n * along; }
};

enum class Layout : std::uint8_t { right, left, padded, strided };

inline Grid grid_for(Layout layout, Index batch, Index length) {
  if (layout == Layout::right) return {0, length, 1};
  if (layout == Layout::left) return {0, 1, batch};
  if (layout == Layout::padded) return {1, length + 3, 1};
  return {3, 2 * length + 1, 2};
}

struct FftCase {
  Index batch;
  Index length;
  Layout in = Layout::right;
  Layout out = in;
  bool inverse = false;
  bool in_place = false;
};

/// Each transform must be within the accuracy contract's 2 epsilon, and nothing else may change.
template <class Real, class On>
void check_fft(On& on, FftCase const& given) {
  using Complex = Kokkos::complex<Real>;
  using View = Kokkos::View<Complex**, Kokkos::LayoutStride, Memory>;
  Index const batch = given.batch;
  Index const length = given.length;
  SCOPED_TRACE(testing::Message() << batch << " x " << length << ", layouts "
                                  << static_cast<int>(given.in) << " to "
                                  << static_cast<int>(given.out) << ", inverse " << given.inverse
                                  << ", in place " << given.in_place);
  Grid const from = grid_for(given.in, batch, length);
  Grid const to = given.in_place ? from : grid_for(given.out, batch, length);
  auto const input = random_numbers<Complex>(from.place(batch - 1, length) + 40, length);
  auto const before =
      given.in_place ? input : random_numbers<Complex>(to.place(batch - 1, length) + 40, 1);
  auto const in_storage = to_device(input);
  auto const out_storage = given.in_place ? in_storage : to_device(before);
  typename View::const_type const in(in_storage.data() + from.start,
                                     Kokkos::LayoutStride(batch, from.across, length, from.along));
  View const out(out_storage.data() + to.start,
                 Kokkos::LayoutStride(batch, to.across, length, to.along));
  given.inverse ? emmer::ifft(on, in, out) : emmer::fft(on, in, out);

  auto found = to_host(out_storage);
  for (Index transform = 0; transform < batch; ++transform) {
    std::vector<Exact> signal(length);
    for (Index n = 0; n < length; ++n) signal[n] = exact(input[from.place(transform, n)]);
    auto const expected = reference_dft(signal, given.inverse);
    long double error = 0;
    long double size = 0;
    for (Index k = 0; k < length; ++k) {
      Index const place = to.place(transform, k);
      Exact const wanted = expected[k] / static_cast<long double>(given.inverse ? length : 1);
      error += std::norm(exact(std::exchange(found[place], before[place])) - wanted);
      size += std::norm(wanted);
    }
    ASSERT_LT(std::sqrt(error / size), 2 * std::numeric_limits<Real>::epsilon())
        << "transform " << transform;
  }
  EXPECT_TRUE(same_bits(found, before)) << "an element outside the output was written";
  if (!given.in_place) {
    EXPECT_TRUE(same_bits(to_host(in_storage), input)) << "the input was changed";
  }
}

/// More than one team or vector, with the last one not full.
inline Index ragged_batch(Index length) {
  return 4200 / length / 2 * 2 + 5;
}

}  // namespace test
