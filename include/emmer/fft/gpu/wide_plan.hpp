#pragma once

// The wide kernel's stages, teams and tables for a length, and its launch.

#include <algorithm>
#include <limits>
#include <type_traits>
#include <vector>

#include "emmer/arch/launch.hpp"
#include "emmer/core/workspace.hpp"
#include "emmer/fft/gpu/plans.hpp"
#include "emmer/fft/gpu/wide.hpp"

namespace emmer::detail::fourier::gpu {

/// The quickest layout of a length, if it has any. Radices fall from stage to stage, so that most
/// loads are under way at once, and the last stage writes long runs.
template <class Real, bool IsReal>
struct WideChoice {
  WideLayout layout = {};
  int team_size = 0;
  double cost = std::numeric_limits<double>::infinity();  ///< In the units of Radices::cost.

  template <class Space>
  WideChoice(Context<Space>& /*context*/, Index length) {
    std::vector<int> forms;
    if (length <= max_turns * Index{scratch_cells})
      search(static_cast<int>(length), static_cast<int>(length), forms);
  }
  static Index bytes() { return 0; }

 private:
  using Kernel = WideKernel<Real>;
  static constexpr int scratch_cells = arch::max_scratch_bytes / sizeof(Complex<Real>);
  static constexpr int max_turns = 4;
  static constexpr int usual_threads = 128;

  void search(int length, int rest, std::vector<int>& forms) {
    if (rest == 1 && forms.size() > 1) consider(length, forms);
    if (std::ssize(forms) == max_wide_stages) return;
    for (int form = forms.empty() ? wide_forms - 1 : forms.back(); form >= 0; --form) {
      if (rest % wide_radices[form] != 0) continue;
      forms.push_back(form);
      search(length, rest / wide_radices[form], forms);
      forms.pop_back();
    }
  }

  void consider(int length, std::vector<int> const& forms) {
    int const radix = wide_radices[forms.front()];
    int const columns = length / radix;
    int const rows = IsReal ? radix / 2 + 1 : radix;
    int const fitting_rows = scratch_cells / (columns | 1);
    if (fitting_rows == 0) return;
    auto const turns = static_cast<int>(ceil_div(rows, fitting_rows));
    auto const turn_rows = static_cast<int>(ceil_div(rows, turns));
    if (turns > 1 &&
        (IsReal || turns > max_turns || radix < least_radix_of_turns ||
         (rows - turn_rows) * ceil_div(columns, Kernel::threads) > Kernel::max_waiting))
      return;
    auto const stages = static_cast<int>(forms.size());
    // Fitted to an H100's times for 700 lengths.
    double const own_cost = 66 + 25 * stages + 70.0 / wide_radices[forms.back()] + 52 * (turns - 1);
    if (own_cost >= cost) return;

    cost = own_cost;
    layout = WideLayout{{}, stages, rows, Divisor::of(turn_rows), columns | 1, 1};
    for (int s = 0, done = 1, twiddles = 0; s < stages; ++s) {
      int const own = wide_radices[forms[s]];
      layout.stages[s] = {
          Divisor::of(own),    forms[s], Divisor::of(s == 0 ? columns : columns / own),
          length / done / own, done,     twiddles};
      twiddles += s == 0 ? 0 : loaded_powers(own) * done;
      done *= own;
    }
    int const fitting_transforms = greater(fitting_rows / rows, 1);
    IsReal ? choose_real_team(columns, fitting_transforms)
           : choose_team(columns, fitting_transforms);
  }

  /// A thread a first butterfly, in small teams that fill their waves. Turns wait for the cache,
  /// and need all the threads that they can get.
  void choose_team(int columns, int fitting_transforms) {
    auto const threads = [&] { return layout.width * columns; };
    while (layout.width < fitting_transforms &&
           (threads() < 48 || 4 * threads() < 3 * round_up(threads(), 32)))
      ++layout.width;
    team_size = lesser(static_cast<int>(round_up(threads(), 32)),
                       layout.waiting_rows() > 0 ? Kernel::threads : usual_threads);
  }

