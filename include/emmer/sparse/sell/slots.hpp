#pragma once

// Where the slices of a snapshot, and its rest, have the entries of a row.

#include <Kokkos_Core.hpp>

#include "emmer/primitives/search.hpp"
#include "emmer/sparse/copy_mode.hpp"
#include "emmer/sparse/sell/slices.hpp"

namespace emmer::detail::inline EMMER_ISA::sparse {

template <class Slices, class Csr>
struct SliceSlots {
  using Entry = typename Csr::Entry;

  Slices matrix;
  RowOrder inverse_order;
  Csr rest;
  Entry* rest_values;
  Index longest_sliced_row;

  class Row {
   public:
    KOKKOS_FORCEINLINE_FUNCTION Row(SliceSlots const& slots, Index row, Index length) {
      if (length > slots.longest_sliced_row) {
        Index const number = first_where({0, slots.rest.rows},
                                         [&](Index i) { return slots.rest.row_numbers[i] >= row; });
        first_ = slots.rest_values + slots.rest.start(number);
        return;
      }
      Index const place = slots.inverse_order.row_at(row);
      Slice const slice = backend::load_read_only(slots.matrix.slices + place / slice_rows);
      first_ = slots.matrix.value(slice, static_cast<int>(place % slice_rows), 0);
      step_ = slice_rows;
      if (slice.encoding == ColumnEncoding::diagonal && length < slice.width)
        diagonals_ = slots.matrix.shapes[place];
    }

    /// The value of the row's k-th entry.
    KOKKOS_FORCEINLINE_FUNCTION Entry& operator()(Index k) const {
      return first_[(diagonals_ == 0 ? k : nth_set_bit(diagonals_, static_cast<int>(k))) * step_];
    }

    /// On a CPU, sets those of some entries to next(), in turn.
    template <class Next>
    EMMER_HOST_INLINE void store(Range entries, Next& next) const {
      for (Index k = entries.begin; k < entries.end; ++k) (*this)(k) = next();
    }

   private:
    Entry* first_;
    int step_ = 1;
    RowShape diagonals_ = 0;  ///< Those that it has, if it lacks some.
  };
};

template <class Stored>
auto slice_slots(Stored const& storage) {
  return SliceSlots<decltype(storage.sliced()), decltype(storage.rest())>{
      storage.sliced(),
      {storage.inverse_order.data()},
      storage.rest(),
      storage.rest_values.data(),
      storage.longest_sliced_row};
}

}  // namespace emmer::detail::inline EMMER_ISA::sparse
