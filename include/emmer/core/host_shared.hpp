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
  explicit HostShared(Pointer pointer) : pointer_(std::move(pointer)) {}

  KOKKOS_FUNCTION HostShared([[maybe_unused]] HostShared const& other) noexcept {
    KOKKOS_IF_ON_HOST((new (&pointer_) Pointer(other.pointer_);))
  }

  // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): the pointer's own assignment handles that.
  KOKKOS_FUNCTION HostShared& operator=([[maybe_unused]] HostShared const& other) noexcept {
    KOKKOS_IF_ON_HOST((pointer_ = other.pointer_;))
    return *this;
  }

  KOKKOS_FUNCTION ~HostShared() { KOKKOS_IF_ON_HOST((pointer_.~Pointer();)) }

  T& operator*() const { return *pointer_; }
  T* operator->() const { return pointer_.get(); }

 private:
  union {
    Pointer pointer_;  // In a union, so that device code need not construct it.
  };
};

}  // namespace emmer::detail
