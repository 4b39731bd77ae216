#pragma once

// Cuts a pass into tiles, and launches it.

#include <algorithm>
#include <bit>

#include "emmer/arch/launch.hpp"
#include "emmer/fft/gpu/kernel.hpp"
#include "emmer/fft/gpu/plans.hpp"

namespace emmer::detail::fourier::gpu {

/// Finds where the port's windows cut the columns, and whether its elements are aligned words.
template <class T, class Real>
void prepare_port(Port<T>& port, Pass<Real> const& pass, Index Offsets::* stride, Index length) {
  port.whole = port.im_offset == 1 && port.step % 2 == 0 &&
               arch::is_aligned(port.data, 2 * sizeof(Real)) &&
               port.re.positions.begin == port.im.positions.begin &&
               port.re.positions.end == port.im.positions.end;
  for (Axis const& axis : pass.axes) port.whole &= axis.extent == 1 || axis.stride.*stride % 2 == 0;
  for (Window* const window : {&port.re, &port.im}) {
    window->begin = Bound::in_grid(window->positions.begin, pass.columns, length);
    window->end = Bound::in_grid(window->positions.end, pass.columns, length);
  }
}

template <class Real>
class TilePlanner {
 public:
  TilePlanner(Pass<Real> const& pass, Radices const& radices, Index length,
              FftSettings const& settings)
      : pass_(pass),
        radices_(radices),
        settings_(settings),
        needs_(radices.needs(filters())),
        length_(static_cast<int>(length)) {
    choose_axes();
    choose_layout();
  }

  /// `stages` are those there and back.
  Tiling tiling(std::vector<Stage> const& stages) const {
    Tiling tiling = tiling_;
    int const there = static_cast<int>(radices_.there().size());
    tiling.stage_count = filters() ? static_cast<int>(stages.size()) : there;
    tiling.last_forward_stage = there - 1;
    for (int s = 0; s < tiling.stage_count; ++s) {
      Stage& stage = tiling.stages[s] = stages[s];
      stage.threads =
          numbering(s == tiling.stage_count - 1 && turns_threads() ? writes_across_ : reads_across_,
                    stage.gap.value);
      stage.write_pitch = tiling.cell({0, stage.done.value}, stage.padding);
      stage.read_pitch = tiling.cell({0, stage.gap.value}, stage.padding);
    }
    if (int const prime = radices_.prime(); prime > 0) {
      int const threads = radices_.threads_a_prime_dft();
      tiling.prime = {prime, Divisor::of(length_ / prime),
                      numbering(reads_across_, length_ / prime * threads), threads};
    }
    return tiling;
  }

  int legs() const { return needs_.legs; }
  Index teams() const { return teams_; }
  int team_size() const { return static_cast<int>(round_up(width_ * needs_.threads, 32)); }
  int scratch_bytes() const { return scratch_bytes_; }

 private:
  static constexpr int element_bytes = 2 * sizeof(Real);
  static constexpr int line_elements = 128 / element_bytes;

  bool filters() const { return pass_.filter.spectrum != nullptr; }
  /// Whether the last stage follows an exchange, where threads can change their direction.
  bool turns_threads() const { return (filters() ? radices_.back() : radices_.there()).size() > 1; }
  bool must_park() const {
    return pass_.exit.untangle.pairs != 0 || pass_.filter.pairing.pairs != 0;
  }
  Numbering numbering(bool across, int length) const {
    return {Divisor::of(across ? width_ : length), across};
  }

  /// Tiles run across the axis along which the input's neighbours lie, or else the output's.
  void choose_axes() {
    Axis axes[max_axes + 1];
    Axis* const end = std::copy_if(pass_.axes, pass_.axes + max_axes, axes,
                                   [](Axis const& axis) { return axis.extent > 1; });
    reads_across_ =
        std::any_of(axes, end, [&](Axis const& axis) { return axis.stride.in < pass_.in.step; });
    Index Offsets::* const stride = reads_across_ ? &Offsets::in : &Offsets::out;
    for (Axis* axis = axes; axis < end; ++axis) {
      std::swap(*axis, *std::min_element(axis, end, [&](Axis const& a, Axis const& b) {
        return a.stride.*stride < b.stride.*stride;
      }));
    }
    writes_across_ = end > axes && axes[0].stride.out < pass_.out.step;

    Axis* next = axes;
    Axis const inner = end - axes > 1 && 2 * axes[0].extent <= wanted_width() ? *next++ : Axis{};
    Axis const across = *next;
    auto const run = static_cast<int>(lesser(wanted_width() / inner.extent, across.extent));
    width_ = tiling_.width = static_cast<int>(run * inner.extent);
    tiling_.last_width = static_cast<int>(((across.extent - 1) % run + 1) * inner.extent);
    tiling_.inner = inner.stride;
    tiling_.inner_extent = Divisor::of(inner.extent);
    tiling_.across = across.stride;
    *next = {ceil_div(across.extent, run), Offsets{}.moved(run, across.stride)};
    do {
      teams_ *= next->extent;
      if (next->extent > 1) tiling_.digits[tiling_.digit_count++] = TileDigit::of(*next);
    } while (++next < end);
    require(teams_ < Index{1} << 32, "fft", "the batch needs ", teams_,
            " teams, but the most is 2^32");
    if (pass_.backwards) tiling_.reversal = static_cast<std::uint32_t>(teams_ - 1);
  }

