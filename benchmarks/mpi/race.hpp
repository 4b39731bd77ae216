#pragma once

// Timing across ranks. The other suites' harness lets each process choose how often it runs a row.

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <emmer/mpi.hpp>
#include <span>
#include <string>
#include <vector>

#include "../data.hpp"

namespace bench {

namespace mpi = emmer::mpi;
using World = mpi::Context<Space>;

inline double over_ranks(MPI_Op operation, double own) {
  MPI_Allreduce(MPI_IN_PLACE, &own, 1, MPI_DOUBLE, operation, MPI_COMM_WORLD);
  return own;
}

inline double slowest_seconds(Timed const& timed) {
  timed.restore();
  Kokkos::fence();
  MPI_Barrier(MPI_COMM_WORLD);
  double const start = MPI_Wtime();
  timed.run();
  Kokkos::fence();
  return over_ranks(MPI_MAX, MPI_Wtime() - start);
}

/// The two take turns. It prints our median time and the median ratio, and ends the program if our
/// result is wrong, which it checks once both have run.
inline void race(World const& world, std::string const& name, Timed const& ours,
                 char const* peer_name, Timed const& peer) {
  constexpr int rounds = 15;
  slowest_seconds(peer);
  slowest_seconds(ours);
  if (!ours.is_correct()) {
    std::fprintf(stderr, "%s: the result is wrong\n", name.c_str());
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  std::vector<double> times(rounds);
  std::vector<double> ratios(rounds);
  for (int round = 0; round < rounds; ++round) {
    times[round] = slowest_seconds(ours);
    ratios[round] = slowest_seconds(peer) / times[round];
  }
  std::ranges::sort(times);
  std::ranges::sort(ratios);
  if (world.rank() == 0) {
    std::printf("%-24s %2d ranks %9.3f ms %5.2f of %s\n", name.c_str(), world.size(),
                1e3 * times[rounds / 2], ratios[rounds / 2], peer_name);
  }
}

template <class A, class B>
bool are_close(A const& a, B const& b) {
  auto const first = on_host(a);
  auto const second = on_host(b);
  double difference = 0;
  double size = 0;
  for (std::size_t i = 0; i < first.size(); ++i) {
    difference += Kokkos::abs(first.data()[i] - second.data()[i]);
    size += Kokkos::abs(second.data()[i]);
  }
  return difference <= 1e-11 * size;
}

template <class T>
Array<T> on_device(T const* first, Index count) {
  Array<T> const array("array", count);
  Kokkos::deep_copy(array, Kokkos::View<T const*, Kokkos::HostSpace>(first, count));
  return array;
}

/// Each rank must have keys.
inline bool is_sorted_across(World const& world, Array<std::uint64_t> const& keys) {
  auto const own = on_host(keys);
  std::span const all(own.data(), own.size());
  std::uint64_t below = 0;
  MPI_Exscan(&all.back(), &below, 1, MPI_UINT64_T, MPI_MAX, MPI_COMM_WORLD);
  return std::ranges::is_sorted(all) && (world.rank() == 0 || below <= all.front());
}

}  // namespace bench
