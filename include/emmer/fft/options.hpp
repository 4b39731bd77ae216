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
  static constexpr int capacity = 8;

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
  /// Lets the spectrum be shorter than the signal on the transformed axes. It then holds the lowest
  /// frequencies: a forward transform drops the others, and an inverse takes them as 0.
  bool truncate = false;
};

/// For cosine and sine transforms.
struct DctOptions {
  int type = 2;    ///< From 1 to 4.
  Axes axes = {};  ///< Left out, it means the last axis.
  Norm norm = Norm::backward;
};

/// The functions in which an axis is expanded.
enum class Basis { fourier, dct1, dct2, dct3, dct4, dst1, dst2, dst3, dst4 };

/// A Basis for each of a call's axes, in their order.
class Bases {
 public:
  constexpr Bases() = default;

  constexpr Bases(std::initializer_list<Basis> bases)
      : Bases(std::span(bases.begin(), bases.end())) {}

  /// For a list that is made at run time.
  constexpr explicit Bases(std::span<Basis const> bases) {
    if (bases.size() > Axes::capacity) {
      detail::refuse("Bases", bases.size(), " bases were given, but ", Axes::capacity,
                     " is the most");
    }
    for (Basis const basis : bases) bases_[size_++] = basis;
  }

  constexpr int size() const { return size_; }
  constexpr Basis const* begin() const { return bases_.data(); }
  constexpr Basis const* end() const { return bases_.data() + size_; }

 private:
  std::array<Basis, Axes::capacity> bases_{};
  int size_ = 0;
};

struct SpectralOptions {
  Axes axes = {};    ///< Left out, it means the last axis.
  Bases bases = {};  ///< Left out, all are Basis::fourier.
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
