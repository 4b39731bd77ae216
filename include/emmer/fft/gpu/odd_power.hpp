#pragma once

// Contiguous complex transforms whose length is a power of 3, 5 or 7. Those have no radix near 16,
// so the Stockham kernel would pay its overhead for many stages, each on few elements. Here a
// thread holds 27, 25 or 7, and runs all of Stockham's stages that those allow, a *round*, between
// exchanges.

#include <Kokkos_Core.hpp>
#include <vector>

#include "emmer/backend/compiler.hpp"
#include "emmer/backend/memory.hpp"
#include "emmer/backend/space.hpp"
#include "emmer/fft/batch.hpp"
#include "emmer/fft/gpu/place.hpp"
#include "emmer/fft/gpu/scheduler.hpp"
#include "emmer/fft/gpu/table.hpp"
#include "emmer/fft/math/butterfly.hpp"
#include "emmer/fft/math/roots.hpp"
#include "emmer/primitives/divisor.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier::gpu {

/// For an exponent from 1 to 3.
KOKKOS_FORCEINLINE_FUNCTION constexpr int small_power(int base, int exponent) {
  int product = base;
  if (exponent > 1) product *= base;
  if (exponent > 2) product *= base;
  return product;
}

/// Before each round, thread t of a transform holds its elements t, t + gap, t + 2 gap, and so on.
template <int Prime, class Real>
struct OddPowerKernel {
  static constexpr int stages_a_round = (9 - Prime) / 2;
  static constexpr int registers = small_power(Prime, stages_a_round);

  /// Enough for the longest length. Shorter ones are grouped into teams of `usual_threads`.
  static constexpr int threads = Prime == 7 ? 352 : 128;
  static constexpr int usual_threads = 128;

  /// As many as have registers enough not to spill.
  static constexpr int resident_teams = (sizeof(Real) == 4 ? 4 : 2) + (Prime == 5 ? 1 : 0);

  /// Doubles would not fit otherwise.
  static constexpr bool parts_in_turn = sizeof(Real) == 8;
  static constexpr int cell_bytes = 8;

  using Registers = Complex<Real>[registers];

  Batch<Real> batch;
  AlignedComplex<Real> const* twiddles;
  Real conjugation;  // -1 for an inverse, which is the forward transform between conjugations.
  Divisor gap;
  int first_stages;  ///< The first round has what is left over.
  int width;         ///< The transforms of a team.
  int team_size;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Team const& team) const {
    auto const group = batch.group(team.index(), width);
    Place const own = Numbering{gap, false}.place(team.rank());
    bool const active = own.transform < group.count;
    Registers x = {};
    if (active) load(group.in + own.transform * batch.across.in_stride, own.element, x);
    int stages = first_stages;
    EMMER_NO_UNROLL
    for (int done = 1;; stages = stages_a_round) {
      int const k = own.element % done;
      run_stages<1>(stages, done, k, x);
      if (done == gap.value) break;
      done = exchange(team, own, active, stages, done, k, x);
    }
    if (active) store(group.out + own.transform * batch.across.out_stride, own.element, x);
  }

  KOKKOS_FORCEINLINE_FUNCTION void load(Complex<Real> const* in, int element, Registers& x) const {
    EMMER_UNROLL
    for (int r = 0; r < registers; ++r)
      x[r] = backend::load_as<AlignedComplex<Real>>(in + (element + r * gap.value));
    EMMER_UNROLL
    for (Complex<Real>& point : x) point.im *= conjugation;
  }

  KOKKOS_FORCEINLINE_FUNCTION void store(Complex<Real>* out, int element,
                                         Registers const& x) const {
    EMMER_UNROLL
    for (int r = 0; r < registers; ++r) {
      backend::store_as<AlignedComplex<Real>>(
          out + (element + r * gap.value),
          Complex<Real>{x[r].re * batch.scale, x[r].im * (batch.scale * conjugation)});
    }
  }

  /// The registers are a small Stockham transform of their own, of which `Done` is done. The round
  /// began at element k of transforms of length `done`.
  template <int Done>
  KOKKOS_FORCEINLINE_FUNCTION void run_stages(int stages, int done, int k, Registers& x) const {
    constexpr int butterflies = registers / Prime;
    AlignedComplex<Real> const* const row = twiddles + (done * Done - 1 + k);
    Registers results;
    EMMER_UNROLL
    for (int first = 0; first < Done; ++first) {
      Complex<Real> factors[Prime];
      EMMER_UNROLL
      for (int r = 1; r < Prime; ++r)
        factors[r] = load_entry(row + ((r - 1) * Done + first) * done);
      EMMER_UNROLL
      for (int b = first; b < butterflies; b += Done) {
        Complex<Real> y[Prime] = {x[b]};
        EMMER_UNROLL
        for (int r = 1; r < Prime; ++r) y[r] = x[b + r * butterflies] * factors[r];
        butterfly(y);
        EMMER_UNROLL
        for (int r = 0; r < Prime; ++r) results[(b - first) * Prime + first + r * Done] = y[r];
      }
    }
    EMMER_UNROLL
    for (int r = 0; r < registers; ++r) x[r] = results[r];
    if constexpr (Done * Prime < registers) {
      if (stages > 1) run_stages<Done * Prime>(stages - 1, done, k, x);
    }
  }

  /// Returns the length that is now done. All strides are odd, so scratch needs no padding.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION int exchange(Team const& team, Place own, bool active, int stages,
                                           int done, int k, Registers& x) const {
    int const growth = small_power(Prime, stages);
    int const start = own.transform * registers * gap.value;
    int const first_written = start + (own.element - k) * growth + k;
    // A digit of a register's number moves within the transforms that are done, if its stage has
    // run.
    int const middle_stride = Prime * (stages > 1 ? done : gap.value);
    int const high_stride = Prime * Prime * (stages > 2 ? done : gap.value);
    auto const written = [&](int r) {
      return first_written + r % Prime * done + r / Prime % Prime * middle_stride +
             r / Prime / Prime * high_stride;
    };
    auto const read = [&](int r) { return start + own.element + r * gap.value; };
    auto const for_each_register = [&](auto const& visit) {
      if (!active) return;
      EMMER_UNROLL
      for (int r = 0; r < registers; ++r) visit(r);
    };
    if (done > 1) team.barrier();
    if constexpr (parts_in_turn) {
      Real* const scratch = team.template scratch<Real>();
      for_each_register([&](int r) { scratch[written(r)] = x[r].re; });
      team.barrier();
      for_each_register([&](int r) { x[r].re = scratch[read(r)]; });
      team.barrier();
      for_each_register([&](int r) { scratch[written(r)] = x[r].im; });
      team.barrier();
      for_each_register([&](int r) { x[r].im = scratch[read(r)]; });
    } else {
      auto* const scratch = team.template scratch<Complex<Real>>();
      for_each_register(
          [&](int r) { backend::store_as<AlignedComplex<Real>>(scratch + written(r), x[r]); });
      team.barrier();
      for_each_register(
          [&](int r) { x[r] = backend::load_as<AlignedComplex<Real>>(scratch + read(r)); });
    }
    return done * growth;
  }
};

