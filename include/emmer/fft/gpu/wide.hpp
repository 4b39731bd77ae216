#pragma once

// Contiguous transforms with radices up to 25, in place in scratch. Nothing stays in registers
// between stages, so a thread can take any number of butterflies, and a small radix idles none.
// Rows that do not fit in scratch wait their *turn* in the threads' own memory, which the cache
// keeps.

#include <Kokkos_Core.hpp>

#include "emmer/arch/compiler.hpp"
#include "emmer/arch/memory.hpp"
#include "emmer/fft/batch.hpp"
#include "emmer/fft/gpu/wide_forms.hpp"
#include "emmer/fft/gpu/wide_layout.hpp"
#include "emmer/fft/gpu/wide_real.hpp"

namespace emmer::detail::fourier::gpu {

template <class Real>
struct WideKernel {
  /// On NVIDIA they have 128 or 255 registers each.
  static constexpr int threads = sizeof(Real) == 4 ? 512 : 256;
  static constexpr int resident_teams = 1;
  static constexpr bool short_of_registers = true;

  /// Of a thread. This is within the stack that CUDA reserves for each anyway.
  static constexpr int max_waiting = 48;

  /// One kernel serves complex, real and inverse real transforms, since it is slow to compile.
  Batch<Real, Real, Real> batch;
  bool real;
  bool inverse;
  Divisor input_lines;  ///< The cache lines that a transform reads.
  Divisor half_spectrum;
  WideLayout layout;
  AlignedComplex<Real> const* twiddles;
  HalfPlaces const* half_places;
  int team_size;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Team const& team) const {
    Group const group = batch.group(team.index(), layout.width);
    Complex<Real>* const scratch = team.template scratch<Complex<Real>>();
    HalfSpectra<Real> const halves{half_places, half_spectrum, layout.row_cell(1, 0),
                                   group.count, team.rank(),   team_size,
                                   scratch};
    prefetch(team.rank(), group);
    if (real && inverse) {
      halves.read_as_signals(group.in, batch.across.in_stride);
      team.barrier();
    }
    AlignedComplex<Real> waiting[max_waiting];
    EMMER_NO_UNROLL
    for (int s = 0, first_row = 0;;) {
      run_stage(team.rank(), group, s, first_row, waiting, scratch);
      if (++s == layout.stage_count) {
        first_row += layout.turn_rows.value;
        if (first_row >= layout.rows) break;
        team.barrier();
        begin_turn(team.rank(), first_row, waiting, scratch);
        s = 1;
      }
      team.barrier();
    }
    if (!real) return;
    team.barrier();
    if (inverse) {
      halves.write_signals(group.out, batch.across.out_stride, batch.scale,
                           static_cast<int>(batch.along.extent));
    } else {
      halves.write_spectra(group.out, batch.across.out_stride, batch.scale);
    }
  }

 private:
  using Group = typename Batch<Real, Real, Real>::Group;
  using Source = typename WideTask<Real>::Source;

  /// So that a thread's second butterfly need not wait for memory again.
  KOKKOS_FORCEINLINE_FUNCTION void prefetch(int rank, Group const& group) const {
    EMMER_NO_UNROLL
    for (int number = rank; number < group.count * input_lines.value; number += team_size) {
      auto const [transform, line] = Numbering{input_lines, false}.place(number);
      arch::prefetch_on_gpu(group.in + transform * batch.across.in_stride +
                            line * (arch::gpu_line_bytes / sizeof(Real)));
    }
  }

  /// What the butterflies of stage s have in common.
  KOKKOS_FORCEINLINE_FUNCTION WideTask<Real> task_for(int s) const {
    WideStage const& stage = layout.stages[s];
    WideTask<Real> task{};
    if (s == 0) {
      task.source = real ? Source::real_input : Source::complex_input;
      task.input_step = 2 * (real && inverse ? layout.pitch : stage.gap);
      task.cell_step = layout.pitch;
      task.kept_legs = layout.turn_rows.value;
    } else {
      task.source = Source::scratch;
      task.input_step = 2 * stage.done;
      task.cell_step = stage.gap;
      task.kept_legs = max_wide_radix;
    }
    task.pair_gap = inverse ? 1 : stage.gap;
    task.writes_output = s == layout.stage_count - 1 && !real;
    task.conjugation = inverse ? -1 : 1;
    task.scale = batch.scale;
    return task;
  }

  KOKKOS_FORCEINLINE_FUNCTION void run_stage(int rank, Group const& group, int s, int first_row,
                                             AlignedComplex<Real>* waiting,
                                             Complex<Real>* scratch) const {
    WideStage const& stage = layout.stages[s];
    int const count = group.count * stage.butterflies.value * (s == 0 ? 1 : layout.turn_rows.value);
    WideTask<Real> task = task_for(s);
    task.waiting = waiting;
    EMMER_NO_UNROLL
    for (int number = rank; number < count; number += team_size) {
      if (s == 0) {
        WideButterfly const own = layout.first_butterfly(number);
        Real const* const in = group.in + own.transform * batch.across.in_stride;
        task.cell = scratch + own.cell;
        task.input = real && inverse ? reinterpret_cast<Real*>(task.cell)
                                     : in + (real ? own.position : 2 * own.position);
      } else {
        WideButterfly const own = layout.later_butterfly(s, first_row, number);
        if (own.row >= layout.rows) continue;
        task.cell = scratch + own.cell;
        task.input = reinterpret_cast<Real const*>(
            twiddles + static_cast<unsigned>(stage.twiddles + own.position));
        task.output = group.out + own.transform * batch.across.out_stride + 2 * own.position;
      }
      task.run(stage.form);
      if (s == 0) task.waiting += layout.waiting_rows();
    }
  }

  /// Moves the turn's rows into scratch, for each column that the thread began.
  KOKKOS_FORCEINLINE_FUNCTION void begin_turn(int rank, int first_row,
                                              AlignedComplex<Real> const* waiting,
                                              Complex<Real>* scratch) const {
    constexpr int in_flight = 7;
    int const rows = lesser(layout.rows - first_row, layout.turn_rows.value);
    int own = first_row - layout.turn_rows.value;
    EMMER_NO_UNROLL
    for (int column = rank; column < layout.stages[0].gap; column += team_size) {
      EMMER_NO_UNROLL
      for (int first = 0; first < rows; first += in_flight) {
        Complex<Real> held[in_flight];
        EMMER_UNROLL
        for (int i = 0; i < in_flight; ++i) {
          AlignedComplex<Real> const parts = waiting[own + lesser(first + i, rows - 1)];
          held[i] = {parts.element[0], parts.element[1]};
        }
        EMMER_UNROLL
        for (int i = 0; i < in_flight; ++i) {
          if (first + i < rows)
            arch::store_as<AlignedComplex<Real>>(scratch + (first + i) * layout.pitch + column,
                                                 held[i]);
        }
      }
      own += layout.waiting_rows();
    }
  }
};

}  // namespace emmer::detail::fourier::gpu
