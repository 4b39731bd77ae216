// Orders particles by their energy, highest first, and carries their numbers along.

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <emmer/sort.hpp>
#include <emmer/views.hpp>
#include <numeric>
#include <vector>

#include "space.hpp"

int main(int argc, char** argv) {
  Kokkos::ScopeGuard const kokkos(argc, argv);
  auto const energy_of = [](int particle) { return std::sin(static_cast<float>(particle)); };
  std::vector<int> particles(100'000);
  std::vector<float> energies(particles.size());
  std::iota(particles.begin(), particles.end(), 0);
  std::ranges::transform(particles, energies.begin(), energy_of);

  emmer::Context context{Space{}};
  {
    auto const keys = emmer::stage(context, energies, emmer::Access::read_write);
    auto const values = emmer::stage(context, particles, emmer::Access::read_write);
    emmer::sort_by_key(context, keys.view(), values.view(), emmer::descending);
  }  // The results reach the vectors here.

  std::printf("particle %d has the most energy, %f\n", particles[0], energies[0]);
  bool const sorted = std::ranges::is_sorted(energies, std::greater{});
  return sorted && std::ranges::equal(particles, energies, {}, energy_of) ? 0 : 1;
}
