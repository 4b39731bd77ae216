#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>

#include "emmer/backend/compiler.hpp"
#include "emmer/backend/intrinsics.hpp"
#include "emmer/primitives/launch.hpp"
#include "emmer/primitives/offsets.hpp"
#include "emmer/sort/gather/fields.hpp"

namespace emmer::detail::inline EMMER_ISA::sorting {

/// A row of the sources, and where it goes.
struct RowMove {
  Index from;
  Index to;

  KOKKOS_FORCEINLINE_FUNCTION RowMove(RowMap const& map, Index row) {
    auto const index = static_cast<Index>(map.indices[row]);
    if (!is_below(index, map.limit)) map.stop();
    from = map.scatters ? row : index;
    to = map.scatters ? index : row;
  }

  template <int Bytes>
  KOKKOS_FORCEINLINE_FUNCTION Word<Bytes> load(Column const& column) const {
    return *reinterpret_cast<Word<Bytes> const*>(column.from + from * column.rows.from);
  }

  template <int Bytes>
  KOKKOS_FORCEINLINE_FUNCTION void store(Column const& column, Word<Bytes> word) const {
    *reinterpret_cast<Word<Bytes>*>(column.to + to * column.rows.to) = word;
  }
};

/// A thread moves a row of many columns, with the loads of several in flight.
struct MoveColumns {
  static constexpr int threads = 256;
  static constexpr int resident_teams = 6;
  static constexpr int capacity = 24;

  RowMap map;
  Column columns[capacity] = {};  ///< From the widest words to the narrowest.
  std::uint8_t word_bytes[capacity + 1] = {};

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Team const& team) const {
    Index const row = team.index() * threads + team.rank();
    if (row < map.count) move_from<max_word_bytes>(0, RowMove(map, row));
  }

  template <int Bytes>
  KOKKOS_FORCEINLINE_FUNCTION void move_from(int first, RowMove const& move) const {
    constexpr int together = Bytes == 16 ? 2 : 4;
    EMMER_NO_UNROLL
    while (word_bytes[first] == Bytes) {
      int count = 1;
      Word<Bytes> words[together] = {move.load<Bytes>(columns[first])};
      EMMER_UNROLL
      for (int i = 1; i < together; ++i) {
        count += word_bytes[first + count] == Bytes ? 1 : 0;
        words[i] = move.load<Bytes>(columns[first + count - 1]);
      }
      EMMER_UNROLL
      for (int i = 0; i < together; ++i) {
        if (i < count) move.store<Bytes>(columns[first + i], words[i]);
      }
      first += count;
    }
    if constexpr (Bytes > 1) move_from<Bytes / 2>(first, move);
  }
};

/// A thread moves a word of one wide field. Neighbours take neighbouring words.
struct MoveWords {
  RowMap map;
  Field field;

  KOKKOS_FUNCTION void operator()(Index i) const {
    Index const run = field.is_row_major() ? field.width : map.count;
    Index const outer = i / run;
    Index const inner = i - outer * run;
    move_as<max_word_bytes>(RowMove(map, field.is_row_major() ? outer : inner),
                            field.column(field.is_row_major() ? inner : outer));
  }

  template <int Bytes>
  KOKKOS_FORCEINLINE_FUNCTION void move_as(RowMove const& move, Column const& column) const {
    if (field.word_bytes == Bytes) return move.store<Bytes>(column, move.load<Bytes>(column));
    if constexpr (Bytes > 1) move_as<Bytes / 2>(move, column);
  }
};

/// With no field to move, the indices are still checked.
template <class Space>
void move_rows_gpu(Space const& space, RowMoves const& moves) {
  MoveColumns narrow{moves.map};
  int count = 0;
  auto const launch_narrow = [&] {
    narrow.word_bytes[std::exchange(count, 0)] = 0;
    launch_teams(space, "emmer::sort::move_columns",
                 ceil_div(moves.map.count, MoveColumns::threads), 0, narrow);
  };
  for (int bytes = max_word_bytes; bytes > 0; bytes /= 2) {
    for (Field const& field : moves.fields) {
      if (field.word_bytes != bytes) continue;
      if (field.width > (field.is_row_major() ? 3 : MoveColumns::capacity)) {
        launch_elements(space, "emmer::sort::move_words", moves.map.count * field.width,
                        MoveWords{moves.map, field});
        continue;
      }
      for (Index number = 0; number < field.width; ++number) {
        if (count == MoveColumns::capacity) launch_narrow();
        narrow.columns[count] = field.column(number);
        narrow.word_bytes[count++] = static_cast<std::uint8_t>(bytes);
      }
    }
  }
  if (count > 0 || moves.fields.empty()) launch_narrow();
}

}  // namespace emmer::detail::inline EMMER_ISA::sorting
