#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <utility>
#include <vector>

#include "emmer/core/integer.hpp"

namespace emmer {
namespace detail::cluster {

/// A rank's items at one end of a plan.
template <class Memory>
struct PlanEnd {
  /// The item that travels k-th, or none if they travel in their own order.
  Kokkos::View<Index*, Memory> order;
  std::vector<Index> starts = {0};  ///< Of each rank's, in the order of travel.

  Index count() const { return starts.back(); }
  Index count_of(int rank) const { return starts[rank + 1] - starts[rank]; }
};

template <class Memory>
struct PlanEnds {
  PlanEnd<Memory> home;
  /// Its order is the other way round: where in the order of travel each item is.
  PlanEnd<Memory> away;
};

}  // namespace detail::cluster

namespace mpi {

/// What `route` and `argsort` make: where each item goes. It serves any number of `gather`s and
/// `scatter`s.
template <class MemorySpace = Kokkos::DefaultExecutionSpace::memory_space>
class Plan {
  using Ends = detail::cluster::PlanEnds<MemorySpace>;

 public:
  using memory_space = MemorySpace;

  Plan() = default;
  explicit Plan(Ends ends) : ends_(std::move(ends)) {}

  /// The items that arrive here.
  std::int64_t count() const { return ends_.away.count(); }
  /// Those that start here.
  std::int64_t source_count() const { return ends_.home.count(); }

  friend Ends const& ends_of(Plan const& plan) { return plan.ends_; }

 private:
  Ends ends_;
};

}  // namespace mpi
}  // namespace emmer
