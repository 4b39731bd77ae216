#pragma once

#include <array>
#include <initializer_list>
#include <span>

#include "emmer/core/errors.hpp"

namespace emmer {

/// Which direction is divided by the length, as in NumPy. `ortho` divides both by its square root.
enum class Norm { backward, ortho, forward };

/// The axes to transform. Negative ones count from the end.
class Axes {
 public:
  static constexpr int capacity = 4;

  constexpr Axes() = default;

  constexpr Axes(std::initializer_list<int> axes) : Axes(std::span(axes.begin(), axes.end())) {
    is_default_ = size_ == 0;
  }

  /// For a list that is made at run time. A call refuses an empty one.
  constexpr explicit Axes(std::span<int const> axes) : is_default_(false) {
    if (axes.size() > capacity) {
      detail::refuse("Axes", axes.size(), " axes were given, but ", capacity, " is the most");
    }
    for (int const axis : axes) axes_[size_++] = axis;
  }

  constexpr int size() const { return size_; }
  constexpr int const* begin() const { return axes_.data(); }
  constexpr int const* end() const { return axes_.data() + size_; }

 private:
  friend constexpr bool is_default(Axes const& axes) { return axes.is_default_; }

  std::array<int, capacity> axes_{};
  int size_ = 0;
  bool is_default_ = true;
};

struct FftOptions {
  Axes axes = {};  ///< Left out, it means the last axis.
  Norm norm = Norm::backward;
};

/// Which outputs convolve gives, for a signal of length n and a filter of length m. All but the
/// first are SciPy's.
enum class Convolution {
  circular,  ///< n, with the signal taken as periodic.
  full,      ///< n + m - 1.
  same,      ///< The n in the middle of `full`.
  valid      ///< The |n - m| + 1 that involve no padding.
};

}  // namespace emmer
