#pragma once

// Checks of the sorts of many sequences, and of those that take chunks.

#include "support/sort_checks.hpp"

namespace test {

/// Offsets for segments of these lengths, after three keys that are in none.
inline std::vector<Index> bounds_of(std::vector<Index> const& lengths) {
  std::vector<Index> bounds{3};
  for (Index const length : lengths) bounds.push_back(bounds.back() + length);
  return bounds;
}

/// With a `Value`, it checks the stable by-key form. Five keys follow the last segment.
template <class Key, class Value = void, class Offset = int, class On, class Order>
void check_segments(On& on, std::vector<Index> const& lengths, Order const& order,
                    Pattern pattern = Pattern::random, Placement placement = {}) {
  auto const bounds = bounds_of(lengths);
  SortCase const reference(keys_in<Key>(pattern, bounds.back() + 5), order, bounds);
  Guarded<Key> const keys(reference.keys, placement, Key(1));
  Guarded<Offset> const offsets({bounds.begin(), bounds.end()}, placement, 0);
  if constexpr (std::is_void_v<Value>) {
    emmer::segmented_sort(on, keys.view(), offsets.view(), order);
    reference.expect_sorted(keys.elements());
  } else {
    Guarded<Value> const values(reference.template values<Value>(), {.stride = placement.start + 1},
                                Value(1));
    emmer::segmented_sort_by_key(on, keys.view(), values.view(), offsets.view(), order);
    reference.expect_stable(keys.elements());
    reference.expect_values(values.elements());
  }
}

/// A matrix on the device, in either layout, among guard elements. Its elements come and go by
/// rows.
template <class T>
class GuardedMatrix {
 public:
  GuardedMatrix(std::vector<T> const& elements, Index rows, Index cols, bool left)
      : rows_(rows),
        cols_(cols),
        left_(left),
        storage_(left ? transposed(elements, rows, cols) : elements, {.start = 1}, T(1)) {}

  auto view() const {
    return Kokkos::View<T**, Kokkos::LayoutStride, Memory>(
        storage_.view().data(),
        Kokkos::LayoutStride(rows_, left_ ? 1 : cols_, cols_, left_ ? rows_ : 1));
  }

  std::vector<T> elements() const {
    return left_ ? transposed(storage_.elements(), cols_, rows_) : storage_.elements();
  }

 private:
  static std::vector<T> transposed(std::vector<T> const& from, Index rows, Index cols) {
    std::vector<T> to = from;
    for (Index i = 0; i < rows * cols; ++i) to[i % cols * rows + i / cols] = from[i];
    return to;
  }

  Index rows_;
  Index cols_;
  bool left_;
  Guarded<T> storage_;
};

/// Values, if any, have the other layout.
template <class Key, class Value = void, class On, class Order>
void check_rows(On& on, Index rows, Index cols, bool left, Order const& order) {
  SCOPED_TRACE(std::to_string(rows) + " x " + std::to_string(cols) + (left ? ", left" : ", right"));
  SortCase const reference(random_keys<Key>(rows * cols), order, even_bounds(rows * cols, cols));
  GuardedMatrix<Key> const keys(reference.keys, rows, cols, left);
  if constexpr (std::is_void_v<Value>) {
    emmer::sort_rows(on, keys.view(), order);
    reference.expect_sorted(keys.elements());
  } else {
    GuardedMatrix<Value> const values(reference.template values<Value>(), rows, cols, !left);
    emmer::sort_rows_by_key(on, keys.view(), values.view(), order);
    reference.expect_stable(keys.elements());
    reference.expect_values(values.elements());
  }
}

enum class HostMemory { ordinary, page_locked, strided };
inline constexpr std::array host_memories{HostMemory::ordinary, HostMemory::page_locked,
                                          HostMemory::strided};

/// A vector on the host. Zeros lie between the elements of a strided one, and must stay.
template <class T>
class HostArray {
 public:
  HostArray(std::vector<T> const& elements, HostMemory memory)
      : stride_(memory == HostMemory::strided ? 2 : 1),
        ordinary_(elements.size() * stride_),
        page_locked_(emmer::pinned<T>("array", elements.size())),
        view(memory == HostMemory::page_locked ? page_locked_.data() : ordinary_.data(),
             Kokkos::LayoutStride(elements.size(), stride_)) {
    for (std::size_t i = 0; i < elements.size(); ++i) view(i) = elements[i];
  }

  std::vector<T> elements() const {
    std::vector<T> found(view.extent(0));
    for (std::size_t i = 0; i < found.size(); ++i) found[i] = view(i);
    for (std::size_t i = 1; stride_ == 2 && i < ordinary_.size(); i += 2)
      EXPECT_EQ(ordinary_[i], T{});
    return found;
  }

 private:
  std::size_t stride_;
  std::vector<T> ordinary_;
  decltype(emmer::pinned<T>("", 0)) page_locked_;

 public:
  Kokkos::View<T*, Kokkos::LayoutStride, Kokkos::HostSpace> view;
};

template <class On, class Key, class Order>
void check_sort_chunks(On& on, std::vector<Key> const& input, Index chunk_length, HostMemory memory,
                       Order const& order) {
  SCOPED_TRACE(std::to_string(input.size()) + " in chunks of " + std::to_string(chunk_length));
  HostArray const keys(input, memory);
  emmer::sort_chunks(on, keys.view, chunk_length, order);
  SortCase(input, order, even_bounds(std::ssize(input), chunk_length))
      .expect_sorted(keys.elements());
}

template <class Value = void, class On, class Key, class Order>
void check_chunked_sort(On& on, std::vector<Key> const& input, Index chunk_length,
                        HostMemory memory, Order const& order) {
  SCOPED_TRACE(std::to_string(input.size()) + " in chunks of " + std::to_string(chunk_length));
  SortCase const reference(input, order);
  HostArray const keys(input, memory);
  if constexpr (std::is_void_v<Value>) {
    emmer::chunked_sort(on, keys.view, chunk_length, order);
  } else {
    HostArray const values(reference.template values<Value>(), memory);
    emmer::chunked_sort_by_key(on, keys.view, values.view, chunk_length, order);
    reference.expect_values(values.elements());
  }
  reference.expect_stable(keys.elements());
}

}  // namespace test
