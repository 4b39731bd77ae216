#pragma once

// What it takes to overlap copies with kernels: helper instances, events and page-locked memory.

#include <Kokkos_Core.hpp>
#include <chrono>
#include <memory>
#include <vector>

#include "emmer/backend/runtime.hpp"

namespace emmer::detail::inline EMMER_ISA::backend {

/// A point in an instance's queue. This portable form waits for the instance when it is recorded.
template <class Space>
class Event {
 public:
  void record(Space const& space) {
    space.fence("emmer::event::record");
    time_ = std::chrono::steady_clock::now();
  }

  /// Work enqueued on `space` from now on starts after the event.
  void make_wait(Space const& /*space*/) const {}

  void wait() const {}

  /// Both events must have passed.
  double seconds_since(Event const& start) const {
    return std::chrono::duration<double>(time_ - start.time_).count();
  }

 private:
  std::chrono::steady_clock::time_point time_;
};

/// Instances on the same device as `space` whose work can overlap with its own. Splitting a CPU's
/// instance would only divide its threads, so that one stands for its own helpers.
template <class Space>
std::vector<Space> helper_instances(Space const& space, int count) {
  if constexpr (std::is_same_v<typename Space::memory_space, Kokkos::HostSpace>) {
    return std::vector<Space>(count, space);
  } else {
    return Kokkos::Experimental::partition_space(space, std::vector<int>(count, 1));
  }
}

/// Whether the device can copy to and from `address` while the host goes on.
template <class Space>
bool is_page_locked(Space const& /*space*/, void const* /*address*/) {
  return false;
}

#ifdef EMMER_RUNTIME

template <>
class Event<NativeSpace> {
 public:
  Event() = default;
  Event(Event const&) = delete;
  Event& operator=(Event const&) = delete;
  ~Event() {
    if (event_ != nullptr) static_cast<void>(EMMER_RUNTIME(EventDestroy)(event_));
  }

  void record(NativeSpace const& space) {
    if (event_ == nullptr) {
      check_runtime(EMMER_RUNTIME(SetDevice)(device_of(space)));
      check_runtime(EMMER_RUNTIME(EventCreate)(&event_));
    }
    check_runtime(EMMER_RUNTIME(EventRecord)(event_, stream_of(space)));
  }

  void make_wait(NativeSpace const& space) const {
    check_runtime(EMMER_RUNTIME(StreamWaitEvent)(stream_of(space), event_, 0));
  }

  void wait() const { check_runtime(EMMER_RUNTIME(EventSynchronize)(event_)); }

  double seconds_since(Event const& start) const {
    float milliseconds = 0;
    check_runtime(EMMER_RUNTIME(EventElapsedTime)(&milliseconds, start.event_, event_));
    return milliseconds / 1e3;
  }

 private:
  EMMER_RUNTIME(Event_t) event_ = nullptr;
};

inline bool is_page_locked(NativeSpace const& /*space*/, void const* address) {
  PointerAttributes attributes{};
  if (EMMER_RUNTIME(PointerGetAttributes)(&attributes, address) != EMMER_RUNTIME(Success)) {
    // HIP may report ordinary memory as an error, which must not stay set.
    static_cast<void>(EMMER_RUNTIME(GetLastError)());
    return false;
  }
  return attributes.type == EMMER_RUNTIME(MemoryTypeHost);
}

#elif defined(KOKKOS_ENABLE_SYCL)

/// Kokkos's queues keep no times, so a task of the host's reads the clock in its turn.
template <>
class Event<Kokkos::SYCL> {
  using Clock = std::chrono::steady_clock;

 public:
  void record(Kokkos::SYCL const& space) {
    time_ = std::make_shared<Clock::time_point>();
    event_ = submit_in_order(space, [&](sycl::handler& commands) {
      commands.host_task([time = time_] { *time = Clock::now(); });
    });
  }

  void make_wait(Kokkos::SYCL const& space) const {
    space.sycl_queue().ext_oneapi_submit_barrier({event_});
  }

  void wait() const { sycl::event::wait_and_throw({event_}); }

  double seconds_since(Event const& start) const {
    return std::chrono::duration<double>(*time_ - *start.time_).count();
  }

 private:
  sycl::event event_;
  std::shared_ptr<Clock::time_point> time_;
};

inline bool is_page_locked(Kokkos::SYCL const& space, void const* address) {
  return sycl::get_pointer_type(address, space.sycl_queue().get_context()) ==
         sycl::usm::alloc::host;
}

#endif

/// The seconds that `space` takes over what `work` enqueues, straight after what `prepare` does.
template <class Space, class Prepare, class Work>
double seconds_of(Space const& space, Prepare const& prepare, Work const& work) {
  Event<Space> start;
  Event<Space> stop;
  stop.record(space);  // An event's first use creates it, which must not be timed.
  prepare();
  start.record(space);
  work();
  stop.record(space);
  stop.wait();
  return stop.seconds_since(start);
}

}  // namespace emmer::detail::inline EMMER_ISA::backend
