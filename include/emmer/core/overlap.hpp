#pragma once

#include <array>
#include <cstdint>
#include <numeric>
#include <string>

#include "emmer/core/concepts.hpp"
#include "emmer/core/errors.hpp"
#include "emmer/core/integer.hpp"
#include "emmer/core/strided.hpp"

namespace emmer::detail {

/// The sums of n[i] * stride[i] over 0 <= n[i] <= steps[i]: the byte offsets that axes can reach.
class ReachableOffsets {
 public:
  struct Axis {
    Index stride;
    Index steps;
  };

  template <AnyView View>
  void add_axes_of(View const& view) {
    for (int axis = 0; axis < rank_of<View>; ++axis) {
      add({stride_of(view, axis) * Index{sizeof(ElementOf<View>)}, extent_of(view, axis) - 1});
    }
  }

  /// Keeps the axes in order of falling stride, with equal strides joined.
  [[gnu::cold]] void add(Axis axis) {
    if (axis.stride == 0 || axis.steps == 0) return;
    int place = 0;
    while (place < count_ && axes_[place].stride > axis.stride) ++place;
    if (place < count_ && axes_[place].stride == axis.stride) {
      axes_[place].steps += axis.steps;
      return;
    }
    for (int i = count_++; i > place; --i) axes_[i] = axes_[i - 1];
    axes_[place] = axis;
  }

  Index greatest(int first_axis = 0) const {
    Index sum = 0;
    for (int i = first_axis; i < count_; ++i) sum += axes_[i].stride * axes_[i].steps;
    return sum;
  }

  /// Whether one lies in [low, high]. The search takes the long strides first; between subviews of
  /// one array, the range and the common divisor leave it a few choices an axis.
  [[gnu::cold]] bool any_within(Index low, Index high, int axis = 0) const {
    if (high < 0 || low > greatest(axis)) return false;
    if (low <= 0) return true;
    Index divisor = axes_[axis].stride;
    for (int i = axis + 1; i < count_; ++i) divisor = std::gcd(divisor, axes_[i].stride);
    if (high / divisor * divisor < low) return false;

    auto const [stride, steps] = axes_[axis];
    Index const first = ceil_div(greater(low - greatest(axis + 1), 0), stride);
    for (Index n = first; n <= lesser(steps, high / stride); ++n) {
      if (any_within(low - n * stride, high - n * stride, axis + 1)) return true;
    }
    return false;
  }

 private:
  std::array<Axis, 16> axes_{};  // Two Views of Kokkos's greatest rank.
  int count_ = 0;
};

/// The bytes from the start of a View's first element to the end of its last.
template <AnyView View>
Index bytes_spanned(View const& view) {
  Index elements = 1;
  for (int axis = 0; axis < rank_of<View>; ++axis)
    elements += stride_of(view, axis) * (extent_of(view, axis) - 1);
  return elements * Index{sizeof(ElementOf<View>)};
}

/// Whether two Views share a byte. Interleaved ones, such as two columns of a matrix, do not.
template <AnyView A, AnyView B>
bool overlap(A const& a, B const& b) {
  if (a.size() == 0 || b.size() == 0) return false;
  auto const distance = static_cast<Index>(reinterpret_cast<std::uintptr_t>(b.data()) -
                                           reinterpret_cast<std::uintptr_t>(a.data()));
  if (distance >= bytes_spanned(a) || distance <= -bytes_spanned(b)) return false;
  // Counting b's elements back from its last turns "a + i == b + j" into a sum of positive terms.
  ReachableOffsets offsets;
  offsets.add_axes_of(b);
  Index const last_of_b = distance + offsets.greatest();
  offsets.add_axes_of(a);
  return offsets.any_within(last_of_b - Index{sizeof(ElementOf<A>)} + 1,
                            last_of_b + Index{sizeof(ElementOf<B>)} - 1);
}

template <AnyView A, AnyView B>
void require_apart(char const* function, char const* a_name, A const& a, char const* b_name,
                   B const& b) {
  if (!overlap(a, b)) return;
  refuse(function, a_name, " (", extents_text(a), " at ", static_cast<void const*>(a.data()),
         ") and ", b_name, " (", extents_text(b), " at ", static_cast<void const*>(b.data()),
         ") overlap");
}

/// Whether two of a View's indices give one element, given that no stride is 0.
template <AnyView View>
[[gnu::cold]] bool overlaps_itself(View const& view) {
  // The first axis on which they differ steps forwards, and the later ones either way.
  for (int first = 0; first < rank_of<View>; ++first) {
    if (extent_of(view, first) == 1) continue;
    ReachableOffsets offsets;
    offsets.add({stride_of(view, first), extent_of(view, first) - 2});
    Index backwards = 0;
    for (int axis = first + 1; axis < rank_of<View>; ++axis) {
      offsets.add({stride_of(view, axis), 2 * (extent_of(view, axis) - 1)});
      backwards += stride_of(view, axis) * (extent_of(view, axis) - 1);
    }
    Index const target = backwards - stride_of(view, first);
    if (offsets.any_within(target, target)) return true;
  }
  return false;
}

/// Whether each axis steps over all that those of shorter strides reach, as in any usual View.
template <AnyView View>
bool has_nested_strides(View const& view) {
  for (int axis = 0; axis < rank_of<View>; ++axis) {
    Index reach = 0;
    for (int inner = 0; inner < rank_of<View>; ++inner) {
      if (inner != axis && stride_of(view, inner) <= stride_of(view, axis))
        reach += stride_of(view, inner) * (extent_of(view, inner) - 1);
    }
    if (extent_of(view, axis) > 1 && reach >= stride_of(view, axis)) return false;
  }
  return true;
}

/// For a View that is written. One that is only read may repeat an element.
template <AnyView View>
void require_distinct_elements(char const* function, char const* name, View const& view) {
  if (view.size() == 0 || has_nested_strides(view)) return;
  std::string strides;
  for (int axis = 0; axis < rank_of<View>; ++axis) {
    require(extent_of(view, axis) == 1 || stride_of(view, axis) != 0, function, "axis ", axis,
            " of ", name, " has a stride of 0, so its ", extent_of(view, axis),
            " elements overlap");
    strides += plain_text(axis == 0 ? "" : ", ", stride_of(view, axis));
  }
  require(!overlaps_itself(view), function, "the ", extents_text(view), " elements of ", name,
          " overlap each other, with strides of ", strides);
}

}  // namespace emmer::detail
