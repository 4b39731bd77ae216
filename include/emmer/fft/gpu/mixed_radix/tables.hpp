#pragma once

// The mixed-radix kernel's twiddles, and its list of butterflies.

#include <cstdint>
#include <vector>

#include "emmer/fft/gpu/mixed_radix/layout.hpp"
#include "emmer/fft/math/roots.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier::gpu {

/// Where the first twiddle of stage s lies, for a butterfly at this place in the gap.
inline int twiddle_entry(MixedRadixLayout const& layout, int s, int place) {
  int const powers = s < layout.stage_count ? loaded_powers(layout.digits[s].radix) : 0;
  int entry = place / twiddle_run * twiddle_run * powers + place % twiddle_run;
  for (int earlier = 0; earlier < s; ++earlier) {
    MixedRadixDigit const& digit = layout.digits[earlier];
    if (digit.gap > 1)
      entry += static_cast<int>(round_up(digit.gap, twiddle_run)) * loaded_powers(digit.radix);
  }
  return entry;
}

template <class Real>
std::vector<Complex<Real>> list_twiddles(MixedRadixLayout const& layout) {
  std::vector<Complex<Real>> entries(twiddle_entry(layout, layout.stage_count, 0));
  for (int s = 0; s < layout.stage_count; ++s) {
    MixedRadixDigit const& digit = layout.digits[s];
    if (digit.gap == 1) continue;
    Roots<Real> const root(digit.radix * digit.gap);
    for (int place = 0; place < digit.gap; ++place) {
      int const first = twiddle_entry(layout, s, place);
      for (int i = 0; i < loaded_powers(digit.radix); ++i)
        entries[first + i * twiddle_run] = root(place * loaded_power(i));
    }
  }
  return entries;
}

/// Each round of each stage, in the order in which a team runs them, and one more to load ahead.
class ButterflyList {
 public:
  ButterflyList(MixedRadixLayout const& layout, int cell_bytes)
      : layout_(layout), cells_a_bank_row_(128 / cell_bytes) {
    add_first_stage();
    for (int row = 0; row < layout.rows.count; row += layout.rows.at_once) {
      for (int s = 1; s < layout.stage_count; ++s) add_later_stage(s, row);
    }
    entries_.resize(entries_.size() + layout.team_size);
  }

  std::vector<ButterflyEntry> const& entries() const { return entries_; }

 private:
  void add(int transform, int cell, int position, int twiddle, bool is_lone_row) {
    entries_.push_back({static_cast<std::uint16_t>(cell), static_cast<std::int16_t>(position),
                        static_cast<std::uint16_t>(twiddle), static_cast<std::uint8_t>(transform),
                        is_lone_row});
  }

  void add_first_stage() {
    MixedRadixDigit const& digit = layout_.digits[0];
    for (int transform = 0; transform < layout_.width; ++transform) {
      for (int column = 0; column < layout_.rows.first_butterflies; ++column) {
        int const place = column % digit.gap;
        add(transform, layout_.row_cell(transform, 0) + column,
            (column - place) * digit.radix + place, twiddle_entry(layout_, 0, place), false);
      }
    }
    if (layout_.across) interleave_transforms(0);
    entries_.resize(Index{layout_.rounds(0)} * layout_.team_size);
  }

  /// In the order of the results, so that the last stage's threads write neighbours.
  void add_later_stage(int s, int first_row) {
    MixedRadixDigit const& digit = layout_.digits[s];
    int const end_row = lesser(first_row + layout_.rows.at_once, layout_.rows.count);
    bool const is_last = s == layout_.stage_count - 1;
    auto const begin = std::ssize(entries_);
    for (int transform = 0; transform < layout_.width; ++transform) {
      for (int number = 0; number < layout_.columns / digit.radix; ++number) {
        int const column = column_of(s, number);
        int const twiddle =
            twiddle_entry(layout_, s, column % digit.cell_step / (digit.cell_step / digit.gap));
        for (int row = first_row; row < end_row; ++row) {
          add(transform, layout_.row_cell(transform, row - first_row) + column,
              is_last ? position_of(row, number) : 0, twiddle, is_lone(row));
        }
      }
    }
    if (!is_last) spread_over_banks(begin);
    if (is_last && layout_.across) interleave_transforms(begin);
    if (digit.form == prime_form) repeat_for_parts(begin, layout_.parts(s));
    entries_.resize(begin + Index{layout_.rounds(s)} * layout_.team_size);
  }

  /// Reorders the entries from `begin`, which come a transform at a time.
  void interleave_transforms(Index begin) {
    std::vector<ButterflyEntry> const given(entries_.begin() + begin, entries_.end());
    Index const each = std::ssize(given) / layout_.width;
    for (Index i = 0; i < std::ssize(given); ++i)
      entries_[begin + i] = given[i % layout_.width * each + i / layout_.width];
  }

  void repeat_for_parts(Index begin, int parts) {
    std::vector<ButterflyEntry> const whole(entries_.begin() + begin, entries_.end());
    entries_.resize(begin);
    for (int part = 0; part < parts; ++part) {
      for (ButterflyEntry entry : whole) {
        entry.twiddle = static_cast<std::uint16_t>(part * layout_.prime_pairs);
        entries_.push_back(entry);
      }
    }
  }

  /// The number is made of the digits of the other later stages, from the earliest.
  int column_of(int s, int number) const {
    int column = 0;
    for (int other = 1; other < layout_.stage_count; ++other) {
      if (other == s) continue;
      column += number % layout_.digits[other].radix * layout_.digits[other].cell_step;
      number /= layout_.digits[other].radix;
    }
    return column;
  }

  bool pairs_rows() const { return layout_.kind == TransformKind::inverse_real; }

  bool is_lone(int row) const {
    int const radix = layout_.digits[0].radix;
    return pairs_rows() ? 2 * row + 1 == radix : 2 * row % radix == 0;
  }

  int frequency_of(int s, int point) const {
    int const radix = layout_.digits[s].radix;
    return point < radix + lowest_frequency(radix, pairs_rows()) ? point : point - radix;
  }

  /// Of a last butterfly. Along each axis that is done, negative frequencies wrap around.
  int position_of(int row, int number) const {
    int position = pairs_rows() ? lowest_frequency(layout_.digits[0].radix, true) + 2 * row
                                : frequency_of(0, row);
    for (int s = 1; s < layout_.stage_count; ++s) {
      MixedRadixDigit const& digit = layout_.digits[s];
      if (layout_.digits[s - 1].gap == 1 && position < 0) position += digit.output_step;
      position += frequency_of(s, number % digit.radix) * digit.output_step;
      number /= digit.radix;
    }
    return position;
  }

  /// Reorders the entries from `begin`, so that neighbours take the banks of scratch in turn.
  void spread_over_banks(Index begin) {
    std::vector<ButterflyEntry> const given(entries_.begin() + begin, entries_.end());
    std::vector<Index> next(cells_a_bank_row_);
    for (int bank = 0; begin < std::ssize(entries_); bank = (bank + 1) % cells_a_bank_row_) {
      Index& i = next[bank];
      while (i < std::ssize(given) && given[i].cell % cells_a_bank_row_ != bank) ++i;
      if (i < std::ssize(given)) entries_[begin++] = given[i++];
    }
  }

  MixedRadixLayout layout_;
  int cells_a_bank_row_;
  std::vector<ButterflyEntry> entries_;
};

}  // namespace emmer::detail::inline EMMER_ISA::fourier::gpu
