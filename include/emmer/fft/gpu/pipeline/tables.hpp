#pragma once

// What a Context keeps for a step of the pipeline kernel: its tables as one array, and its phases.

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstdint>
#include <vector>

#include "emmer/backend/space.hpp"
#include "emmer/core/workspace.hpp"
#include "emmer/fft/gpu/pipeline/kernel.hpp"
#include "emmer/fft/gpu/pipeline/layout.hpp"
#include "emmer/fft/math/tap_tables.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier::gpu {

/// How a line gets between memory and its cells.
enum class Access : std::uint8_t {
  cells,          ///< Complex elements, or a real signal's aligned pairs, by a stage.
  half_spectrum,  ///< By a sweep, as are
  coefficients,   ///< those of a transform of type 2 or 3.
  samples,        ///< Any real elements, by a phase of their own.
  none            ///< The spectrum of a fused step stays in scratch.
};

/// `has_pairs` if a real signal's samples lie in aligned pairs.
inline Access access_for(LineTransform const& transform, bool is_input, bool has_pairs) {
  if (is_input ? transform.loads_complex() : transform.stores_complex())
    return transform.is_real ? Access::half_spectrum : Access::cells;
  if (transform.type() == (is_input ? 3 : 2)) return Access::coefficients;
  bool const is_even = transform.length > 0 && transform.length % 2 == 0;
  return has_pairs && transform.is_fourier() && is_even ? Access::cells : Access::samples;
}

/// All that a step's tables and phases depend on.
struct StepKind {
  LineTransform transform;
  bool is_fused;
  Access in;
  Access out;

  Index key() const {
    return transform.key() << 5 | static_cast<int>(in) << 3 | static_cast<int>(out) << 1 |
           (is_fused ? 1 : 0);
  }
};

/// Phases count their cells from the tile's first, and are all `across`.
template <class Real>
class StepProgram {
 public:
  explicit StepProgram(StepKind const& kind) : layout_(kind.transform.points()) {
    list_stages();
    if (!kind.is_fused) {
      add_direction(kind.transform, false, kind.in, kind.out);
      return;
    }
    add_direction(kind.transform, false, kind.in, Access::none);
    first_cell_ = multiplies_in_place(kind.transform) ? 0 : layout_.cells();
    spectrum.count = static_cast<int>(kind.transform.kept);
    spectrum.is_complex = kind.transform.is_fourier();
    spectrum.inverse_offset = 2 * first_cell_;
    add_direction(kind.transform.inverted(), true, Access::none, kind.out);
  }

  /// Of a line in scratch.
  int cells() const { return first_cell_ + layout_.cells(); }

  std::vector<PipelinePhase> phases;
  std::vector<TableWord> tables;
  FusedSpectrum spectrum = {};

 private:
  /// Returns where the arrays lie, one after the other.
  template <class... T>
  int add_table(std::vector<T> const&... arrays) {
    std::size_t const start = tables.size() * sizeof(TableWord);
    tables.resize(tables.size() + ceil_div(((arrays.size() * sizeof(T)) + ...), sizeof(TableWord)));
    auto* next = reinterpret_cast<unsigned char*>(tables.data()) + start;
    ((next = std::copy_n(reinterpret_cast<unsigned char const*>(arrays.data()),
                         arrays.size() * sizeof(T), next)),
     ...);
    return static_cast<int>(start);
  }

  PipelinePhase& add_phase(int routine, int table, Index count = 0) {
    return phases.emplace_back(PipelinePhase{static_cast<std::uint8_t>(routine),
                                             0,
                                             true,
                                             first_cell_,
                                             static_cast<int>(count),
                                             table,
                                             {}});
  }

  void list_stages() {
    for (int s = 0, span = layout_.points; s < layout_.stage_count; span /= layout_.radices[s++]) {
      int const radix = layout_.radices[s];
      int const gap = span / radix;
      auto const roots = roots_of_unity<Real>(span);
      std::vector<Complex<Real>> twiddles;
      for (int const power : tabled_powers) {
        for (int j = 0; j < gap && power < radix && gap > 1; ++j)
          twiddles.push_back(roots[power * j]);
      }
      add_phase(radix, add_table(twiddles), layout_.points / radix).stage = {
          Divisor::of(s == 0 ? 1 : layout_.rows()), layout_.row_pitch(), Divisor::of(gap),
          s == 0 ? layout_.row_pitch() : gap};
    }
    stages_.swap(phases);
  }

