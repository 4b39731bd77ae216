// Finds the delay of a pulse in each of many noisy echoes. One kernel reads an echo, correlates it
// with the pulse in its team's scratch, and writes only where the peak is.

#include <Kokkos_Random.hpp>
#include <cstdio>
#include <emmer/fft.hpp>

#include "space.hpp"

namespace {

using Memory = Space::memory_space;
using Complex = Kokkos::complex<float>;
using Signal = Kokkos::View<Complex*, Memory>;
using Echoes = Kokkos::View<Complex**, Kokkos::LayoutRight, Memory>;
using Delays = Kokkos::View<int*, Memory>;
using Range = Kokkos::RangePolicy<Space>;
using Teams = Kokkos::TeamPolicy<Space>;
using Scratch = Kokkos::View<Complex*, Space::scratch_memory_space, Kokkos::MemoryUnmanaged>;

constexpr int echo_count = 500;
constexpr int length = 1000;
constexpr int pulse_length = 200;

KOKKOS_FUNCTION int true_delay(int echo) {
  return echo * 37 % (length - pulse_length);
}

/// A chirp, and echoes of it in noise of more than twice its power.
void simulate(Signal const& pulse, Echoes const& echoes) {
  Kokkos::fill_random(echoes, Kokkos::Random_XorShift64_Pool<Space>(1), Complex(-2, -2),
                      Complex(2, 2));
  Kokkos::parallel_for(
      "simulate", Range(0, pulse_length), KOKKOS_LAMBDA(int n) {
        pulse(n) = Kokkos::polar(1.0F, Kokkos::numbers::pi_v<float> * n * n / pulse_length);
        for (int echo = 0; echo < echo_count; ++echo)
          echoes(echo, true_delay(echo) + n) += pulse(n);
      });
}

void find_delays(Echoes const& echoes, Signal const& pulse_spectrum, Delays const& delays) {
  Teams teams(echo_count, Kokkos::AUTO);
  teams.set_scratch_size(0, Kokkos::PerTeam(Scratch::shmem_size(length) +
                                            emmer::team::fft_scratch_size<Complex>(length)));
  Kokkos::parallel_for(
      "find_delays", teams, KOKKOS_LAMBDA(Teams::member_type const& team) {
        int const echo = team.league_rank();
        auto const samples = Kokkos::TeamThreadRange(team, +length);
        Scratch const signal(team.team_scratch(0), +length);

        Kokkos::parallel_for(samples, [&](int n) { signal(n) = echoes(echo, n); });
        emmer::team::fft(team, signal);
        Kokkos::parallel_for(samples, [&](int k) { signal(k) *= Kokkos::conj(pulse_spectrum(k)); });
        emmer::team::ifft(team, signal);

        using Peak = Kokkos::MaxLoc<float, int>;
        Peak::value_type peak;
        Kokkos::parallel_reduce(
            samples,
            [&](int n, Peak::value_type& best) {
              if (Kokkos::abs(signal(n)) > best.val) best = {Kokkos::abs(signal(n)), n};
            },
            Peak(peak));
        Kokkos::single(Kokkos::PerTeam(team), [&] { delays(echo) = peak.loc; });
      });
}

}  // namespace

int main(int argc, char** argv) {
  Kokkos::ScopeGuard const kokkos(argc, argv);
  Signal const pulse("pulse", length);
  Echoes const echoes("echoes", echo_count, length);
  Delays const delays("delays", echo_count);
  simulate(pulse, echoes);

  // One team is enough for the pulse's own transform.
  Teams one_team(1, Kokkos::AUTO);
  one_team.set_scratch_size(0, Kokkos::PerTeam(emmer::team::fft_scratch_size<Complex>(length)));
  Kokkos::parallel_for(
      "transform_pulse", one_team,
      KOKKOS_LAMBDA(Teams::member_type const& team) { emmer::team::fft(team, pulse); });
  find_delays(echoes, pulse, delays);

  auto const found = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace{}, delays);
  int right = 0;
  for (int echo = 0; echo < echo_count; ++echo) right += found(echo) == true_delay(echo) ? 1 : 0;
  std::printf("the delays of %d of %d echoes were found exactly\n", right, echo_count);
  return right == echo_count ? 0 : 1;
}
