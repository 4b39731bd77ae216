#pragma once

// A View that the kernels write: it is marked as unwritten before a run, and compared afterwards.

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstring>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "emmer/core/errors.hpp"
#include "emmer/core/strided.hpp"
#include "emmer/core/workspace.hpp"
#include "emmer/primitives/launch.hpp"
#include "emmer/tune/tolerance.hpp"

namespace emmer::detail::tuning {

/// The elements of any View, numbered in row-major order.
template <class T>
struct Elements {
  static constexpr int max_rank = 8;

  T* data;
  int rank;
  Index extents[max_rank];
  Index strides[max_rank];

  KOKKOS_FUNCTION T& operator[](Index number) const {
    Index offset = 0;
    for (int axis = rank - 1; axis >= 0; number /= extents[axis--])
      offset += number % extents[axis] * strides[axis];
    return data[offset];
  }

  /// "(3, 4)"
  std::string indices_text(Index number) const {
    std::string text;
    for (int axis = rank - 1; axis >= 0; number /= extents[axis--])
      text.insert(0, (axis > 0 ? ", " : "") + std::to_string(number % extents[axis]));
    return '(' + text + ')';
  }
};

template <class T>
struct Gather {
  Elements<T> from;
  T* to;
  KOKKOS_FUNCTION void operator()(Index i) const { to[i] = from[i]; }
};

template <class T>
struct Scatter {
  Strided<T> from;
  Elements<T> to;
  KOKKOS_FUNCTION void operator()(Index i) const { to[i] = from[i]; }
};

/// What an output is filled with. The reference runs on both, which shows what it reads and writes.
enum class Filling { unwritten, other };

class Output {
 public:
  virtual ~Output() = default;

  /// Notes what the View holds. `restore` puts that back.
  virtual void save() = 0;
  virtual void restore() = 0;

  virtual void fill(Filling filling) = 0;

  /// After the reference has run on Filling::unwritten.
  virtual void expect_contents() = 0;

  /// After it has run on Filling::other. Throws if its result depends on the filling, or is empty.
  virtual void confirm_contents() = 0;

  /// Empty if the View is right.
  virtual std::string mismatch() = 0;

  /// Writes the reference's result, and the saved elements where it wrote none.
  virtual void finish() = 0;
};

template <class Space, class T>
class TypedOutput final : public Output {
 public:
  template <class View>
  TypedOutput(Space const& space, View const& view, std::string name,
              std::optional<tune::Tolerance> tolerance)
      : space_(space),
        owner_(std::make_shared<View>(view)),
        name_(std::move(name)),
        size_(static_cast<Index>(view.size())),
        elements_{reinterpret_cast<T*>(view.data()), rank_of<View>, {}, {}},
        given_tolerance_(tolerance) {
    if constexpr (rank_of<View> > 0) {
      for (int axis = 0; axis < rank_of<View>; ++axis) {
        elements_.extents[axis] = extent_of(view, axis);
        elements_.strides[axis] = stride_of(view, axis);
      }
    }
  }

  void save() override { saved_ = read(); }
  void restore() override { write(saved_, 1); }
  void fill(Filling filling) override { write({filler(filling)}, 0); }

  void expect_contents() override {
    expected_ = read();
    tolerance_ = given_tolerance_ ? *given_tolerance_ : default_tolerance(expected_);
  }

  void confirm_contents() override {
    std::vector<T> const second = read();
    is_written_.assign(size_, false);
    for (Index i = 0; i < size_; ++i) {
      is_written_[i] =
          !is_unwritten(expected_[i]) || !has_same_bits(second[i], filler(Filling::other));
      if (is_written_[i] && !is_close(second[i], expected_[i], tolerance_))
        refuse_reference(name_, elements_.indices_text(i),
                         " differs between two runs of the reference");
    }
    if (size_ > 0 && std::find(is_written_.begin(), is_written_.end(), true) == is_written_.end())
      refuse_reference("the reference gives no element of ", name_, " a value");
  }

  void finish() override {
    for (Index i = 0; i < size_; ++i) {
      if (is_written_[i]) saved_[i] = expected_[i];
    }
    restore();
  }

  std::string mismatch() override {
    std::vector<T> const actual = read();
    for (Index i = 0; i < size_; ++i) {
      if (is_close(actual[i], expected_[i], tolerance_)) continue;
      return name_ + elements_.indices_text(i) + " is " + element_text(actual[i]) +
             ", but should be " + element_text(expected_[i]);
    }
    return {};
  }

 private:
  using Memory = typename Space::memory_space;
  static constexpr char const* label = "emmer::tune::output";

  /// Unwritten is a NaN, or an integer that is seldom meant. The other is an ordinary number.
  static T filler(Filling filling) {
    int const unwritten_byte = std::integral<T> ? 0xA5 : 0xFF;
    T element;
    std::memset(&element, filling == Filling::unwritten ? unwritten_byte : 0x3F, sizeof(T));
    return element;
  }

  static bool is_unwritten(T const& element) {
    return has_same_bits(element, filler(Filling::unwritten));
  }

  template <class... Parts>
  [[noreturn]] static void refuse_reference(Parts const&... cause) {
    refuse("tune::Tuner::run", cause..., "; a kernel that reads its output needs a reset hook");
  }

  static std::string element_text(T const& element) {
    if (!is_unwritten(element)) return number_text(element);
    return std::integral<T> ? "unwritten" : "NaN or unwritten";
  }

  T* packed() { return packed_.template reserve<T>(space_, label, size_ + 1); }

  std::vector<T> read() {
    std::vector<T> host(size_);
    launch_elements(space_, label, size_, Gather<T>{elements_, packed()});
    enqueue_copy<Kokkos::HostSpace, Memory>(space_, host.data(), packed(), size_);
    space_.fence(label);
    return host;
  }

  void write(std::vector<T> const& host, Index stride) {
    enqueue_copy<Memory, Kokkos::HostSpace>(space_, packed(), host.data(), std::ssize(host));
    launch_elements(space_, label, size_, Scatter<T>{{packed(), stride}, elements_});
    space_.fence(label);
  }

  Space space_;
  std::shared_ptr<void> owner_;
  std::string name_;
  Index size_;
  Elements<T> elements_;
  std::optional<tune::Tolerance> given_tolerance_;
  tune::Tolerance tolerance_;
  Buffer<Memory> packed_;
  std::vector<T> saved_;
  std::vector<T> expected_;
  std::vector<bool> is_written_;
};

/// How an output's elements are held. A bool is a byte, so that it too can be unwritten.
template <class T>
using OutputElement = std::conditional_t<std::same_as<T, bool>, unsigned char, ScalarOf<T>>;

}  // namespace emmer::detail::tuning
