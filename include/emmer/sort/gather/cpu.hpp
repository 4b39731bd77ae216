#pragma once

// A thread checks its share of the indices, and then moves one column after another. That is
// quicker than a loop over all fields, whose pages would push each other out of the TLB.

#include <cstdint>
#include <cstring>

#include "emmer/backend/compiler.hpp"
#include "emmer/backend/prefetch.hpp"
#include "emmer/primitives/launch.hpp"
#include "emmer/primitives/offsets.hpp"
#include "emmer/sort/gather/fields.hpp"

namespace emmer::detail::inline EMMER_ISA::sorting {

/// Of all the indexed arrays. Less stays in cache, where prefetching only costs time.
inline constexpr Index least_prefetched_bytes = Index{16} << 20;

template <class Place, bool Scatters>
struct RowShare {
  /// Far, since rows that are nearly in order miss the cache too seldom for the processor to see
  /// two misses at once.
  static constexpr Index rows_ahead = 256;

  Strided<Place const> indices;
  Range rows;
  bool prefetches;

  template <int Bytes = max_word_bytes>
  void move(Field const& field) const {
    if (field.word_bytes != Bytes) {
      if constexpr (Bytes > 1) move<Bytes / 2>(field);
    } else if (field.is_row_major()) {
      move_whole_rows<Bytes>(field);
    } else {
      for (Index number = 0; number < field.width; ++number)
        for_rows(field.column(number),
                 [](char* to, char const* from) { std::memcpy(to, from, Bytes); });
    }
  }

 private:
  template <class Move>
  EMMER_HOST_INLINE void for_rows(Column const column, Move const& move) const {
    RowShare const share = *this;  // So that the compiler knows that stores leave it alone.
    auto const move_row = [&](Index row) EMMER_INLINE_LAMBDA {
      auto const index = static_cast<Index>(share.indices[row]);
      move(column.to + (Scatters ? index : row) * column.rows.to,
           column.from + (Scatters ? row : index) * column.rows.from);
    };
    Index row = share.rows.begin;
    for (; share.prefetches && row < share.rows.end - rows_ahead; ++row) {
      auto const later = static_cast<Index>(share.indices[row + rows_ahead]);
      backend::prefetch_near(Scatters ? column.to : column.from,
                             later * (Scatters ? column.rows.to : column.rows.from));
      move_row(row);
    }
    for (; row < share.rows.end; ++row) move_row(row);
  }

  template <int Bytes>
  void move_whole_rows(Field const field) const {
    for_rows(field.first, [&](char* to, char const* from) {
      if (field.width > 8 && field.across.from == Bytes && field.across.to == Bytes) {
        std::memcpy(to, from, field.width * Bytes);
      } else {
        for (Index i = 0; i < field.width; ++i)
          std::memcpy(to + i * field.across.to, from + i * field.across.from, Bytes);
      }
    });
  }
};

template <class Space>
void move_rows_cpu(Space const& space, RowMoves const& moves) {
  RowMap const& map = moves.map;
  Index row_bytes = 0;
  for (Field const& field : moves.fields) row_bytes += field.width * field.word_bytes;
  bool const prefetches = row_bytes > 0 && map.limit >= least_prefetched_bytes / row_bytes;
  auto const move_share = [&]<class Place>(Strided<Place const> indices, Range rows) {
    if (!is_below(greatest_unsigned(indices, rows), map.limit)) map.stop();
    for (Field const& field : moves.fields)
      map.scatters ? RowShare<Place, true>{indices, rows, prefetches}.move(field)
                   : RowShare<Place, false>{indices, rows, prefetches}.move(field);
  };
  launch_shares(space, "emmer::sort::move_rows",
                threads_for(space, map.count * (4 + 2 * row_bytes)), map.count,
                [&](Range share, Index /*thread*/) {
                  map.indices.visit([&]<class Place>(Strided<Place> indices) {
                    move_share(Strided<Place const>{indices.data, indices.stride}, share);
                  });
                });
}

}  // namespace emmer::detail::inline EMMER_ISA::sorting
