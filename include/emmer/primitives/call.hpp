#pragma once

// What every public function on the host does around its work.

#include <mutex>

#include "emmer/backend/kokkos_quirks.hpp"
#include "emmer/backend/space.hpp"
#include "emmer/core/context.hpp"
#include "emmer/core/errors.hpp"
#include "emmer/core/region.hpp"

namespace emmer::detail::inline EMMER_ISA {

template <class Space>
void require_outside_kernels(char const* function, Space const& space) {
  if (!backend::is_inside_own_launch(space)) return;
  stop(function,
       "it was called inside a Kokkos kernel; call it outside, or use a function of emmer::team");
}

template <class Space>
class Call {
 public:
  template <Executor On>
  Call(char const* function, On const& on) : context_(on), region_(function) {
    require_outside_kernels(function, context_.space());
    turn_ = ContextAccess::begin_call(context_);
    if (backend::stays_locked(context_.space())) {
      stop(function,
           "it was called inside a Kokkos kernel, or in an OpenMP region whose threads need an "
           "instance each: this one has been busy for seconds");
    }
    backend::finish_host_work(context_.space());
  }

  Context<Space>& context() { return context_; }

 private:
  Context<Space> context_;
  std::unique_lock<std::mutex> turn_;
  Region region_;
};

/// Runs work(context) with the caller's Context, once it is this thread's turn, or with one for
/// this call alone.
template <Executor On, class Work>
auto run_call(char const* function, On const& on, Work const& work) {
  return naming_failures(function, [&] {
    Call<SpaceOf<On>> call(function, on);
    return work(call.context());
  });
}

}  // namespace emmer::detail::inline EMMER_ISA