/// For each stage, whose transforms so far have length `done`, entry r done + k - 1 is the twiddle
/// of register r at element k.
template <class Real, class Space>
struct OddPowerTwiddles : Table<Real, Space> {
  OddPowerTwiddles(Index length, Context<Space>& context)
      : Table<Real, Space>(context.space(), entries(length)) {}

  static std::vector<Complex<Real>> entries(Index length) {
    Index prime = 3;
    while (length % prime != 0) prime += 2;
    Roots<Real> const root(length);
    std::vector<Complex<Real>> entries;
    for (Index done = 1; done < length; done *= prime) {
      for (Index r = 1; r < prime; ++r) {
        for (Index k = 0; k < done; ++k) entries.push_back(root(r * k * (length / done / prime)));
      }
    }
    return entries;
  }
};

/// The longest that fit in scratch are 3^7, 5^5 and 7^4. The shortest would be read in runs of a
/// few elements.
inline bool suits_odd_power_kernel(Index length) {
  return length >= 125 && (2187 % length == 0 || 3125 % length == 0 || 2401 % length == 0);
}

template <int Prime = 3, class Space, class Real>
void schedule_odd_power(Scheduler<Space> const& scheduler, Batch<Real> const& batch, bool inverse) {
  using Kernel = OddPowerKernel<Prime, Real>;
  auto const length = static_cast<int>(batch.along.extent);
  if constexpr (Prime < 7) {
    if (length % Prime != 0) return schedule_odd_power<Prime + 2>(scheduler, batch, inverse);
  }
  int stages = 0;
  for (int done = 1; done < length; done *= Prime) ++stages;
  int const gap = length / Kernel::registers;
  int const width = greater(Kernel::usual_threads / gap, 1);
  Kernel const kernel{batch,
                      scheduler.template tables<OddPowerTwiddles<Real, Space>>(length).data(),
                      Real(inverse ? -1 : 1),
                      Divisor::of(gap),
                      (stages - 1) % Kernel::stages_a_round + 1,
                      width,
                      static_cast<int>(round_up(width * gap, 32))};
  scheduler.launches.add_teams("emmer::fft::odd_power", batch.groups(width),
                               width * length * Kernel::cell_bytes, kernel);
}

}  // namespace emmer::detail::inline EMMER_ISA::fourier::gpu
