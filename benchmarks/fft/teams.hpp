#pragma once

// A transform inside a kernel: each team copies a row to its scratch, transforms it and stores it.

#include <algorithm>
#include <emmer/fft.hpp>

#include "../harness.hpp"
#include "shape.hpp"

namespace bench {

template <class Real>
struct TransformInTeam {
  using Complex = Kokkos::complex<Real>;
  using Scratch = Kokkos::View<Complex*, Space::scratch_memory_space, Kokkos::MemoryUnmanaged>;

  Complex const* in;
  Complex* out;
  int length;
  int level;

  KOKKOS_FUNCTION void operator()(Kokkos::TeamPolicy<Space>::member_type const& member) const {
    Index const first = Index{member.league_rank()} * length;
    Scratch const row(member.team_scratch(level), length);
    auto const elements = Kokkos::TeamVectorRange(member, length);
    Kokkos::parallel_for(elements, [&](int n) { row(n) = in[first + n]; });
    emmer::team::fft(member, row);
    Kokkos::parallel_for(elements, [&](int k) { out[first + k] = row(k); });
  }
};

template <class Real>
Plan plan_in_teams(Shape const& shape, Real const* in, Real* out) {
  using Kernel = TransformInTeam<Real>;
  using Complex = Kokkos::complex<Real>;
  using Policy = Kokkos::TeamPolicy<Space>;
  auto const length = static_cast<int>(shape.points());
  // A GPU's thread gets a butterfly of each pass.
  Policy policy(static_cast<int>(shape.batch), on_gpu ? std::clamp(length / 256, 1, 8) * 32 : 1);

  // Each goes to level 1 if it must, the row first.
  auto const fast_bytes = static_cast<std::size_t>(Policy::scratch_size_max(0));
  std::size_t const room = emmer::team::fft_scratch_size<Complex>(length);
  std::size_t const row = Kernel::Scratch::shmem_size(length);
  std::array<std::size_t, 2> bytes{};
  bytes[room <= fast_bytes ? 0 : 1] += room;
  int const level = bytes[0] + row <= fast_bytes ? 0 : 1;
  bytes[level] += row;
  policy.set_scratch_size(0, Kokkos::PerTeam(bytes[0]));
  policy.set_scratch_size(1, Kokkos::PerTeam(bytes[1]));

  Kernel const kernel{reinterpret_cast<Complex const*>(in), reinterpret_cast<Complex*>(out), length,
                      level};
  return {[=] { Kokkos::parallel_for("transform_in_teams", policy, kernel); },
          bytes[1] > 0 ? "uses level-1 scratch" : ""};
}

}  // namespace bench
