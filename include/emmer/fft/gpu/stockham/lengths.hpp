#pragma once

// Searches for the lengths of passes, and for the length to pad to. A TableCache keeps their
// results.

#include <algorithm>
#include <limits>
#include <map>
#include <vector>

#include "emmer/backend/space.hpp"
#include "emmer/fft/gpu/stockham/radices.hpp"
#include "emmer/fft/math/factors.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier::gpu {

/// The lengths of the columns of each pass, two or more. There are none if the length has a
/// large prime.
template <class Real>
class PassLengths {
 public:
  std::vector<int> lengths;

  explicit PassLengths(Index length) {
    constexpr int longest = 2048;
    Search search;
    for (int column = 2; column <= longest && column < length; ++column) {
      if (length % column == 0) search.costs.emplace(column, cost_of(column));
    }
    search.known[1] = {0};
    lengths = search.best(length).lengths;
  }

 private:
  struct Choice {
    double cost = std::numeric_limits<double>::infinity();
    std::vector<int> lengths = {};
  };

  struct Search {
    std::map<int, double> costs;
    std::map<Index, Choice> known;

    Choice const& best(Index length) {
      if (auto const found = known.find(length); found != known.end()) return found->second;
      Choice choice;
      for (auto const& [column, cost] : costs) {
        if (length % column != 0) continue;
        Choice const& rest = best(length / column);
        if (rest.cost + cost < choice.cost && std::ssize(rest.lengths) < max_passes) {
          choice = {rest.cost + cost, rest.lengths};
          choice.lengths.push_back(column);
        }
      }
      // Short columns go first, where there are no twiddles to share among their few threads.
      std::sort(choice.lengths.begin(), choice.lengths.end());
      return known[length] = choice;
    }
  };

  /// In the units of Radices::cost. A pass waits for memory, and longer if its tiles use little of
  /// each line, or straddle sectors.
  static double cost_of(int column) {
    Radices const radices(column);
    constexpr int element_bytes = 2 * sizeof(Real);
    int const width =
        lesser(radices.capacity<Real>(radices.prime() == 0, false), 128 / element_bytes);
    if (width == 0) return std::numeric_limits<double>::infinity();
    bool const in_turn = radices.capacity<Real>(false, true) < width;
    bool const one_team = 2 * width * radices.needs(false).threads > max_threads<Real>(max_radix);
    return 150 + radices.cost() * (in_turn ? 0.6 : 0.4) + 3000.0 / (width * element_bytes) +
           (one_team ? 60 : 0) + (column * element_bytes % 32 == 0 ? 0 : 15) + 1000.0 / column;
  }
};

/// The quickest length of `least` or more for a convolution of padded data. If `is_staged`, only
/// one that a single pass can take, or else 0.
template <class Real>
Index padded_length(Index least, bool is_staged) {
  Index best = 0;
  double best_cost = std::numeric_limits<double>::infinity();
  Index const most = lesser<Index>(lesser(Index{1} << ceil_log2(least), least * 3 / 2),
                                   backend::max_scratch_bytes / 4);
  for (Index length = next_fast_length(least); length <= most;
       length = next_fast_length(length + 1)) {
    Radices const radices(length);
    double const cost = radices.round_trip_cost() * static_cast<double>(length);
    if (cost < best_cost && radices.capacity<Real>(true, is_staged) > 0) {
      best = length;
      best_cost = cost;
    }
  }
  // A multiple of 256 can be cut into columns whose rows are whole lines.
  return best != 0 || is_staged ? best : 256 * next_fast_length(ceil_div(least, 256));
}

template <class Real>
struct PaddedLengths {
  Index length;
  Index staged_length;

  explicit PaddedLengths(Index least)
      : length(padded_length<Real>(least, false)),
        staged_length(padded_length<Real>(least, true)) {}
};

}  // namespace emmer::detail::inline EMMER_ISA::fourier::gpu
