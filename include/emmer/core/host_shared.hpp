#pragma once

#include <Kokkos_Core.hpp>
#include <memory>
#include <new>
#include <utility>

namespace emmer::detail {

/// A std::shared_ptr that a kernel's closure may carry. Device code can copy and destroy it, and
/// such copies own nothing.
template <class T>
class HostShared {
  using Pointer = std::shared_ptr<T>;

 public:
  explicit HostShared(Pointer owner) { new (bytes_) Pointer(std::move(owner)); }

  KOKKOS_FUNCTION HostShared([[maybe_unused]] HostShared const& other) noexcept {
    KOKKOS_IF_ON_HOST((new (bytes_) Pointer(other.pointer());))
  }

  // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): the pointer's own assignment handles that.
  KOKKOS_FUNCTION HostShared& operator=([[maybe_unused]] HostShared const& other) noexcept {
    KOKKOS_IF_ON_HOST((pointer() = other.pointer();))
    return *this;
  }

  KOKKOS_FUNCTION ~HostShared() { KOKKOS_IF_ON_HOST((pointer().~Pointer();)) }

  T& operator*() const { return *pointer(); }
  T* operator->() const { return pointer().get(); }

 private:
  Pointer& pointer() const { return *std::launder(reinterpret_cast<Pointer*>(bytes_)); }

  /// Device code must not construct the pointer, and SYCL refuses one even in a union.
  alignas(Pointer) mutable unsigned char bytes_[sizeof(Pointer)];
};

}  // namespace emmer::detail
