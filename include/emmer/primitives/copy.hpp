#pragma once

#include <Kokkos_Core.hpp>

#include "emmer/core/strided.hpp"
#include "emmer/primitives/launch.hpp"

namespace emmer::detail::inline EMMER_ISA {

template <class T>
struct CopyElement {
  Strided<T> to;
  Strided<T const> from;
  KOKKOS_FUNCTION void operator()(Index i) const { to[i] = from[i]; }
};

template <class T>
struct WriteOwnIndex {
  T* data;
  KOKKOS_FUNCTION void operator()(Index i) const { data[i] = static_cast<T>(i); }
};

/// Enqueues a copy within the memory of `space`, with a task for each element.
template <class Space, class T>
void launch_element_copy(Space const& space, char const* label, Strided<T> to,
                         Strided<T const> from, Index count) {
  launch_elements(space, label, count, CopyElement<T>{to, from});
}

}  // namespace emmer::detail::inline EMMER_ISA
