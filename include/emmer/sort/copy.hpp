#pragma once

#include <Kokkos_Core.hpp>

#include "emmer/arch/launch.hpp"
#include "emmer/core/workspace.hpp"
#include "emmer/sort/arrays.hpp"

namespace emmer::detail::sorting {

template <class T>
struct CopyElement {
  Strided<T> to;
  Strided<T const> from;
  KOKKOS_FUNCTION void operator()(Index i) const { to[i] = from[i]; }
};

/// Enqueues a copy within the memory of `space`.
template <class Space, class T>
void launch_copy(Space const& space, char const* label, Strided<T> to, Strided<T> from,
                 Index count) {
  if constexpr (arch::is_gpu<Space>) {
    arch::launch_range(space, label, count, CopyElement<T>{to, {from.data, from.stride}});
  } else {
    arch::launch_shares(space, label, count, [=](Range share, Index /*thread*/) {
      copy_elements(to.from(share.begin), from.from(share.begin), share.end - share.begin);
    });
  }
}

template <class Memory>
struct KeyCopy : Buffer<Memory> {};

/// Room for a second copy of the keys, which a sort's own use of the workspace leaves alone.
template <class Key, class Space>
Key* key_copy(Context<Space>& context, Index count) {
  return resource<KeyCopy<typename Space::memory_space>>(context).template reserve<Key>(
      context.space(), "emmer::sort::key_copy", count);
}

}  // namespace emmer::detail::sorting