  /// Teams are small, so that barriers stop few threads, but fill their waves; across, they use
  /// whole lines if scratch allows.
  int wanted_width() const {
    int const threads = needs_.threads;
    int const capacity = radices_.template capacity<Real>(filters(), must_park());
    int const in_one_turn = greater(radices_.template capacity<Real>(filters(), true), 1);
    if (reads_across_ || writes_across_) {
      int width = static_cast<int>(round_up(
          ceil_div(greater(settings_.gpu_interleaved_team_threads, 1), threads), line_elements));
      // Half a line is better than a team that has its multiprocessor to itself.
      if (width == line_elements && 2 * width * threads > max_threads<Real>(max_radix)) width /= 2;
      return width <= capacity ? width : static_cast<int>(std::bit_floor(unsigned(capacity)));
    }
    int width = static_cast<int>(ceil_div(greater(settings_.gpu_team_threads, 1), threads));
    while (width < in_one_turn && 8 * Index{width} * threads < 7 * round_up(width * threads, 32))
      ++width;
    return lesser(width, in_one_turn);
  }

  void choose_layout() {
    int const cells = needs_.cells;
    tiling_.parts_in_turn = width_ * cells * element_bytes > arch::max_scratch_bytes;
    int const cell_bytes = tiling_.parts_in_turn ? element_bytes / 2 : element_bytes;
    int rows = width_;
    if (reads_across_ || writes_across_) {
      // An odd pitch suits threads along a transform as well as those across the tile.
      if (reads_across_ != writes_across_ &&
          (width_ | 1) * cells * cell_bytes <= arch::max_scratch_bytes) {
        rows = width_ | 1;
      }
      tiling_.transform_pitch = 1;
      tiling_.element_pitch = rows;
    } else {
      tiling_.transform_pitch = cells;
      tiling_.element_pitch = 1;
    }

    tiling_.tangles_in_scratch =
        pass_.entry.tangle.pairs != 0 && pass_.columns == 1 && !tiling_.parts_in_turn;

    // Threads that write runs of less than two sectors leave the cache to piece them together.
    int const last_gap = radices_.gap((filters() ? radices_.back() : radices_.there()).back());
    bool const ragged = (!writes_across_ && last_gap * element_bytes < 64) ||
                        (!turns_threads() && reads_across_ != writes_across_);
    bool const untangles = pass_.exit.untangle.pairs != 0;
    tiling_.writes_from_scratch =
        (untangles && !pass_.out.whole) || (ragged && !tiling_.parts_in_turn);
    Index const end = greater(pass_.out.re.positions.end, pass_.out.im.positions.end);
    tiling_.written_length =
        static_cast<int>(untangles ? pass_.exit.untangle.pairs / 2 + 1
                                   : lesser<Index>(ceil_div(end, pass_.columns), length_));
    tiling_.output_is_dense =
        !untangles && !reads_across_ && !writes_across_ && pass_.columns == 1 && pass_.out.whole &&
        pass_.out.re.positions.begin == 0 && pass_.out.step == 2 &&
        tiling_.inner_extent.value == 1 && tiling_.across.out == 2 * tiling_.written_length;
    tiling_.writers = numbering(writes_across_, tiling_.written_length);

    int const shared_twiddles =
        pass_.twiddle_unit != 0 ? width_ * radices_.there().front().legs : 0;
    scratch_bytes_ = greater(rows * cells * cell_bytes, shared_twiddles * element_bytes);
  }

  Pass<Real> const& pass_;
  Radices const& radices_;
  FftSettings settings_;
  Radices::Needs needs_;
  int length_;
  Tiling tiling_{};
  bool reads_across_ = false;
  bool writes_across_ = false;
  int width_ = 1;
  Index teams_ = 1;
  int scratch_bytes_ = 0;
};

/// For whichever Pairing a pass has, at the stage where it is used.
template <class Real>
void fill_leg_roots(Pass<Real>& pass, Tiling const& tiling) {
  auto const fill = [&](Pairing<Real> const& pairing, int s) {
    for (int r = 1; r < tiling.stages[s].legs && pairing.pairs != 0; ++r) {
      auto const [re, im] =
          wide_root<Real>(Index{r} * tiling.stages[s].gap.value * pass.columns, 2 * pairing.pairs);
      pass.leg_roots[r] = {static_cast<Real>(re), static_cast<Real>(im)};
    }
  };
  fill(pass.entry.tangle, 0);
  fill(pass.filter.pairing, tiling.last_forward_stage);
  fill(pass.exit.untangle, tiling.stage_count - 1);
}

/// The length must fit.
template <class Space, class Real>
void launch_pass(Context<Space>& context, char const* label, Pass<Real> pass, Index length) {
  prepare_port(pass.in, pass, &Offsets::in, length);
  prepare_port(pass.out, pass, &Offsets::out, length);
  Radices const& radices = plan_for<RadixPlan>(context, length);
  auto const& stages = plan_for<StagePlan<Real, Space>>(context, length);
  TilePlanner<Real> const planner(pass, radices, length, settings_of<FftSettings>(context));
  Tiling const tiling = planner.tiling(stages.stages());
  fill_leg_roots(pass, tiling);
  auto const launch = [&]<class Kernel>(std::type_identity<Kernel>) {
    arch::launch_teams(context.space(), label, planner.teams(), planner.scratch_bytes(),
                       Kernel{pass, tiling, stages.table(), planner.team_size()});
  };
  if (radices.prime() != 0 || pass.filter.pairing.pairs != 0) {
    launch(std::type_identity<PassKernel<Real, max_radix, true>>{});
  } else if (planner.legs() > few_legs) {
    launch(std::type_identity<PassKernel<Real, max_radix>>{});
  } else {
    launch(std::type_identity<PassKernel<Real, sizeof(Real) == 4 ? few_legs : max_radix>>{});
  }
}

}  // namespace emmer::detail::fourier::gpu
