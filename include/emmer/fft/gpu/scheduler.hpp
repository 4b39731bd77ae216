#pragma once

#include "emmer/core/context.hpp"
#include "emmer/fft/table_cache.hpp"
#include "emmer/primitives/launch_list.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier::gpu {

/// What turns a choice of kernel into launches: the Context has their tables, and the list takes
/// them.
template <class Space>
struct Scheduler {
  Context<Space>& context;
  LaunchList<Space>& launches;

  template <class T>
  T const& tables(Index length) const {
    return cached<T>(context, length);
  }
};

}  // namespace emmer::detail::inline EMMER_ISA::fourier::gpu
