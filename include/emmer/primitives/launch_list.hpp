#pragma once

#include <functional>
#include <utility>
#include <vector>

#include "emmer/core/integer.hpp"
#include "emmer/primitives/launch.hpp"

namespace emmer::detail::inline EMMER_ISA {

/// GPU launches that are complete but not yet enqueued. A call lists all of its own first, so that
/// whatever may fail does so before any data is written.
template <class Space>
class LaunchList {
 public:
  /// launch(space) must only enqueue.
  void add(std::function<void(Space const&)> launch) { launches_.push_back(std::move(launch)); }

  /// As launch_teams.
  template <class Kernel>
  void add_teams(char const* label, Index teams, int scratch_bytes, Kernel const& kernel) {
    launches_.emplace_back(
        [=](Space const& space) { launch_teams(space, label, teams, scratch_bytes, kernel); });
  }

  /// As launch_elements.
  template <class Task>
  void add_elements(char const* label, Index count, Task const& task) {
    launches_.emplace_back([=](Space const& space) { launch_elements(space, label, count, task); });
  }

  void enqueue(Space const& space) const {
    for (auto const& launch : launches_) launch(space);
  }

 private:
  std::vector<std::function<void(Space const&)>> launches_;
};

}  // namespace emmer::detail::inline EMMER_ISA
