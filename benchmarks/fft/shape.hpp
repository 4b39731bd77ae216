#pragma once

#include <cstdint>
#include <functional>
#include <numeric>
#include <string>
#include <vector>

namespace bench {

using Index = std::int64_t;

enum class Kind { fft, ifft, rfft, irfft };

/// A batch of row-major transforms of one to three dimensions, unscaled and out of place.
struct Shape {
  Kind kind;
  Index batch;
  std::vector<Index> lengths;  ///< Of the real side, if there is one.
  bool interleaved = false;    ///< The batch's index runs fastest, as in LayoutLeft.

  /// The input or the output, in its own elements.
  struct Side {
    bool is_real;
    std::vector<Index> extents;
    std::vector<Index> strides;
    Index distance;  ///< From one transform to the next.
    Index points;    ///< Of one transform.

    Index parts() const { return is_real ? 1 : 2; }
  };

  bool operator==(Shape const&) const = default;

  int rank() const { return static_cast<int>(lengths.size()); }
  bool is_inverse() const { return kind == Kind::ifft || kind == Kind::irfft; }
  bool is_real() const { return kind == Kind::rfft || kind == Kind::irfft; }
  Index points() const {
    return std::reduce(lengths.begin(), lengths.end(), Index{1}, std::multiplies{});
  }

  Side in() const { return side(kind == Kind::rfft); }
  Side out() const { return side(kind == Kind::irfft); }
  Index reals_of(Side const& side) const { return batch * side.points * side.parts(); }

 private:
  Side side(bool holds_reals) const {
    Side found{holds_reals, lengths, lengths, 1, 1};
    if (is_real() && !holds_reals) found.extents.back() = lengths.back() / 2 + 1;
    for (int axis = rank() - 1; axis >= 0; --axis) {
      found.strides[axis] = found.points * (interleaved ? batch : 1);
      found.points *= found.extents[axis];
    }
    if (!interleaved) found.distance = found.points;
    return found;
  }
};

/// A library's transform of given arrays, ready to run.
struct Plan {
  std::function<void()> run;
  std::string remark = {};  // NOLINT(readability-redundant-member-init): lets callers omit it.
};

/// Planning may overwrite both arrays.
template <class Real>
using Planner = std::function<Plan(Shape const& shape, Real* in, Real* out)>;

}  // namespace bench