  /// Real signals have about half as many later butterflies as first ones, so no team has a thread
  /// for each of both. It takes the number of transforms that fills its threads' rounds best.
  void choose_real_team(int columns, int fitting_transforms) {
    constexpr int most_cells = 21 * usual_threads;  // With more, scratch would keep teams waiting.
    auto const rounds_a_transform = [&](int width) {
      Index rounds = 1;
      for (int s = 0; s < layout.stage_count; ++s) {
        int const butterflies = layout.stages[s].butterflies.value * (s == 0 ? 1 : layout.rows);
        rounds += ceil_div(Index{width} * butterflies, usual_threads);
      }
      return static_cast<double>(rounds) / width;
    };
    team_size = usual_threads;
    int const most = lesser(fitting_transforms, most_cells / (layout.rows * columns));
    for (int width = 2; width <= most; ++width) {
      if (rounds_a_transform(width) < rounds_a_transform(layout.width)) layout.width = width;
    }
  }
};

/// For each later stage and each of its loaded powers, the twiddles of the outputs so far. For real
/// signals, also the places of their half spectra.
template <class Real, bool IsReal, class Space>
struct WidePlan {
  Table<Real, Space> twiddles;
  Kokkos::View<HalfPlaces*, typename Space::memory_space> places;

  WidePlan(Context<Space>& context, Index length) {
    WideLayout const& layout = plan_for<WideChoice<Real, IsReal>>(context, length).layout;
    Roots<Real> const root(length);
    std::vector<Complex<Real>> entries;
    for (int s = 1; s < layout.stage_count; ++s) {
      WideStage const& stage = layout.stages[s];
      for (int i = 0; i < loaded_powers(stage.radix.value); ++i) {
        for (Index k = 0; k < stage.done; ++k)
          entries.push_back(root(k * loaded_power(i) * stage.gap));
      }
    }
    twiddles = {context.space(), entries};
    if constexpr (IsReal) {
      std::vector<HalfPlaces> listed(length / 2 + 1);
      for (int k = 0; k < std::ssize(listed); ++k) listed[k] = HalfPlaces::of(layout, k);
      places = upload<HalfPlaces>(context.space(), "emmer::fft::table", listed);
    }
  }

  Index bytes() const {
    return twiddles.bytes() + static_cast<Index>(places.size() * sizeof(HalfPlaces));
  }
};

/// The same batch, with its strides counted in reals.
template <class Real, class In, class Out>
Batch<Real, Real, Real> in_reals(Batch<Real, In, Out> const& batch) {
  auto const scaled = [](Dimension axis) {
    return Dimension{axis.extent, axis.in_stride * (is_complex<In> ? 2 : 1),
                     axis.out_stride * (is_complex<Out> ? 2 : 1)};
  };
  return {reinterpret_cast<Real const*>(batch.in),
          reinterpret_cast<Real*>(batch.out),
          scaled(batch.along),
          scaled(batch.across),
          {scaled(batch.outer[0]), scaled(batch.outer[1])},
          batch.scale};
}

template <class Space, class Real, class In, class Out>
void launch_wide(Context<Space>& context, Batch<Real, In, Out> const& batch, bool inverse) {
  constexpr bool is_real = !std::is_same_v<In, Out>;
  Index const length = batch.along.extent;
  auto const& choice = plan_for<WideChoice<Real, is_real>>(context, length);
  auto const& plan = plan_for<WidePlan<Real, is_real, Space>>(context, length);
  if (is_rehearsing(context)) return;
  WideLayout const& layout = choice.layout;
  Index const input_bytes = (is_complex<Out> ? length : length / 2 + 1) * Index{sizeof(In)};
  arch::launch_teams(context.space(), "emmer::fft::wide", batch.groups(layout.width),
                     layout.row_cell(layout.width, 0) * static_cast<int>(sizeof(Complex<Real>)),
                     WideKernel<Real>{in_reals(batch), is_real, inverse,
                                      Divisor::of(ceil_div(input_bytes, arch::gpu_line_bytes)),
                                      Divisor::of(length / 2 + 1), layout, plan.twiddles.data(),
                                      plan.places.data(), choice.team_size});
}

}  // namespace emmer::detail::fourier::gpu
