#pragma once

// A step that no kernel takes whole, since its lines are too long or have a large prime. A chunk of
// them is loaded into a buffer, gets a plain complex transform there, and is stored.

#include <Kokkos_Core.hpp>
#include <optional>

#include "emmer/backend/space.hpp"
#include "emmer/fft/axis_step.hpp"
#include "emmer/fft/math/tap_tables.hpp"
#include "emmer/fft/root_table.hpp"
#include "emmer/primitives/divisor.hpp"
#include "emmer/primitives/launch.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier {

/// Loads or stores one chunk. A task is a run of one line's cells or outputs.
template <class Real, bool Loads>
struct BufferEnd {
  std::conditional_t<Loads, Real const, Real>* data;
  Index step;  ///< In reals.
  int reals;   ///< Of an element.
  LineSet lines;
  int parts;
  LineTransform transform;
  Sweep sweep;
  RootTable<Real> roots;
  TapWeights<Real> weights;
  Index chunk_lines;
  Index run;
  bool across;  ///< Whether neighbouring tasks take neighbouring lines.
  Complex<Real>* buffer = nullptr;
  Index first_line = 0;

  KOKKOS_FUNCTION Index count() const {
    return Loads ? transform.points() + 1 : transform.outputs();
  }
  Index tasks() const { return chunk_lines * ceil_div(count(), run); }

  KOKKOS_FUNCTION void operator()(Index task) const {
    Index const fast = take_digit(task, across ? chunk_lines : ceil_div(count(), run));
    Index const first = (across ? task : fast) * run;
    Index const end = lesser(first + run, count());
    Complex<Real>* const cells = buffer + (across ? fast : task) * (transform.points() + 1);
    // The last chunk repeats the last line, so that no stale cells are transformed.
    Index const wanted = first_line + (across ? fast : task);
    Index line = lesser(wanted, lines.count * parts - 1);
    if (!Loads && line != wanted) return;
    Index const part = take_digit(line, parts);
    LineOffsets const offsets = lines.offsets_of(line);
    auto* const elements = data + (Loads ? offsets.in : offsets.out) * reals + part;
    for (Index i = first; i < end; ++i) {
      if constexpr (Loads) {
        cells[i] = swept(i, [&](Index cell) { return load(elements, cell); });
      } else {
        store(cells, transform.output(i), elements + i * step);
      }
    }
  }

 private:
  template <class Cells>
  KOKKOS_FORCEINLINE_FUNCTION Complex<Real> swept(Index cell, Cells const& cell_at) const {
    if (!sweep.form.exists()) return cell_at(cell);
    Index const points = transform.points();
    Index const k = lesser(cell, points - cell);
    Complex<Real> low = cell_at(k);
    Complex<Real> high = cell_at(points - k);
    auto const factors = sweep.factors<Real>(k, points, roots);
    Loads ? sweep_before(sweep.form, k == 0, factors, low, high)
          : sweep_after(sweep.form, k == 0, factors, low, high);
    return EMMER_EITHER(cell == k, low, high);
  }

  KOKKOS_FUNCTION Complex<Real> load(Real const* elements, Index cell) const {
    auto const value_of = [&](Tap const& tap, int part) {
      return tap.index < 0
                 ? 0
                 : elements[tap.index * step + part] * weights.of(tap.negates, tap.is_edge);
    };
    if (!transform.loads_complex())
      return {value_of(transform.input(2 * cell), 0), value_of(transform.input(2 * cell + 1), 0)};
    Tap const tap = transform.input(cell);
    return {value_of(tap, 0), value_of(tap, 1)};
  }

  KOKKOS_FORCEINLINE_FUNCTION void store(Complex<Real> const* cells, Tap const& tap,
                                         Real* element) const {
    bool const is_whole = transform.stores_complex();
    Complex<Real> const value =
        swept(is_whole ? tap.index : tap.index / 2, [&](Index cell) { return cells[cell]; }) *
        weights.of(tap.negates, tap.is_edge);
    element[0] = is_whole || tap.index % 2 == 0 ? value.re : value.im;
    if (is_whole) element[1] = value.im;
  }
};

template <class Real>
struct BufferedChunks {
  BufferEnd<Real, true> loads;
  BufferEnd<Real, false> stores;

  template <class Space, class Transform>
  void run(Space const& space, Complex<Real>* buffer, Transform const& transform_buffer) const {
    auto [load, store] = *this;
    load.buffer = store.buffer = buffer;
    for (Index first = 0; first < load.lines.count * load.parts; first += load.chunk_lines) {
      load.first_line = store.first_line = first;
      launch_elements(space, "emmer::fft::load_buffer", load.tasks(), load);
      transform_buffer();
      launch_elements(space, "emmer::fft::store_buffer", store.tasks(), store);
    }
  }
};

template <class Real>
class BufferedStep {
 public:
  /// The buffer has up to `most_bytes`, or one line.
  BufferedStep(AxisStep<Real> const& step, Index most_bytes)
      : step_(step), lines_(step.lines()), pitch_(step.transform.points() + 1) {
    Index const count = lines_.count * step.parts();
    Index const most = greater<Index>(most_bytes / (pitch_ * Index{sizeof(Complex<Real>)}), 1);
    chunk_lines_ = ceil_div(count, ceil_div(count, most));
  }

  Index buffer_size() const { return chunk_lines_ * pitch_; }

  /// None where it would be of single points.
  std::optional<TransformStep<Complex<Real>>> transform_in(Complex<Real>* buffer) const {
    if (pitch_ == 2) return std::nullopt;
    return {{{buffer, buffer, {pitch_ - 1, 1, 1}, {chunk_lines_, pitch_, pitch_}, {}, 1}, false}};
  }

  /// Makes its tables.
  template <class Space>
  BufferedChunks<Real> prepare(Context<Space>& context) const {
    RootTable<Real> roots;
    if (step_.transform.is_real) roots = roots_for<Real>(context, step_.transform.root_order());
    return {end<Space, true>(step_.in, step_.in_reals, &Dimension::in_stride, roots),
            end<Space, false>(step_.out, step_.out_reals, &Dimension::out_stride, roots)};
  }

 private:
  template <class Space, bool Loads>
  BufferEnd<Real, Loads> end(auto* data, int reals, Index Dimension::* stride,
                             RootTable<Real> const& roots) const {
    bool const across = lines_.rank > 0 && lines_.dimensions[0].*stride < step_.along().*stride;
    // A GPU's thread fills a sector of the buffer where its neighbours have other lines.
    Index const gpu_run = across ? 4 : 1;
    return {data,
            step_.along().*stride * reals,
            reals,
            lines_,
            step_.parts(),
            step_.transform,
            Loads ? step_.transform.before() : step_.transform.after(),
            roots,
            Loads ? TapWeights<Real>::of_loads(step_.is_orthogonal)
                  : TapWeights<Real>::of_stores(step_.scale_with_gain(), step_.is_orthogonal),
            chunk_lines_,
            backend::is_gpu<Space> ? gpu_run : 64,
            across};
  }

  AxisStep<Real> step_;
  LineSet lines_;
  Index pitch_;
  Index chunk_lines_;
};

}  // namespace emmer::detail::inline EMMER_ISA::fourier
