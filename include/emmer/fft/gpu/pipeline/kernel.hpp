#pragma once

// Several steps in one launch, each with any LineTransform. A team takes a *tile* of one step's
// lines through that step's *phases*: the first loads it into scratch, and the last stores it.
//
// Teams draw their tiles by ticket, in *rounds*. In round r, step s takes plane r - s lag, so it
// finds in the L2 cache what the step before has stored there. A team waits only for that step's
// tiles of its plane, whose tickets are earlier. A smaller cache makes this slower, never wrong.

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <type_traits>

#include "emmer/backend/compiler.hpp"
#include "emmer/backend/intrinsics.hpp"
#include "emmer/fft/gpu/pipeline/layout.hpp"
#include "emmer/fft/gpu/pipeline/multiply.hpp"
#include "emmer/fft/gpu/pipeline/samples.hpp"
#include "emmer/fft/gpu/pipeline/stages.hpp"
#include "emmer/fft/gpu/pipeline/sweeps.hpp"
#include "emmer/primitives/divisor.hpp"
#include "emmer/primitives/handoff.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier::gpu {

// These keep a launch's arguments well within CUDA's 4 KiB, with room for a user's functor.
inline constexpr int max_pipeline_steps = 5;
inline constexpr int max_pipeline_phases = 26;
inline constexpr int max_pipeline_dimensions = 16;

/// Counters that many teams poll or change each get a line of the cache.
inline constexpr int counter_spacing = 32;

/// What a phase runs. Those up to max_radix are stages of that radix.
enum Routine : std::uint8_t {
  first_sweep_before = max_radix + 1,  ///< One for each SweepSide, as after.
  first_sweep_after = first_sweep_before + 3,
  first_sample_load = first_sweep_after + 3,  ///< Without weights and with, as for stores.
  first_sample_store = first_sample_load + 2,
  multiplication = first_sample_store + 2
};

struct PipelinePhase {
  std::uint8_t routine;
  std::uint8_t duties;
  bool across;     ///< Whether neighbouring threads take neighbouring lines.
  int first_cell;  ///< Of the tile's first line, in scratch.
  int count;       ///< Of a line's butterflies or pairs.
  int table;       ///< Where the routine's lies among the step's.
  union {
    StageShape stage = {};
    SweepShape sweep;
    LoadCounts load;
  };
};

/// Of a step's lines.
struct PipelineDimension {
  Index strides[2];  ///< Of the input and the output, in reals.
  WideDivisor extent;
};

/// The input or the output of a step.
template <class Real>
struct PipelineEnd {
  MemoryLine<Real> first_line;
  Real edge;  ///< The weight of a Tap that is one, over that of the others.
  bool across;
};

using TableWord = backend::Pack<std::uint32_t, 4>;

template <class Real>
struct PipelineStep {
  unsigned plane_lines;
  unsigned lines;
  int width_bits;
  int line_pitch;
  int first_dimension;
  int end_dimension;
  int first_phase;
  int end_phase;
  TableWord const* tables;
  int table_words;
  PipelineEnd<Real> ends[2];
};

template <class Real>
struct Pipeline {
  unsigned* counters;  ///< Of tickets, and then of each plane of each step but the last.
  unsigned teams;
  WideDivisor round_tiles;
  int planes;
  int lag;
  int step_count;
  unsigned tiles[max_pipeline_steps];  ///< Of a plane.
  PipelineStep<Real> steps[max_pipeline_steps];
  PipelineDimension dimensions[max_pipeline_dimensions];
  PipelinePhase phases[max_pipeline_phases];
  FusedSpectrum spectrum;
};

struct NoFactor {};

template <class Real, class Factor>
struct PipelineKernel {
  static constexpr int threads = pipeline_threads;
  static constexpr int resident_teams = pipeline_teams<Real>;
  static constexpr bool short_of_registers = true;
  static constexpr bool may_fuse = !std::is_same_v<Factor, NoFactor>;

