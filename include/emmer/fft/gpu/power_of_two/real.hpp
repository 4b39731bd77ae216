#pragma once

// Contiguous real transforms whose length is a power of two, as half as many complex pairs. A
// thread post-processes the lower half of its elements together with their mirror images, which are
// the upper half of one other thread's.

#include <Kokkos_Core.hpp>
#include <type_traits>

#include "emmer/backend/compiler.hpp"
#include "emmer/backend/memory.hpp"
#include "emmer/core/complex.hpp"
#include "emmer/fft/batch.hpp"
#include "emmer/fft/gpu/power_of_two/stages.hpp"
#include "emmer/fft/gpu/scheduler.hpp"
#include "emmer/fft/math/butterfly.hpp"
#include "emmer/fft/math/real_spectrum.hpp"
#include "emmer/fft/steps.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier::gpu {

/// With fewer, a thread's loads and stores use too little of each line of memory.
inline constexpr int min_compiled_pairs = 32;

template <class Real, class In, class Out, int Pairs>
struct RealPowerOfTwoKernel {
  using Stages = PowerOfTwoStages<Real, Pairs>;
  using Values = typename Stages::Values;
  using Aligned = AlignedComplex<Real>;
  static constexpr int threads = Stages::threads;
  /// The inverse would spill too much for a second team of the largest size to pay.
  static constexpr int resident_teams =
      !is_complex<Out> && threads == 1024 ? 1 : Stages::resident_teams;
  static constexpr int spread = Stages::spread;
  static constexpr int half = Stages::values / 2;

  Batch<Real, In, Out> batch;
  Stages stages;  ///< With the twiddles of the real length.

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Team const& team) const {
    auto const group = batch.group(team.index(), Stages::group_size);
    auto const [transform, element] = Stages::held(team.rank(), 0);
    // Threads past the batch's end repeat its last transform, and store nothing.
    int const line = lesser(transform, group.count - 1);
    auto const* const in =
        reinterpret_cast<Complex<Real> const*>(group.in + line * batch.across.in_stride);
    auto* const out = reinterpret_cast<Complex<Real>*>(group.out + line * batch.across.out_stride);
    Values x;
    if constexpr (is_complex<Out>) {
      EMMER_UNROLL
      for (int i = 0; i < 2 * half; ++i)
        x[i] = backend::load_as<Aligned>(in + element + i * spread);
      stages.template run<false>(team, x);
      write_postprocessed(team, element, x, line == transform, out);
    } else {
      read_preprocessed(team, element, in, x);
      stages.template run<true>(team, x);
      if (line != transform) return;
      EMMER_UNROLL
      for (int i = 0; i < 2 * half; ++i)
        backend::store_as<Aligned>(out + element + i * spread, conjugate(x[i]) * batch.scale);
    }
  }

 private:
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION static Complex<Real>* upper_cell(Team const& team, int i) {
    return team.template scratch<Complex<Real>>() + i * threads + team.rank();
  }

  /// The upper_cell that has the mirror image of the thread's x[i]. Element 0 gets a spare one.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION static Complex<Real>* mirror_cell(Team const& team, int element,
                                                                int i) {
    return upper_cell(team, half - 1 - i) + (element == 0 ? threads : spread - 2 * element);
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION static void wait_for_transform(Team const& team) {
    spread <= Team::wave_width ? team.wave_barrier() : team.barrier();
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void write_postprocessed(Team const& team, int element,
                                                       Values const& x, bool exists,
                                                       Complex<Real>* out) const {
    Real const scale = batch.scale / 2;
    Complex<Real> const first_root = load_entry(stages.twiddles + Pairs + element) * scale;
    team.barrier();
    EMMER_UNROLL
    for (int i = 0; i < half; ++i) backend::store_as<Aligned>(upper_cell(team, i), x[half + i]);
    if (element == 0) backend::store_as<Aligned>(mirror_cell(team, 0, 0), x[0]);
    wait_for_transform(team);
    if (!exists) return;
    EMMER_UNROLL
    for (int i = 0; i < half; ++i) {
      int const k = element + i * spread;
      Complex<Real> const mirror = backend::load_as<Aligned>(mirror_cell(team, element, i));
      Complex<Real> const root = rotate<4 * half>(first_root, i);
      backend::store_as<Aligned>(out + k, postprocess(x[i], mirror, root, scale));
      backend::store_as<Aligned>(out + Pairs - k, postprocess(mirror, x[i], mirrored(root), scale));
    }
    if (element == 0) backend::store_as<Aligned>(out + Pairs / 2, conjugate(x[half]) * batch.scale);
  }

  /// Leaves the conjugate of the pairs' spectrum.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void read_preprocessed(Team const& team, int element,
                                                     Complex<Real> const* in, Values& x) const {
    Complex<Real> mirrors[half];
    EMMER_UNROLL
    for (int i = 0; i < half; ++i) {
      x[i] = conjugate(backend::load_as<Aligned>(in + element + i * spread));
      mirrors[i] = conjugate(backend::load_as<Aligned>(in + Pairs - element - i * spread));
    }
    Complex<Real> const middle = backend::load_as<Aligned>(in + Pairs / 2);
    Complex<Real> const first_root = load_entry(stages.twiddles + Pairs + element);
    if (element == 0) x[0].im = mirrors[0].im = 0;
    EMMER_UNROLL
    for (int i = 0; i < half; ++i) {
      Complex<Real> const root = rotate<4 * half>(first_root, i);
      backend::store_as<Aligned>(mirror_cell(team, element, i),
                                 postprocess(mirrors[i], x[i], mirrored(root)));
      x[i] = postprocess(x[i], mirrors[i], root);
    }
    if (element == 0) backend::store_as<Aligned>(upper_cell(team, 0), middle * Real{2});
    wait_for_transform(team);
    EMMER_UNROLL
    for (int i = 0; i < half; ++i) x[half + i] = backend::load_as<Aligned>(upper_cell(team, i));
  }
};

template <int Pairs = min_compiled_pairs, class Space, class In, class Out>
  requires(!std::is_same_v<In, Out>)
void schedule_power_of_two(Scheduler<Space> const& scheduler, TransformStep<In, Out> const& step) {
  using Real = RealOf<Out>;
  if (step.batch.along.extent == 2 * Pairs) {
    using Kernel = RealPowerOfTwoKernel<Real, In, Out, Pairs>;
    auto const& twiddles = scheduler.template tables<PowerOfTwoTwiddles<Real, Space>>(2 * Pairs);
    scheduler.launches.add_teams(
        "emmer::fft::real_power_of_two", step.batch.groups(Kernel::Stages::group_size),
        Kernel::Stages::scratch_bytes, Kernel{step.batch, {twiddles.data()}});
  } else if constexpr (Pairs < max_compiled_length<Real>) {
    schedule_power_of_two<2 * Pairs>(scheduler, step);
  }
}

}  // namespace emmer::detail::inline EMMER_ISA::fourier::gpu
