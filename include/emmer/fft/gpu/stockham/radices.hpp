#pragma once

// How a length is cut into stages.

#include <cmath>
#include <limits>
#include <vector>

#include "emmer/backend/space.hpp"
#include "emmer/fft/gpu/stockham/kernel.hpp"
#include "emmer/fft/math/butterfly.hpp"
#include "emmer/fft/math/factors.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier::gpu {

/// The stages of a length. There are none if it is too long, or has too large a prime.
class Radices {
 public:
  explicit Radices(Index length) : length_(length) {
    if (length > backend::max_scratch_bytes / 4) return;
    int const prime = static_cast<int>(rough_part(length));
    if (prime == 1) {
      forward_ = best_after({});
      backward_ = best_after({{forward_.steps.back().registers, forward_.steps.back().registers}});
    } else if (prime <= max_prime) {
      prime_ = prime;
      Steps const found = best_after({{1, registers_to_move()}});
      forward_ = {found.steps, found.cost + prime_cost()};
    }
    if (prime_ > 0)
      needs_forward_ = {max_radix, static_cast<int>(length) / prime_ * threads_a_prime_dft()};
    needs_forward_ = with_steps(needs_forward_, forward_.steps);
    needs_round_trip_ = with_steps(needs_forward_, backward_.steps);
  }

  std::vector<Step> const& forward() const { return forward_.steps; }
  /// The stages of a convolution's second transform, which starts on the registers that the first
  /// ends on.
  std::vector<Step> const& backward() const { return backward_.steps; }

  /// The radix of the PrimeStage, or 0.
  int prime() const { return prime_; }
  int threads_a_prime_dft() const {
    return static_cast<int>(ceil_div(prime_ / 2, stockham_prime_pairs));
  }
  int gap(Step step) const { return static_cast<int>(ceil_div(length_, step.registers)); }

  /// Roughly the instructions an element.
  double cost() const { return forward_.cost; }

  /// Of a convolution. Its threads are those of the stage with the fewest registers, and idle in
  /// others.
  double round_trip_cost() const {
    double const threads = needs_round_trip_.threads;
    return (forward_.cost + backward_.cost) * std::cbrt(threads / static_cast<double>(length_));
  }

  /// A first stage writes with a stride of its radix, which a multiple of 4 would send to few
  /// banks.
  static int padding_after(Step first) { return first.radix % 4 == 0 ? first.radix : 0; }

  /// What a transform takes of a team.
  struct Needs {
    int registers = 0;
    int threads = 0;
    int cells = 0;
  };

  Needs needs(bool round_trip) const { return round_trip ? needs_round_trip_ : needs_forward_; }

  /// How many transforms a team can take. Staging them needs scratch for both parts at once.
  template <class Real>
  int capacity(bool round_trip, bool is_staged) const {
    if (forward().empty() || (round_trip && backward().empty())) return 0;
    Needs const each = needs(round_trip);
    bool const in_one_turn = is_staged || prime_ > 0;
    int const cell_bytes = in_one_turn ? 2 * sizeof(Real) : sizeof(Real);
    // Turns of half a double are worth it only to spare a pass.
    bool const fits_alone = !in_one_turn && 4 * each.cells <= backend::max_scratch_bytes;
    return lesser(
        max_threads<Real>(each.registers) / each.threads,
        greater(backend::max_scratch_bytes / cell_bytes / each.cells, fits_alone ? 1 : 0));
  }

  /// Whether a team can take one transform, and stage half of it.
  template <class Real>
  bool can_stage_half() const {
    return capacity<Real>(false, false) > 0 &&
           needs_forward_.cells * sizeof(Real) <= backend::max_scratch_bytes;
  }

 private:
  static constexpr int max_prime = 127;

  struct Steps {
    std::vector<Step> steps = {};
    double cost = std::numeric_limits<double>::infinity();
  };

  Needs with_steps(Needs most, std::vector<Step> const& steps) const {
    for (Step const step : steps) {
      int const padding = padding_after(steps.front());
      int const cells = step.registers * gap(step);
      most = {greater(most.registers, step.registers), greater(most.threads, gap(step)),
              greater(most.cells, padding > 0 ? cells + cells / padding : cells | 1)};
    }
    return most;
  }

  double prime_cost() const { return 15 + 3 * prime_; }
  int registers_to_move() const {
    return static_cast<int>(ceil_div(length_, ceil_div(length_, max_radix)));
  }

  /// A thread pays for each stage whatever its registers, and the fewest of those set how much data
  /// the device has in flight.
  double cost_of(std::vector<Step> const& steps) const {
    double cost = 0;
    int fewest_registers = max_radix;
    for (auto const [radix, registers] : steps) {
      cost += 130.0 / registers + 8 + 3 * std::log2(radix) + (radix == 11 || radix == 13 ? 6 : 0);
      fewest_registers = lesser(fewest_registers, registers);
    }
    // Short runs of neighbours are slow to read, and go through scratch to be written.
    return cost + 300.0 / fewest_registers + (gap(steps.front()) < 8 ? 5 : 0) +
           (gap(steps.back()) < 8 ? 15 : 0);
  }

  Steps best_after(std::vector<Step> first) const {
    auto const rest =
        static_cast<int>(length_ / greater(prime_, 1) / (first.empty() ? 1 : first[0].radix));
    if (rest == 1 && (first.empty() || prime_ > 0)) first.push_back({1, registers_to_move()});
    Steps best;
    search(rest, max_radix, first, best);
    return best;
  }

  void search(int rest, int most, std::vector<Step>& trial, Steps& best) const {
    auto const consider = [&] {
      if (double const cost = cost_of(trial); cost < best.cost) best = {trial, cost};
    };
    if (rest == 1) {
      consider();
      return;
    }
    if (std::ssize(trial) == max_stages / 2) return;
    for (int radix = lesser(most, rest); radix > 1; --radix) {
      if (rest % radix != 0) continue;
      trial.push_back({radix, radix});
      search(rest / radix, radix, trial, best);
      trial.pop_back();
    }
    for (int form = max_radix + 1; form <= last_form && !trial.empty(); ++form) {
      Step const last = step_of(form);
      // Its registers must be evenly spaced, in the transform and in padded scratch.
      int const period = last.registers * greater(padding_after(trial.front()), 1);
      if (last.radix != rest || length_ % period != 0) continue;
      trial.push_back(last);
      consider();
      trial.pop_back();
    }
  }

  Index length_;
  int prime_ = 0;
  Steps forward_;
  Steps backward_;
  Needs needs_forward_;
  Needs needs_round_trip_;
};

}  // namespace emmer::detail::inline EMMER_ISA::fourier::gpu
