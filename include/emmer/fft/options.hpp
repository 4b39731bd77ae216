#pragma once

#include <array>
#include <initializer_list>

#include "emmer/core/errors.hpp"

namespace emmer {

/// Which direction is divided by the length, as in NumPy. `ortho` divides both by its square root.
enum class Norm { backward, ortho, forward };

/// The axes to transform. Negative ones count from the end.
class Axes {
 public:
  static constexpr int capacity = 4;

  constexpr Axes() = default;

  constexpr Axes(std::initializer_list<int> axes) {
    if (axes.size() > capacity) {
      detail::refuse("Axes", axes.size(), " axes were given, but ", capacity, " is the most");
    }
    for (int const axis : axes) axes_[size_++] = axis;
  }

  constexpr int size() const { return size_; }
  constexpr int const* begin() const { return axes_.data(); }
  constexpr int const* end() const { return axes_.data() + size_; }

 private:
  std::array<int, capacity> axes_{};
  int size_ = 0;
};

struct FftOptions {
  Axes axes = {};  ///< Left empty, it means the last axis.
  Norm norm = Norm::backward;
};

}  // namespace emmer
