#pragma once

// How a GPU thread loads the terms of a sparse product.

#include <Kokkos_Core.hpp>

#include "emmer/backend/compiler.hpp"
#include "emmer/backend/team.hpp"
#include "emmer/sparse/csr/arrays.hpp"
#include "emmer/sparse/settings.hpp"
#include "emmer/sparse/vectors.hpp"

namespace emmer::detail::inline EMMER_ISA::sparse {

inline constexpr int product_threads = max_lanes_per_row;

/// The entries that a thread loads before it uses any: x's address depends on a load, so only
/// several at once hide the two latencies.
template <class Sum>
inline constexpr int entries_in_flight = sizeof(Sum) <= 16 ? 4 : 2;

struct StopOnBadOffsets {
  KOKKOS_FUNCTION void operator()() const {
    backend::stop_kernel("emmer::spmv: " EMMER_BAD_OFFSETS);
  }
};

struct StopOnBadColumn {
  KOKKOS_FUNCTION void operator()() const {
    backend::stop_kernel("emmer::spmv: " EMMER_BAD_COLUMN);
  }
};

/// An array from its element `first` on. With its origin hidden, the compiler keeps this address,
/// where it would work out each element's from the array's start.
template <bool Contiguous, class T>
KOKKOS_FORCEINLINE_FUNCTION Strided<T> from_element(Strided<T> array, Index first) {
  return {backend::opaque_address(&array.template at<Contiguous>(first)),
          Contiguous ? 1 : array.stride};
}

struct NoOp {
  KOKKOS_FORCEINLINE_FUNCTION void operator()() const {}
};

struct TrustedColumns {
  template <class Ordinal>
  KOKKOS_FORCEINLINE_FUNCTION Ordinal operator()(Ordinal column) const {
    return column;
  }
};

/// Turns a column outside the matrix into the last, and remembers it. A branch here would hold back
/// the loads that follow.
template <class Unsigned>
struct CheckedColumns {
  Unsigned last;
  Unsigned greatest = 0;

  KOKKOS_FORCEINLINE_FUNCTION Unsigned operator()(Unsigned column) {
    greatest = greater(greatest, column);
    return lesser(column, last);
  }

  KOKKOS_FORCEINLINE_FUNCTION bool has_fault() const { return greatest > last; }
};

/// For each i below `Count`, calls use(i, term) with value(i) times x at admit(column(i)), or with
/// 0 where exists(i) fails. No load waits for another entry's. It calls meanwhile() once the loads
/// of the matrix are under way.
template <int Count, class Vectors, class Admit, class Exists, class Column, class Value, class Use,
          class Meanwhile = NoOp>
KOKKOS_FORCEINLINE_FUNCTION void for_each_term(Vectors const& vectors, Admit&& admit,
                                               Exists const& exists, Column const& column,
                                               Value const& value, Use const& use,
                                               Meanwhile const& meanwhile = {}) {
  decltype(column(0)) columns[Count] = {};
  decltype(value(0)) values[Count] = {};
  typename Vectors::Sum factors[Count] = {};
  EMMER_UNROLL
  for (int i = 0; i < Count; ++i) {
    if (exists(i)) {
      columns[i] = column(i);
      values[i] = value(i);
    }
  }
  meanwhile();
  EMMER_UNROLL
  for (int i = 0; i < Count; ++i) {
    auto const admitted = static_cast<Index>(admit(columns[i]));
    if (exists(i)) factors[i] = vectors.x(admitted);
  }
  EMMER_UNROLL
  for (int i = 0; i < Count; ++i) use(i, times(values[i], factors[i]));
}

/// Enough threads a row that none has more than `entries_per_lane`, up to `usual_most`. While the
/// device would have idle threads, each may have as few as four, up to `most`.
inline int lane_bits_for(SpmvSettings const& settings, Index rows, Index nnz, Index concurrency,
                         int usual_most, int most) {
  if (settings.lanes_per_row > 0) return ceil_log2(lesser(settings.lanes_per_row, most));
  auto const for_at_most = [&](Index entries) {
    return ceil_log2(ceil_div(ceil_div(nnz, rows), entries));
  };
  int const filling_device = lesser(ceil_log2(ceil_div(concurrency, rows)), ceil_log2(most));
  return greater(lesser(for_at_most(settings.entries_per_lane), ceil_log2(usual_most)),
                 lesser(for_at_most(5), filling_device));
}

}  // namespace emmer::detail::inline EMMER_ISA::sparse
