#pragma once

#include <gtest/gtest.h>

#include <Kokkos_Core.hpp>
#include <complex>
#include <cstdint>
#include <cstring>
#include <emmer/core/complex.hpp>
#include <random>
#include <string>
#include <vector>

namespace test {

using Space = EMMER_SPACE;
using Memory = Space::memory_space;
using Index = std::int64_t;
using Exact = std::complex<long double>;

template <class T>
using Array = Kokkos::View<T*, Memory>;

template <class T>
Array<T> to_device(std::vector<T> const& host) {
  Array<T> array(Kokkos::view_alloc(Kokkos::WithoutInitializing, "array"), host.size());
  Kokkos::deep_copy(array, Kokkos::View<T const*, Kokkos::HostSpace>(host.data(), host.size()));
  return array;
}

/// A contiguous rank-1 View's elements.
template <class View>
auto to_host(View const& view) {
  using T = typename View::non_const_value_type;
  Kokkos::View<T*, Kokkos::HostSpace> const host(
      Kokkos::view_alloc(Kokkos::WithoutInitializing, "host"), view.size());
  Kokkos::deep_copy(host,
                    Kokkos::View<T const*, typename View::memory_space>(view.data(), view.size()));
  return std::vector<T>(host.data(), host.data() + host.size());
}

template <class T>
bool same_bits(T const& a, T const& b) {
  // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): NaNs and zeros must keep their bits.
  return std::memcmp(&a, &b, sizeof(T)) == 0;
}

template <class T>
bool same_bits(std::vector<T> const& a, std::vector<T> const& b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(),
                    [](T const& x, T const& y) { return same_bits(x, y); });
}

/// Where a vector lies in a larger array.
struct Placement {
  Index start = 0;
  Index stride = 1;
};

/// A vector on the device, among guard elements that nothing may change.
template <class T>
class Guarded {
 public:
  Guarded(std::vector<T> const& elements, Placement placement, T const& guard)
      : placement_(placement),
        length_(std::ssize(elements)),
        before_(placement.start + length_ * placement.stride + 70, guard) {
    for (Index i = 0; i < length_; ++i) before_[place(i)] = elements[i];
    storage_ = to_device(before_);
  }

  auto view() const {
    return Kokkos::View<T*, Kokkos::LayoutStride, Memory>(
        storage_.data() + placement_.start, Kokkos::LayoutStride(length_, placement_.stride));
  }

  /// Also checks the guards.
  std::vector<T> elements() const {
    std::vector<T> all = to_host(storage_);
    std::vector<T> found;
    found.reserve(length_);
    for (Index i = 0; i < length_; ++i)
      found.push_back(std::exchange(all[place(i)], before_[place(i)]));
    EXPECT_TRUE(same_bits(all, before_)) << "an element outside the View was written";
    return found;
  }

 private:
  Index place(Index i) const { return placement_.start + i * placement_.stride; }

  Placement placement_;
  Index length_;
  std::vector<T> before_;
  Array<T> storage_;
};

/// Real or complex numbers with parts in [-1, 1).
template <class T>
std::vector<T> random_numbers(Index count, std::uint64_t seed) {
  using Real = emmer::detail::RealOf<T>;
  std::mt19937_64 engine(seed);
  std::uniform_real_distribution<Real> part(-1, 1);
  std::vector<T> numbers(count);
  for (T& number : numbers) {
    if constexpr (emmer::detail::is_complex<T>) {
      number = T{part(engine), part(engine)};
    } else {
      number = part(engine);
    }
  }
  return numbers;
}

template <class T>
Exact exact(T const& number) {
  if constexpr (emmer::detail::is_complex<T>) {
    return {number.real(), number.imag()};
  } else {
    return number;
  }
}

template <class T>
T not_a_number() {
  return T(std::numeric_limits<emmer::detail::RealOf<T>>::quiet_NaN());
}

/// The message of the `Error` that `call` throws.
template <class Error = std::invalid_argument, class Call>
std::string message_of(Call const& call) {
  try {
    call();
  } catch (Error const& error) {
    return error.what();
  }
  return "nothing was thrown";
}

inline testing::AssertionResult contains(std::string const& text, std::string const& part) {
  if (text.find(part) != std::string::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << '"' << text << "\" lacks \"" << part << '"';
}

}  // namespace test
