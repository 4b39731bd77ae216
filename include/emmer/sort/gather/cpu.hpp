#pragma once

// A thread checks its share of the indices, and then moves one column after another. That is
// quicker than a loop over all fields, whose pages would push each other out of the TLB.

#include <cstdint>
#include <cstring>

#include "emmer/backend/compiler.hpp"
#include "emmer/primitives/launch.hpp"
#include "emmer/primitives/offsets.hpp"
#include "emmer/sort/gather/fields.hpp"

namespace emmer::detail::inline EMMER_ISA::sorting {

template <class Place, bool Scatters>
struct RowShare {
  Strided<Place const> indices;
  Range rows;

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
    auto const [places, range] = *this;  // So that the compiler knows that stores leave them alone.
    for (Index row = range.begin; row < range.end; ++row) {
      auto const index = static_cast<Index>(places[row]);
      move(column.to + (Scatters ? index : row) * column.rows.to,
           column.from + (Scatters ? row : index) * column.rows.from);
    }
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
  Index row_bytes = 4;
  for (Field const& field : moves.fields) row_bytes += 2 * field.width * field.word_bytes;
  auto const move_share = [&]<class Place>(Strided<Place const> indices, Range rows) {
    if (!is_below(greatest_unsigned(indices, rows), map.limit)) map.stop();
    for (Field const& field : moves.fields)
      map.scatters ? RowShare<Place, true>{indices, rows}.move(field)
                   : RowShare<Place, false>{indices, rows}.move(field);
  };
  launch_shares(space, "emmer::sort::move_rows", threads_for(space, map.count * row_bytes),
                map.count, [&](Range share, Index /*thread*/) {
                  map.indices.visit([&]<class Place>(Strided<Place> indices) {
                    move_share(Strided<Place const>{indices.data, indices.stride}, share);
                  });
                });
}

}  // namespace emmer::detail::inline EMMER_ISA::sorting
