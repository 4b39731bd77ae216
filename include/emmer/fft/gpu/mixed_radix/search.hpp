#pragma once

// The mixed-radix kernel's quickest layout for a grid.

#include <algorithm>
#include <functional>
#include <limits>
#include <utility>
#include <vector>

#include "emmer/backend/space.hpp"
#include "emmer/fft/gpu/mixed_radix/cost.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier::gpu {

/// Positions must fit in the 16 bits of a table's entry.
inline constexpr Index max_mixed_radix_points = 32767;

/// Counted in reals, it must fit in an int.
inline constexpr Index max_mixed_radix_stride = (1 << 30) - 1;

/// Calls visit(layout, terms) for each layout of a grid that has the fewest stages. No saving pays
/// for a further one.
template <class Real, class In, class Out>
class LayoutSearch {
 public:
  using Visit = std::function<void(MixedRadixLayout const&, Terms const&)>;

  static void run(MixedRadixShape const& shape, int offered_bytes, CostTable const& table,
                  Visit const& visit) {
    LayoutSearch self(shape, offered_bytes, table, visit);
    std::vector<int> forms;
    for (int stages = 2; stages <= max_mixed_radix_stages && !self.has_found_; ++stages)
      self.search(stages, 0, shape.grid.extents[0], mixed_radix_forms<Real> - 1, forms);
  }

 private:
  using Kernel = MixedRadixKernel<Real, In, Out>;
  static constexpr TransformKind kind = kind_of<In, Out>;
  static constexpr int cell_bytes = sizeof(Complex<Real>);
  static constexpr int most_first_registers = 48;

  LayoutSearch(MixedRadixShape const& shape, int offered_bytes, CostTable const& table,
               Visit const& visit)
      : shape_(shape), offered_bytes_(offered_bytes), table_(table), visit_(visit) {}

  /// Any radix may be first. The others fall along each axis, so that the last writes long runs.
  void search(int stages, int axis, int rest, int most_form, std::vector<int>& forms) {
    if (rest == 1 && axis + 1 < GridShape::max_axes)
      return search(stages, axis + 1, shape_.grid.extents[axis + 1], mixed_radix_forms<Real> - 1,
                    forms);
    if (std::ssize(forms) == stages && rest == 1) {
      MixedRadixLayout const trial(kind, shape_, forms, mixed_radix_prime_pairs<Real>);
      shape_.across ? choose_interleaved_team(trial) : choose_team(trial);
    }
    if (std::ssize(forms) == stages - 1 && suits_prime_sums(rest)) {
      forms.push_back(prime_form);
      search(stages, axis, 1, most_form, forms);
      forms.pop_back();
    }
    for (int form = most_form; form >= 0 && std::ssize(forms) < stages; --form) {
      if (rest % mixed_radices[form] != 0) continue;
      forms.push_back(form);
      search(stages, axis, rest / mixed_radices[form], forms.size() == 1 ? most_form : form, forms);
      forms.pop_back();
    }
  }

  bool suits_prime_sums(int rest) const {
    return shape_.grid.points() == shape_.grid.extents[0] && rest > max_mixed_radix &&
           rest <= max_summed_prime &&
           std::ranges::none_of(mixed_radices, [&](int radix) { return rest % radix == 0; });
  }

  int fitting_cells(MixedRadixLayout const& trial) const {
    return greater(backend::max_scratch_bytes_for(trial.team_size), offered_bytes_) / cell_bytes;
  }

  /// Its transforms fill two sectors of memory or more, and all their rows fit in scratch.
  void choose_interleaved_team(MixedRadixLayout trial) {
    constexpr int least_width = 64 / lesser(sizeof(In), sizeof(Out));
    for (trial.team_size = 32; trial.team_size <= Kernel::threads; trial.team_size += 32) {
      for (trial.width = least_width;
           trial.width < ButterflyEntry::idle && trial.cells() <= fitting_cells(trial);
           trial.width *= 2) {
        if (trial.rounds(0) * trial.digits[0].radix <= most_first_registers) consider(trial);
      }
    }
  }

  void choose_team(MixedRadixLayout trial) {
    MixedRadixRows& rows = trial.rows;
    for (trial.team_size = 32; trial.team_size <= Kernel::threads; trial.team_size += 32) {
      int const fitting_rows = fitting_cells(trial) / rows.pitch;
      if (fitting_rows == 0) return;
      rows.at_once = static_cast<int>(ceil_div(rows.count, ceil_div(rows.count, fitting_rows)));
      int const widest = clamped(fitting_rows / rows.count, 1, ButterflyEntry::idle);
      // For each number of first rounds, the most transforms that it can take.
      trial.width = 0;
      for (int rounds = 1;
           trial.width < widest && rounds * trial.digits[0].radix <= most_first_registers;
           ++rounds) {
        int const width = clamped(rounds * trial.team_size / rows.first_butterflies, 1, widest);
        if (std::exchange(trial.width, width) != width) consider(trial);
      }
    }
  }

  void consider(MixedRadixLayout const& trial) {
    int const waiting = trial.rows.waiting() * trial.rounds(0) * Kernel::columns_a_butterfly;
    if (waiting > (trial.digits[0].radix < least_radix_of_turns ? 0 : Kernel::max_waiting)) return;
    int const teams = resident_teams_of<Kernel>(trial, cell_bytes, table_);
    if (waiting > 0 && teams > 2) return;  // The cache would not keep so many teams' rows.
    has_found_ = true;
    visit_(trial, terms_of(trial, cell_bytes, teams, table_));
  }

  MixedRadixShape shape_;
  int offered_bytes_;
  CostTable const& table_;
  Visit const& visit_;
  bool has_found_ = false;
};

template <class Real, class In, class Out>
struct QuickestLayout {
  MixedRadixLayout layout;
  double cost = std::numeric_limits<double>::infinity();

  QuickestLayout(Index /*key*/, MixedRadixShape const& shape, int offered_bytes,
                 CostTable const& table) {
    LayoutSearch<Real, In, Out>::run(
        shape, offered_bytes, table, [&](MixedRadixLayout const& trial, Terms const& terms) {
          if (double const own_cost = cost_of<Real>(terms, table); own_cost < cost) {
            layout = trial;
            cost = own_cost;
          }
        });
  }

  bool exists() const { return layout.stage_count > 0; }
};

}  // namespace emmer::detail::inline EMMER_ISA::fourier::gpu
