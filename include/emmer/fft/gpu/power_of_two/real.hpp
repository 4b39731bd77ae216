#pragma once

// Real transforms whose length is a power of two, as half as many complex pairs. A
// thread post-processes the lower half of its elements together with their mirror images, which are
// the upper half of one other thread's.

#include <Kokkos_Core.hpp>
#include <type_traits>

#include "emmer/backend/compiler.hpp"
#include "emmer/backend/memory.hpp"
#include "emmer/core/complex.hpp"
#include "emmer/fft/axis_step.hpp"
#include "emmer/fft/batch.hpp"
#include "emmer/fft/gpu/load_store.hpp"
#include "emmer/fft/gpu/power_of_two/stages.hpp"
#include "emmer/fft/gpu/scheduler.hpp"
#include "emmer/fft/math/butterfly.hpp"
#include "emmer/fft/math/real_spectrum.hpp"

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

  // Where the threads' upper halves lie in scratch. Both are constants, whatever the team's size.
  static constexpr int thread_pitch = Stages::interleaves ? half + 1 : 1;
  static constexpr int register_pitch = Stages::interleaves ? 1 : threads;

  LoadStore<Real, In, Out> ends;
  Stages stages;  ///< With the twiddles of the real length.
  int team_size;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Team const& team) const {
    auto const group = ends.batch.group(team.index(), stages.group_size());
    Place const own = stages.place_of(team.rank());
    // Threads past the batch's end repeat its last transform, and store nothing.
    int const line = lesser(own.transform, group.count - 1);
    Values x;
    if constexpr (is_complex<Out>) {
      ends.input(group, line).template read<2 * half>(Rising{own.element}, x);
      stages.template run<false>(team, own, x);
      write_postprocessed(team, own.element, x, line == own.transform, ends.output(group, line));
    } else {
      read_preprocessed(team, own.element, ends.input(group, line), x);
      stages.template run<true>(team, own, x);
      if (line != own.transform) return;
      ends.scaling().apply(x);
      ends.output(group, line).template write<2 * half>(Rising{own.element}, x);
    }
  }

 private:
  using Rising = FixedPositions<spread>;
  using Falling = FixedPositions<-spread>;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION static Complex<Real>* upper_cell(Team const& team, int i) {
    return team.template scratch<Complex<Real>>() + team.rank() * thread_pitch + i * register_pitch;
  }

  /// The upper_cell that has the mirror image of the thread's x[i]. Element 0 gets a spare one.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION Complex<Real>* mirror_cell(Team const& team, int element,
                                                         int i) const {
    int const ranks_apart = (spread - 2 * element) * (stages.is_across() ? stages.width : 1);
    return upper_cell(team, half - 1 - i) +
           (element == 0 ? register_pitch : ranks_apart * thread_pitch);
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void write_postprocessed(Team const& team, int element,
                                                       Values const& x, bool exists,
                                                       Line<Real> const& out) const {
    Real const scale = ends.batch.scale / 2;
    Complex<Real> const first_root = load_entry(stages.twiddles + Pairs + element) * scale;
    team.barrier();
    EMMER_UNROLL
    for (int i = 0; i < half; ++i) backend::store_as<Aligned>(upper_cell(team, i), x[half + i]);
    if (element == 0) backend::store_as<Aligned>(mirror_cell(team, 0, 0), x[0]);
    stages.wait_for_transform(team);
    if (!exists) return;
    if (element == 0) out.write_one(Pairs / 2, conjugate(x[half]) * ends.batch.scale);
    Complex<Real> lower[half];
    Complex<Real> upper[half];
    EMMER_UNROLL
    for (int i = 0; i < half; ++i) {
      Complex<Real> const mirror = backend::load_as<Aligned>(mirror_cell(team, element, i));
      Complex<Real> const root = rotate<4 * half>(first_root, i);
      lower[i] = postprocess(x[i], mirror, root, scale);
      upper[i] = postprocess(mirror, x[i], mirrored(root), scale);
    }
    out.template write_whole<half>(Rising{element}, lower);
    out.template write_whole<half>(Falling{Pairs - element}, upper);
  }

  /// Leaves the conjugate of the pairs' spectrum.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void read_preprocessed(Team const& team, int element,
                                                     Line<Real const> const& in, Values& x) const {
    Complex<Real> mirrors[half];
    Complex<Real> middle;
    in.template read_whole<half>(Rising{element}, x);
    in.template read_whole<half>(Falling{Pairs - element}, mirrors);
    in.template read_whole<1>({Pairs / 2}, &middle);
    Complex<Real> const first_root = load_entry(stages.twiddles + Pairs + element);
    if (element == 0) x[0].im = mirrors[0].im = 0;
    EMMER_UNROLL
    for (int i = 0; i < half; ++i) {
      Complex<Real> const root = rotate<4 * half>(first_root, i);
      Complex<Real> const own = conjugate(x[i]);
      Complex<Real> const mirror = conjugate(mirrors[i]);
      backend::store_as<Aligned>(mirror_cell(team, element, i),
                                 postprocess(mirror, own, mirrored(root)));
      x[i] = postprocess(own, mirror, root);
    }
    if (element == 0) backend::store_as<Aligned>(upper_cell(team, 0), middle * Real{2});
    stages.wait_for_transform(team);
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
    auto const stages = Kernel::Stages::of(twiddles.data(), step.batch.is_interleaved());

    scheduler.launches.add_teams(
        "emmer::fft::real_power_of_two", step.batch.groups(stages.width), stages.scratch_bytes(),
        Kernel{LoadStore<Real, In, Out>(step), stages, stages.team_size()});
  } else if constexpr (Pairs < max_compiled_length<Real>) {
    schedule_power_of_two<2 * Pairs>(scheduler, step);
  }
}

}  // namespace emmer::detail::inline EMMER_ISA::fourier::gpu