  Pipeline<Real> pipeline;
  Factor factor;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Team const& team) const {
    Tile const tile = draw_tile(team);
    if (tile.plane < 0 || tile.plane >= pipeline.planes) return;
    PipelineStep<Real> const& step = pipeline.steps[tile.step];
    stage_tables(team, step);
    Real* data = line_start(team, tile, 0);
    if (tile.step > 0) {
      handoff_after(tile.step - 1, tile.plane)
          .await(team, pipeline.tiles[tile.step - 1], pipeline.tiles[tile.step]);
    } else {
      team.barrier();
    }
    EMMER_NO_UNROLL
    for (int p = step.first_phase, side = 0;; side = 1) {
      run_phase(team, tile, pipeline.phases[p], step.ends[side], data);
      if (++p == step.end_phase) break;
      if (side == 0) data = line_start(team, tile, 1);
      team.barrier();
    }
    if (tile.step + 1 < pipeline.step_count) handoff_after(tile.step, tile.plane).produced(team);
  }

 private:
  /// The first item of a thread whose line does not exist.
  static constexpr int no_items = 1 << 20;

  struct Tile {
    int step;
    int plane;
    unsigned first_line;
    int lines;  ///< The last plane's last tiles may have none.
  };

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION Tile draw_tile(Team const& team) const {
    auto round = pipeline.step_count == 1
                     ? static_cast<unsigned>(team.index())
                     : draw_only_ticket(team, pipeline.counters, pipeline.teams,
                                        team.template scratch<unsigned>());
    unsigned number = pipeline.round_tiles.take_digit(round);
    int s = 0;
    for (; number >= pipeline.tiles[s]; ++s) number -= pipeline.tiles[s];
    PipelineStep<Real> const& step = pipeline.steps[s];
    int const plane = static_cast<int>(round) - s * pipeline.lag;
    unsigned const first = plane * step.plane_lines + (number << step.width_bits);
    unsigned const end = lesser((plane + 1) * step.plane_lines, step.lines);
    return {s, plane, first, lesser(static_cast<int>(end - first), 1 << step.width_bits)};
  }

  KOKKOS_FORCEINLINE_FUNCTION Handoff handoff_after(int step, int plane) const {
    return {pipeline.counters + (1 + step * pipeline.planes + plane) * counter_spacing};
  }

  /// They are there after the next barrier.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION static void stage_tables(Team const& team,
                                                       PipelineStep<Real> const& step) {
    static_assert(ticket_bytes == sizeof(TableWord));
    auto* const words = team.template scratch<TableWord>() + 1;
    EMMER_NO_UNROLL
    for (int i = team.rank(); i < step.table_words; i += 2 * threads) {
      int const next = i + threads < step.table_words ? i + threads : i;
      TableWord const both[] = {backend::load_read_only(step.tables + i),
                                backend::load_read_only(step.tables + next)};
      words[i] = both[0];
      words[next] = both[1];
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION static int line_in_tile(unsigned rank, int width_bits, bool across) {
    return static_cast<int>(across ? rank & ((1U << width_bits) - 1)
                                   : (rank << width_bits) / threads);
  }

  /// `side` is 0 for the input, and 1 for the output.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION Real* line_start(Team const& team, Tile const& tile, int side) const {
    PipelineStep<Real> const& step = pipeline.steps[tile.step];
    unsigned line =
        tile.first_line + line_in_tile(team.rank(), step.width_bits, step.ends[side].across);
    Real* data = step.ends[side].first_line.data;
    EMMER_NO_UNROLL
    for (int d = step.first_dimension; d < step.end_dimension; ++d)
      data += pipeline.dimensions[d].extent.take_digit(line) * pipeline.dimensions[d].strides[side];
    return data;
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void run_phase(Team const& team, Tile const& tile,
                                             PipelinePhase const& phase,
                                             PipelineEnd<Real> const& end, Real* data) const {
    PipelineStep<Real> const& step = pipeline.steps[tile.step];
    int const line = line_in_tile(team.rank(), step.width_bits, phase.across);
    int const spread = threads >> step.width_bits;
    int const first = phase.across ? team.rank() >> step.width_bits : team.rank() & (spread - 1);
    LineShare const share{line < tile.lines ? first : no_items, spread,
                          phase.first_cell + line * step.line_pitch};
    if constexpr (may_fuse) {
      if (phase.routine == multiplication) {
        return LineMultiplier<Real, Factor>(pipeline.spectrum, factor, tile.first_line + line)
            .run(TablePointer::in(team, 0), phase.table, share, share.scratch<Real>(team));
      }
    }
    MemoryLine<Real> memory = end.first_line;
    memory.data = data;
    run_routine(team, phase, share, memory, end.edge);
  }

  /// It bisects, since nvcc would test a list of cases one by one.
  template <int Least = 1, int Most = multiplication - 1, class Team>
  KOKKOS_FORCEINLINE_FUNCTION static void run_routine(Team const& team, PipelinePhase const& phase,
                                                      LineShare share, MemoryLine<Real> line,
                                                      Real edge) {
    constexpr int middle = (Least + Most) / 2;
    if constexpr (Least < Most) {
      phase.routine <= middle ? run_routine<Least, middle>(team, phase, share, line, edge)
                              : run_routine<middle + 1, Most>(team, phase, share, line, edge);
    } else if constexpr (Least <= max_radix) {
      run_butterflies<Least, may_fuse>(team, phase.stage, phase.count, phase.table, share, line,
                                       phase.duties);
    } else if constexpr (Least < first_sample_load) {
      constexpr auto side = static_cast<SweepSide>((Least - first_sweep_before) % 3);
      run_sweep<(Least < first_sweep_after), side>(team, phase.sweep, phase.count, phase.table,
                                                   share, line, edge);
    } else if constexpr (Least < first_sample_store) {
      load_samples<(Least > first_sample_load)>(team, phase.load, phase.table, share, line, edge);
    } else {
      store_samples<(Least > first_sample_store)>(team, phase.table, share, line, edge);
    }
  }
};

}  // namespace emmer::detail::inline EMMER_ISA::fourier::gpu
