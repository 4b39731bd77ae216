#pragma once

// Batches on the device in any layout. Each member is one signal times a weight of its own, so
// that a large batch needs only one reference.

#include <cmath>
#include <limits>
#include <vector>

#include "support/arrays.hpp"
#include "support/fft_reference.hpp"

namespace test {

enum class Layout : std::uint8_t {
  right,
  left,
  padded_right,
  padded_left,
  strided,
  unaligned  ///< As `right`, but it starts one real number into its allocation.
};

inline constexpr std::array<Layout, 6> every_layout{Layout::right,        Layout::left,
                                                    Layout::padded_right, Layout::padded_left,
                                                    Layout::strided,      Layout::unaligned};

/// How a call's arguments lie in memory.
struct Arrangement {
  Layout in = Layout::right;
  Layout out = in;
  bool in_place = false;  ///< Where the output has the input's type and extents.
  Index poisoned = -1;    ///< A member of the batch that is NaN.
};

inline std::ostream& operator<<(std::ostream& text, Arrangement const& arrangement) {
  constexpr std::array<char const*, 6> names{"right",       "left",    "padded_right",
                                             "padded_left", "strided", "unaligned"};
  return text << names[static_cast<int>(arrangement.in)] << " to "
              << names[static_cast<int>(arrangement.out)]
              << (arrangement.in_place ? ", in place" : "");
}

/// With axes of extent 1 in front.
inline Extents in_rank_4(std::vector<Index> const& given) {
  Extents extents{1, 1, 1, 1};
  std::copy(given.begin(), given.end(), extents.end() - std::ssize(given));
  return extents;
}

/// Signed powers of two, which change no rounding. Near members of a batch have different ones.
inline std::vector<double> weights_for(Extents const& batch, Index poisoned = -1) {
  std::vector<double> weights(batch[0] * batch[1] * batch[2] * batch[3]);
  for (Index i = 0; i < std::ssize(weights); ++i) {
    weights[i] = std::ldexp(i % 2 == 0 ? 1 : -1, static_cast<int>(i % 11));
    if (i == poisoned) weights[i] = not_a_number<double>();
  }
  return weights;
}

/// More than one team or vector, with the last one not full.
inline Index ragged_batch(Index length) {
  return 4200 / length / 2 * 2 + 5;
}

/// A rank-4 array of `T`, real or std::complex, among guard elements. On each axis either `batch`
/// or `member` has extent 1.
template <class T>
class DeviceBatch {
  using Real = emmer::detail::RealOf<T>;
  static constexpr Index parts = emmer::detail::is_complex<T> ? 2 : 1;

 public:
  using View = Kokkos::View<T****, Kokkos::LayoutStride, Memory>;

  /// An output.
  DeviceBatch(Extents const& batch, Extents const& member, Layout layout) {
    before_.assign(lay_out(batch, member, layout), 7777);
    storage_ = to_device(before_);
  }

  /// An input. Guards of NaN show a stray read, but can hide a stray write.
  DeviceBatch(Extents const& batch, Signal const& signal, std::vector<double> const& weights,
              Layout layout, bool is_also_output = false) {
    before_.assign(lay_out(batch, signal.extents, layout),
                   is_also_output ? 7777 : not_a_number<Real>());
    for (std::size_t i = 0; i < elements_.size(); ++i) {
      std::complex<Real> const value(signal.values[i]);
      for (std::size_t member = 0; member < members_.size(); ++member) {
        Real* const place = &before_[members_[member] + elements_[i]];
        place[0] = value.real() * static_cast<Real>(weights[member]);
        if constexpr (parts == 2) place[1] = value.imag() * static_cast<Real>(weights[member]);
      }
    }
    storage_ = to_device(before_);
  }

  View view() const { return View(reinterpret_cast<T*>(storage_.data() + start_), layout_); }
  typename View::const_type const_view() const { return view(); }

  void expect_unchanged() const {
    EXPECT_TRUE(same_bits(to_host(storage_), before_)) << "an input was changed";
  }

  /// The greatest L2 distance, in epsilons, of a member over its weight from `expected`. Also
  /// checks the guards, and that a weight of NaN has given a NaN.
  double greatest_error(Signal const& expected, std::vector<double> const& weights) const {
    std::vector<Real> found = to_host(storage_);
    long double greatest = 0;
    for (std::size_t member = 0; member < members_.size(); ++member) {
      double const unweight = std::isnan(weights[member]) ? 1 : 1 / weights[member];
      auto const* const wanted = reinterpret_cast<long double const*>(expected.values.data());
      long double sum = 0;
      for (std::size_t i = 0; i < elements_.size(); ++i) {
        for (Index part = 0; part < parts; ++part) {
          Index const place = members_[member] + elements_[i] + part;
          long double const error = found[place] * unweight - wanted[2 * i + part];
          sum += error * error;
          found[place] = before_[place];
        }
      }
      EXPECT_EQ(std::isnan(sum), std::isnan(weights[member])) << "in member " << member;
      greatest = std::fmax(greatest, sum);
    }
    EXPECT_TRUE(same_bits(found, before_)) << "an element outside the output was written";
    return static_cast<double>(std::sqrt(greatest) / std::numeric_limits<Real>::epsilon());
  }

 private:
  /// Returns the reals that it needs.
  Index lay_out(Extents const& batch, Extents const& member, Layout layout) {
    bool const is_left = layout == Layout::left || layout == Layout::padded_left;
    bool const has_gaps =
        layout != Layout::right && layout != Layout::left && layout != Layout::unaligned;
    start_ = layout == Layout::unaligned ? 1 : 0;
    if (has_gaps) start_ = 3 * parts;
    Index stride = layout == Layout::strided ? 2 : 1;
    for (int i = 0; i < 4; ++i) {
      int const axis = is_left ? i : 3 - i;
      Index const extent = batch[axis] * member[axis];
      layout_.dimension[axis] = extent;
      layout_.stride[axis] = stride;
      stride = stride * extent + (has_gaps && extent > 1 ? 3 : 0);
    }
    members_ = offsets_of(batch, start_);
    elements_ = offsets_of(member, 0);
    return start_ + (stride + 40) * parts;
  }

  /// In reals, in row-major order.
  std::vector<Index> offsets_of(Extents const& extents, Index first) const {
    std::vector<Index> offsets{first};
    for (int axis = 0; axis < 4; ++axis) {
      Index const step = static_cast<Index>(layout_.stride[axis]) * parts;
      for (Index const outer : std::exchange(offsets, {})) {
        for (Index n = 0; n < extents[axis]; ++n) offsets.push_back(outer + n * step);
      }
    }
    return offsets;
  }

  Index start_ = 0;
  Kokkos::LayoutStride layout_;
  std::vector<Index> members_;
  std::vector<Index> elements_;
  std::vector<Real> before_;
  Array<Real> storage_;
};

}  // namespace test