  void add_direction(LineTransform const& transform, bool transposed, Access in, Access out) {
    auto const place = [&](bool of_output) {
      return [this, of_output](Index cell) {
        return of_output ? layout_.place_of_output(cell) : layout_.place_of_input(cell);
      };
    };
    TapTables<Real> const taps(transform, place(transposed), place(!transposed));
    LoadCounts const counts{static_cast<int>(taps.repeats.size()),
                            static_cast<int>(taps.zeros.size())};
    int const weighted =
        transform.is_sine() || transform.type() == 1 || transform.type() == 4 ? 1 : 0;

    if (in == Access::samples)
      add_phase(first_sample_load + weighted, add_table(taps.loads, taps.repeats, taps.zeros))
          .load = counts;
    if (in == Access::none && !transform.is_fourier()) {
      spectrum.inverse_loads = add_table(taps.loads, taps.repeats, taps.zeros);
      spectrum.inverse_counts = counts;
    }
    add_sweep(first_sweep_before, taps.before, in);
    for (int s = 0; s < layout_.stage_count; ++s) {
      PipelinePhase& phase =
          phases.emplace_back(stages_[transposed ? layout_.stage_count - 1 - s : s]);
      phase.first_cell = first_cell_;
      phase.duties = (transposed ? is_transposed : 0) | (s == 0 && in == Access::cells ? loads : 0);
    }
    if (out == Access::cells)
      phases.back().duties |= stores | (transform.is_inverse ? stores_backwards : 0);
    add_sweep(first_sweep_after, taps.after, out);
    if (out == Access::samples) add_phase(first_sample_store + weighted, add_table(taps.stores));
    if (out == Access::none) add_phase(multiplication, add_table(taps.stores));
  }

  void add_sweep(int first_routine, SweepTable<Real> const& sweep, Access access) {
    if (!sweep.form.exists()) return;
    std::vector<Complex<Real>> factors;
    for (auto const factor :
         {&SweepFactors<Real>::mixing, &SweepFactors<Real>::low, &SweepFactors<Real>::high}) {
      for (auto const& of_pair : sweep.factors) factors.push_back(of_pair.*factor);
      if (!sweep.form.twiddles) break;
    }
    SweepSide side =
        access == Access::half_spectrum ? SweepSide::half_spectrum : SweepSide::scratch;
    if (access == Access::coefficients) side = SweepSide::coefficients;
    add_phase(first_routine + static_cast<int>(side), add_table(factors, sweep.pairs),
              std::ssize(sweep.pairs))
        .sweep = {layout_.points, sweep.form};
  }

  LineLayout layout_;
  std::vector<PipelinePhase> stages_;
  int first_cell_ = 0;
};

/// The most that a step with some transform needs, however its data lies.
template <class Real>
struct StepFootprint {
  int cells = 0;
  int phases = 0;
  int widest = 0;  ///< A tile's lines: a power of two, or 0 if the kernel cannot take the step.

  StepFootprint(Index /*key*/, LineTransform const& transform, bool is_fused) {
    if (!LineLayout(transform.points()).exists()) return;
    LineTransform const last = is_fused ? transform.inverted() : transform;
    StepProgram<Real> const program(
        {transform, is_fused, access_for(transform, true, false), access_for(last, false, false)});
    cells = program.cells();
    phases = static_cast<int>(program.phases.size());
    // All resident teams fit in the 228 KiB of a large multiprocessor, with what Kokkos adds.
    int const room = lesser(backend::max_scratch_bytes_for(pipeline_threads),
                            (228 / pipeline_teams<Real> - 2) << 10) -
                     ticket_bytes - static_cast<int>(program.tables.size() * sizeof(TableWord));
    widest = pipeline_threads;
    while (widest > 0 && tile_bytes<Real>(cells, widest) > lesser(room, backend::max_scratch_bytes))
      widest /= 2;
  }
};

template <class Real, class Space>
struct PipelineTables {
  std::vector<PipelinePhase> phases;
  FusedSpectrum spectrum;
  Kokkos::View<TableWord*, typename Space::memory_space> words;

  PipelineTables(Index /*key*/, StepKind const& kind, Space const& space) {
    StepProgram<Real> const program(kind);
    phases = program.phases;
    spectrum = program.spectrum;
    if (!program.tables.empty())
      words = upload<TableWord>(space, "emmer::fft::table", program.tables);
  }

  Index bytes() const { return static_cast<Index>(words.size() * sizeof(TableWord)); }
};

}  // namespace emmer::detail::inline EMMER_ISA::fourier::gpu
