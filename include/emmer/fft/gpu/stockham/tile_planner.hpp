#pragma once

// Cuts a pass into tiles, and lays a tile out in scratch.

#include <algorithm>
#include <bit>
#include <vector>

#include "emmer/backend/space.hpp"
#include "emmer/core/errors.hpp"
#include "emmer/fft/gpu/stockham/pass.hpp"
#include "emmer/fft/gpu/stockham/radices.hpp"
#include "emmer/fft/gpu/stockham/tile.hpp"
#include "emmer/fft/settings.hpp"
#include "emmer/primitives/divisor.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier::gpu {

template <class Real>
class TilePlanner {
 public:
  TilePlanner(StockhamPass<Real> const& pass, Radices const& radices, Index length,
              FftSettings const& settings)
      : pass_(pass),
        radices_(radices),
        settings_(settings),
        needs_(radices.needs(filters())),
        length_(static_cast<int>(length)) {
    choose_axes();
    choose_layout();
  }

  /// `stages` are those forward and backward.
  Tiling tiling(std::vector<Stage> const& stages) const {
    Tiling tiling = tiling_;
    int const forward = static_cast<int>(radices_.forward().size());
    tiling.stage_count = filters() ? static_cast<int>(stages.size()) : forward;
    tiling.last_forward_stage = forward - 1;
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
      tiling.prime = {Divisor::of(length_ / prime),
                      numbering(reads_across_, length_ / prime * threads), threads};
    }
    return tiling;
  }

  int registers() const { return needs_.registers; }
  Index teams() const { return teams_; }
  int team_size() const { return static_cast<int>(round_up(width_ * needs_.threads, 32)); }
  int scratch_bytes() const { return scratch_bytes_; }

 private:
  static constexpr int element_bytes = 2 * sizeof(Real);
  static constexpr int line_elements = 128 / element_bytes;

  bool filters() const { return pass_.filter.spectrum != nullptr; }
  /// Whether the last stage follows an exchange, where threads can change their direction.
  bool turns_threads() const {
    return (filters() ? radices_.backward() : radices_.forward()).size() > 1;
  }
  bool must_stage() const {
    return pass_.epilogue.postprocess.pairs != 0 || pass_.filter.pairs != 0;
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
    auto const stride = reads_across_ ? &Offsets::in : &Offsets::out;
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
      require_within_limit(teams_ < Index{1} << 32, "the batch needs at least ", teams_,
                           " teams, but must need fewer than 2^32");
      if (next->extent > 1) tiling_.digits[tiling_.digit_count++] = TileDigit::of(*next);
    } while (++next < end);
    if (pass_.backwards) tiling_.reversal = static_cast<std::uint32_t>(teams_ - 1);
  }

  /// Teams are small, so that barriers stop few threads, but fill their waves; across, they use
  /// whole lines if scratch allows.
  int wanted_width() const {
    int const threads = needs_.threads;
    if (reads_across_ || writes_across_) {
      int width = static_cast<int>(
          round_up(width_for(settings_.gpu_interleaved_team_threads), line_elements));
      // Half a line is better than a team that has its multiprocessor to itself.
      if (width == line_elements && 2 * width * threads > max_threads<Real>(max_radix)) width /= 2;
      int const most = greater(capacity(must_stage()), 1);
      return width <= most ? width : static_cast<int>(std::bit_floor(static_cast<unsigned>(most)));
    }
    int const most = greater(capacity(true), 1);
    int width = lesser(width_for(settings_.gpu_team_threads), most);
    while (width < most && 8 * Index{width} * threads < 7 * round_up(Index{width} * threads, 32))
      ++width;
    return width;
  }

  int width_for(int team_threads) const {
    return static_cast<int>(ceil_div(team_threads, needs_.threads));
  }

  int capacity(bool is_staged) const {
    return lesser(radices_.template capacity<Real>(filters(), is_staged),
                  backend::max_scratch_bytes / greater(shared_twiddle_bytes(), 1));
  }

  /// Of one transform, for continue_transform.
  int shared_twiddle_bytes() const {
    return pass_.twiddle_unit != 0 ? radices_.forward().front().registers * element_bytes : 0;
  }

  void choose_layout() {
    int const cells = needs_.cells;
    tiling_.turns =
        1 << ceil_log2(ceil_div(Index{width_} * cells * element_bytes, backend::max_scratch_bytes));
    int const cell_bytes = element_bytes / tiling_.turns;
    int rows = width_;
    if (reads_across_ || writes_across_) {
      // An odd pitch suits threads along a transform as well as those across the tile.
      if (reads_across_ != writes_across_ &&
          (width_ | 1) * cells * cell_bytes <= backend::max_scratch_bytes) {
        rows = width_ | 1;
      }
      tiling_.transform_pitch = 1;
      tiling_.element_pitch = rows;
    } else {
      tiling_.transform_pitch = cells;
      tiling_.element_pitch = 1;
    }

    Index const pairs = greater(pass_.prologue.preprocess.pairs, pass_.epilogue.postprocess.pairs);
    tiling_.first_staged = tiling_.turns > 1 ? static_cast<int>((pairs + 1) / 2) : 0;
    tiling_.preprocesses_in_scratch = pass_.prologue.preprocess.pairs != 0 && pass_.columns == 1 &&
                                      (tiling_.turns == 1 || (tiling_.turns == 2 && width_ == 1));

    // Threads that write runs of less than two sectors leave the cache to piece them together.
    int const last_gap =
        radices_.gap((filters() ? radices_.backward() : radices_.forward()).back());
    bool const ragged = (!writes_across_ && last_gap * element_bytes < 64) ||
                        (!turns_threads() && reads_across_ != writes_across_);
    bool const postprocesses = pass_.epilogue.postprocess.pairs != 0;
    tiling_.writes_from_scratch = (postprocesses && !pass_.out.whole) ||
                                  pass_.epilogue.to_pair_filter || (ragged && tiling_.turns == 1);
    Index const end = greater(pass_.out.re.positions.end, pass_.out.im.positions.end);
    tiling_.written_length =
        static_cast<int>(postprocesses && !pass_.epilogue.to_pair_filter
                             ? pass_.epilogue.postprocess.pairs / 2 + 1
                             : lesser<Index>(ceil_div(end, pass_.columns), length_));
    tiling_.output_is_dense =
        !postprocesses && !reads_across_ && !writes_across_ && pass_.columns == 1 &&
        pass_.out.whole && pass_.out.re.positions.begin == 0 && pass_.out.step == 2 &&
        tiling_.inner_extent.value == 1 && tiling_.across.out == 2 * tiling_.written_length;
    tiling_.writers = numbering(writes_across_, tiling_.written_length);

    scratch_bytes_ = greater(rows * cells * cell_bytes, width_ * shared_twiddle_bytes());
  }

  StockhamPass<Real> const& pass_;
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

}  // namespace emmer::detail::inline EMMER_ISA::fourier::gpu
