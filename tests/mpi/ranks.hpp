#pragma once

// Every rank makes the whole problem from the same seeds, and checks its part of the serial answer.
// A test must not leave early on some ranks only, so it has no ASSERT around a collective call.

#include <emmer/mpi.hpp>
#include <numeric>
#include <vector>

#include "support/arrays.hpp"

namespace test {

namespace mpi = emmer::mpi;
using emmer::detail::Range;
using World = mpi::Context<Space>;

struct Message {
  int peer;
  Index bytes;
};

/// What this rank has given to MPI_Isend.
inline std::vector<Message> sent;

inline Index bytes_sent() {
  return std::accumulate(sent.begin(), sent.end(), Index{0},
                         [](Index sum, Message const& message) { return sum + message.bytes; });
}

enum class Deal { even, on_last_rank, uneven };
inline constexpr Deal deals[] = {Deal::even, Deal::on_last_rank, Deal::uneven};

/// A rank's part of `count` things. Unevenly, every third rank has none.
inline Range share_of(Index count, Deal deal, int rank, int size) {
  auto const weight_before = [&](int end) {
    Index sum = 0;
    for (int other = 0; other < end; ++other) {
      if (deal == Deal::even || (deal == Deal::on_last_rank && other == size - 1)) ++sum;
      if (deal == Deal::uneven && other % 3 != 1) sum += other + 1;
    }
    return sum;
  };
  return {count * weight_before(rank) / weight_before(size),
          count * weight_before(rank + 1) / weight_before(size)};
}

inline Range share_of(Index count, Deal deal, World const& world) {
  return share_of(count, deal, world.rank(), world.size());
}

template <class T>
std::vector<T> part_of(std::vector<T> const& all, Range range) {
  return {all.begin() + range.begin, all.begin() + range.end};
}

class OnRanks : public testing::Test {
 protected:
  bool is_last() const { return world.rank() == world.size() - 1; }

  World world{Space{}, MPI_COMM_WORLD};
  /// In pieces that split elements.
  World staged{Space{}, MPI_COMM_WORLD, {.transport = mpi::Transport::staged, .piece_bytes = 1001}};
};

}  // namespace test
