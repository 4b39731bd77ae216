#pragma once

#include <algorithm>
#include <emmer/fft.hpp>
#include <vector>

#include "support/fft_batches.hpp"
#include "support/fft_reference.hpp"

namespace test {

inline constexpr std::array<emmer::Convolution, 4> every_mode{
    emmer::Convolution::circular, emmer::Convolution::full, emmer::Convolution::same,
    emmer::Convolution::valid};

enum class Filters : std::uint8_t { shared, one_each };

struct ConvolveCase {
  std::vector<Index> extents;  ///< Of the signals.
  Index taps;
  emmer::Convolution mode;
  Filters filters = Filters::shared;
  Arrangement arrangement = {};
};

/// What a mode keeps of the full convolution of `length` samples with `taps`.
inline std::vector<Exact> kept_by(emmer::Convolution mode, std::vector<Exact> full, Index length,
                                  Index taps) {
  if (mode == emmer::Convolution::full) return full;
  if (mode == emmer::Convolution::circular) {
    for (Index k = length; k < std::ssize(full); ++k) full[k - length] += full[k];
    return {full.begin(), full.begin() + length};
  }
  Index const count = mode == emmer::Convolution::same ? length : std::abs(length - taps) + 1;
  auto const first = full.begin() + (std::ssize(full) - count) / 2;
  return {first, first + count};
}

/// Allows the error of three transforms, against the size that outputs have unless they cancel.
template <class T, class On>
void check_convolve(On& on, ConvolveCase const& given) {
  constexpr bool is_real = std::is_floating_point_v<T>;
  Arrangement const& arrangement = given.arrangement;
  bool const is_shared = given.filters == Filters::shared;
  SCOPED_TRACE(testing::Message() << (is_real ? "real " : "complex ") << sizeof(T) << "-byte "
                                  << testing::PrintToString(given.extents) << " with " << given.taps
                                  << (is_shared ? " shared" : "") << " taps, mode "
                                  << static_cast<int>(given.mode) << ", " << arrangement);
  Extents batch = in_rank_4(given.extents);
  Index const length = std::exchange(batch[3], 1);
  Signal const signal = random_signal({1, 1, 1, length}, is_real, length);
  Signal const filter = random_signal({1, 1, 1, given.taps}, is_real, length + 1);
  auto const kept =
      kept_by(given.mode, reference_convolution(signal.values, filter.values), length, given.taps);
  Signal const expected{{1, 1, 1, std::ssize(kept)}, kept};

  Extents const filter_batch = is_shared ? Extents{1, 1, 1, 1} : batch;
  auto const filter_weights = weights_for(filter_batch);
  auto weights = weights_for(batch, arrangement.poisoned);
  bool const in_place = arrangement.in_place && std::ssize(kept) == length;
  DeviceBatch<T> const in(batch, signal, weights, arrangement.in, in_place);
  DeviceBatch<T> const filters(filter_batch, filter, filter_weights, arrangement.in);
  auto const out = in_place ? in : DeviceBatch<T>(batch, expected.extents, arrangement.out);
  if (is_shared) {
    Kokkos::View<T const*, Kokkos::LayoutStride, Memory> const row(
        filters.view().data(), Kokkos::LayoutStride(given.taps, filters.view().stride(3)));
    emmer::convolve(on, in.const_view(), row, out.view(), given.mode);
  } else {
    emmer::convolve(on, in.const_view(), filters.const_view(), out.view(), given.mode);
    for (std::size_t i = 0; i < weights.size(); ++i) weights[i] *= filter_weights[i];
  }

  double const share = 1.0 * std::ssize(kept) / std::max(length, given.taps);
  auto const size = static_cast<double>(l2_norm(signal.values) * l2_norm(filter.values));
  Dft const padded{Kind::fft, {1, 1, 1, Index{1} << emmer::detail::ceil_log2(length + given.taps)}};
  EXPECT_LE(out.greatest_error(expected, weights) / (size * std::sqrt(share)),
            3 * allowed_error(padded));
  filters.expect_unchanged();
  if (!in_place) in.expect_unchanged();
}

}  // namespace test
