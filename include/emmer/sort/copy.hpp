#pragma once

#include <Kokkos_Core.hpp>

#include "emmer/primitives/copy.hpp"
#include "emmer/primitives/launch.hpp"
#include "emmer/sort/arrays.hpp"

namespace emmer::detail::inline EMMER_ISA::sorting {

/// Enqueues a copy within the memory of `space`.
template <class Space, class T>
void launch_copy(Space const& space, char const* label, Strided<T> to, Strided<T> from,
                 Index count) {
  if constexpr (backend::is_gpu<Space>) {
    launch_element_copy(space, label, to, {from.data, from.stride}, count);
  } else {
    Index const threads = threads_for(space, 4 * count * Index{sizeof(T)});
    launch_shares(space, label, threads, count, [=](Range share, Index /*thread*/) {
      copy_elements(to.from(share.begin), from.from(share.begin), share.end - share.begin);
    });
  }
}

template <class Space, class Key, class Value>
void launch_copy(Space const& space, char const* label, Pairs<Key, Value> const& to,
                 Pairs<Key, Value> const& from, Index count) {
  launch_copy(space, label, to.keys, from.keys, count);
  if constexpr (has_values<Value>) launch_copy(space, label, to.values, from.values, count);
}

}  // namespace emmer::detail::inline EMMER_ISA::sorting
