#pragma once

// A LineTransform as tables, for a kernel that keeps whole lines in scratch or cache.

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <numbers>
#include <vector>

#include "emmer/fft/math/line_transform.hpp"
#include "emmer/fft/math/roots.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier {

/// What the taps of a line's loads or stores multiply by.
template <class Real>
struct TapWeights {
  Real inner = 1;
  Real edge = 1;

  static TapWeights of_loads(bool is_orthogonal) {
    return {1, is_orthogonal ? std::numbers::sqrt2_v<Real> : 1};
  }

  static TapWeights of_stores(double scale, bool is_orthogonal) {
    return {static_cast<Real>(scale),
            static_cast<Real>(is_orthogonal ? scale / std::numbers::sqrt2 : scale)};
  }

  KOKKOS_FORCEINLINE_FUNCTION Real of(bool negates, bool is_edge) const {
    Real const weight = is_edge ? edge : inner;
    return negates ? -weight : weight;
  }
};

/// A Tap whose index is a *slot*: a real number's place in the kernel's copy of the line. A complex
/// element has that of its real part.
struct SlotTap {
  std::uint32_t bits;

  static SlotTap of(Index slot, Tap const& tap) {
    return {static_cast<std::uint32_t>(slot) | (tap.negates ? negates : 0) |
            (tap.is_edge ? is_edge : 0)};
  }

  KOKKOS_FORCEINLINE_FUNCTION int slot() const { return static_cast<int>(bits % is_edge); }

  template <class Real>
  KOKKOS_FORCEINLINE_FUNCTION Real weight(TapWeights<Real> const& weights) const {
    return weights.of((bits & negates) != 0, (bits & is_edge) != 0);
  }

  static constexpr std::uint32_t is_edge = 1U << 30;
  static constexpr std::uint32_t negates = 1U << 31;
};

struct CellPair {
  std::uint16_t low;
  std::uint16_t high;
};

template <class Real>
struct SweepTable {
  SweepForm form;
  std::vector<CellPair> pairs;
  std::vector<SweepFactors<Real>> factors;

  template <class Place>
  SweepTable(LineTransform const& transform, Sweep const& sweep, Place const& place)
      : form(sweep.form) {
    if (!form.exists()) return;
    Roots<Real> const root(transform.root_order());
    Index const points = transform.points();
    for (Index k = 0; 2 * k <= points; ++k) {
      pairs.push_back(
          {static_cast<std::uint16_t>(place(k)), static_cast<std::uint16_t>(place(points - k))});
      factors.push_back(sweep.factors<Real>(k, points, root));
    }
  }
};

template <class Real>
struct TapTables {
  /// For each input, and then for each of `repeats`.
  std::vector<SlotTap> loads;
  std::vector<int> repeats;    ///< The inputs that are loaded a second time, as a mirror image.
  std::vector<SlotTap> zeros;  ///< Of the input's type.
  std::vector<SlotTap> stores;
  SweepTable<Real> before;
  SweepTable<Real> after;

  /// The kernel's DFT takes cell c from place_before(c), and leaves it in place_after(c).
  template <class Before, class After>
  TapTables(LineTransform const& transform, Before const& place_before, After const& place_after)
      : loads(transform.inputs()),
        before(transform, transform.before(), place_before),
        after(transform, transform.after(), place_after) {
    auto const slot = [](Index index, bool is_cell, auto const& place) -> Index {
      return is_cell ? 2 * place(index) : 2 * place(index / 2) + index % 2;
    };
    std::vector<bool> is_loaded(loads.size());
    for (Index i = 0; i < (transform.points() + 1) * (transform.loads_complex() ? 1 : 2); ++i) {
      Tap const tap = transform.input(i);
      SlotTap const found = SlotTap::of(slot(i, transform.loads_complex(), place_before), tap);
      if (tap.index < 0) {
        zeros.push_back(found);
      } else if (is_loaded[tap.index]) {
        loads.push_back(found);
        repeats.push_back(static_cast<int>(tap.index));
      } else {
        loads[tap.index] = found;
        is_loaded[tap.index] = true;
      }
    }
    for (Index k = 0; k < transform.outputs(); ++k) {
      Tap const tap = transform.output(k);
      stores.push_back(SlotTap::of(slot(tap.index, transform.stores_complex(), place_after), tap));
    }
  }

  Index bytes() const {
    return 4 * (std::ssize(loads) + std::ssize(repeats) + std::ssize(zeros) + std::ssize(stores)) +
           (std::ssize(before.pairs) + std::ssize(after.pairs)) *
               Index{sizeof(CellPair) + sizeof(SweepFactors<Real>)};
  }
};

}  // namespace emmer::detail::inline EMMER_ISA::fourier
