#pragma once

// Any LineTransform with a line in each vector lane, by TapTables.

#include <algorithm>
#include <functional>
#include <vector>

#include "emmer/backend/compiler.hpp"
#include "emmer/fft/cpu/lanes.hpp"
#include "emmer/fft/math/tap_tables.hpp"
#include "emmer/fft/table_cache.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier::cpu {

/// One direction, on one bundle. A slot counts vectors: two a row.
template <class Real>
class TappedRows {
  using V = simd::Vector<Real>;

 public:
  /// By value, or g++ 13 takes the result for a reference to a temporary.
  static TappedRows const& of(TableCache& cache, LineTransform transform) {
    return cache.get<TappedRows>(transform.key(), transform);
  }

  [[gnu::cold]] TappedRows(Index /*key*/, LineTransform const& transform)
      : transform_(transform),
        plan_(transform.points()),
        taps_(transform, std::identity{},
              [this](Index cell) { return plan_.row_of_output(false)[cell]; }),
        row_order_(taps_.stores.size() + simd::lanes_of<V>) {
    for (int k = 0; k < std::ssize(taps_.stores); ++k)
      row_order_[k] = transform.stores_complex() ? taps_.stores[k].slot() / 2 : k;
    int const step = transform.loads_complex() ? 2 : 1;
    for (int j = 0; j < std::ssize(taps_.loads); ++j)
      loads_in_order_ &= taps_.loads[j].bits == static_cast<unsigned>(j * step);
  }

  Index bytes() const { return plan_.bytes() + taps_.bytes() + bytes_of(row_order_); }

  /// Whether gathering alone puts a line's elements in their cells.
  bool loads_in_order() const { return loads_in_order_; }

  /// For scatter: of the cells, or of what store leaves.
  int const* row_order() const { return row_order_.data(); }

  /// From a gathered line, whose real elements are `step` vectors apart.
  EMMER_NO_INLINE void load(V const* line, int step, TapWeights<Real> weights,
                            Row<Real>* cells) const {
    V* const slots = reinterpret_cast<V*>(cells);
    bool const is_complex = transform_.loads_complex();
    for_loads([&](Index j, SlotTap tap) EMMER_INLINE_LAMBDA {
      if (is_complex) {
        slots[tap.slot()] = line[2 * j];
        slots[tap.slot() + 1] = line[2 * j + 1];
      } else {
        slots[tap.slot()] = line[j * step] * tap.weight(weights);
      }
    });
  }

  /// For real outputs.
  EMMER_NO_INLINE void store(Row<Real> const* cells, TapWeights<Real> weights, V* line,
                             int step) const {
    for (SlotTap const tap : taps_.stores) {
      *line = reinterpret_cast<V const*>(cells)[tap.slot()] * tap.weight(weights);
      line += step;
    }
  }

  /// Loads the outputs of `forward` times the factors, which for element k start at k pitch.
  template <class Factor>
  EMMER_NO_INLINE void load_products(TappedRows const& forward, Row<Real> const* spectrum,
                                     Factor const* factors, Index pitch, Row<Real>* cells) const {
    SlotTap const* const sources = forward.taps_.stores.data();
    if (transform_.loads_complex()) {
      for_loads([&](Index k, SlotTap tap) EMMER_INLINE_LAMBDA {
        Row<Real> const& row = spectrum[sources[k].slot() / 2];
        auto const factor = load_row(factors + k * pitch);
        if constexpr (is_complex<Factor>) {
          put(cells[tap.slot() / 2], row * factor);
        } else {
          put(cells[tap.slot() / 2], {row.re * factor, row.im * factor});
        }
      });
    } else if constexpr (!is_complex<Factor>) {
      for_loads([&](Index k, SlotTap tap) EMMER_INLINE_LAMBDA {
        TapWeights<Real> const signs;
        reinterpret_cast<V*>(cells)[tap.slot()] =
            reinterpret_cast<V const*>(spectrum)[sources[k].slot()] *
            load_row(factors + k * pitch) * (sources[k].weight(signs) * tap.weight(signs));
      });
    }
  }

  /// Of cells that are loaded but for their zeros.
  EMMER_NO_INLINE void transform(Row<Real>* cells) const {
    for (SlotTap const tap : taps_.zeros)
      std::fill_n(reinterpret_cast<V*>(cells) + tap.slot(), transform_.loads_complex() ? 2 : 1,
                  V{});
    sweep<true>(taps_.before, cells);
    run_passes(plan_, cells, plan_.length());
    sweep<false>(taps_.after, cells);
  }

 private:
  /// g++ copies a whole struct in narrow pieces.
  EMMER_HOST_INLINE static void put(Row<Real>& row, Row<Real> const& value) {
    row.re = value.re;
    row.im = value.im;
  }

  template <class Visit>
  EMMER_HOST_INLINE void for_loads(Visit const& visit) const {
    Index const inputs = transform_.inputs();
    SlotTap const* const loads = taps_.loads.data();
    for (Index j = 0; j < inputs; ++j) visit(j, loads[j]);
    for (Index i = 0; i < std::ssize(taps_.repeats); ++i)
      visit(taps_.repeats[i], loads[inputs + i]);
  }

  template <bool Before>
  EMMER_HOST_INLINE static void sweep(SweepTable<Real> const& table, Row<Real>* cells) {
    SweepForm const form = table.form;
    SweepFactors<Real> const* factors = table.factors.data();
    for (CellPair const pair : table.pairs) {
      Row<Real> low{cells[pair.low].re, cells[pair.low].im};
      Row<Real> high{cells[pair.high].re, cells[pair.high].im};
      bool const is_first = pair.low == 0;
      Before ? sweep_before(form, is_first, *factors++, low, high)
             : sweep_after(form, is_first, *factors++, low, high);
      put(cells[pair.high], high);
      put(cells[pair.low], low);
    }
  }

  LineTransform transform_;
  RowPlan<Real> plan_;
  TapTables<Real> taps_;
  std::vector<int> row_order_;
  bool loads_in_order_ = true;
};

}  // namespace emmer::detail::inline EMMER_ISA::fourier::cpu
