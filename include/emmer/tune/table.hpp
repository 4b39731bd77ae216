#pragma once

#include <algorithm>
#include <array>
#include <iomanip>
#include <ostream>
#include <string>
#include <vector>

#include "emmer/tune/results.hpp"
#include "emmer/tune/text.hpp"

namespace emmer {
namespace detail::tuning {

using TableRow = std::array<std::string, 7>;

/// `best_seconds` is 0 where nothing won.
inline TableRow table_row(tune::Trial const& trial, Ranking ranking, double best_seconds) {
  bool const is_timed = trial.status == tune::Status::ok;
  std::string const verdict = ranking.verdict;
  return {ranking.rank > 0 ? std::to_string(ranking.rank) : "",
          on_one_line(trial.kernel),
          on_one_line(arguments_text(trial)),
          is_timed ? microseconds_text(trial.seconds) : "",
          is_timed ? plain_text(std::fixed, std::setprecision(1), 100 * trial.spread, '%') : "",
          is_timed && best_seconds > 0
              ? plain_text(std::fixed, std::setprecision(2), trial.seconds / best_seconds)
              : "",
          is_timed ? verdict : verdict + ": " + on_one_line(trial.note)};
}

inline std::string aligned(std::vector<TableRow> const& rows) {
  constexpr std::array is_number{true, false, false, true, true, true};
  std::array<std::size_t, is_number.size()> widths{};
  for (TableRow const& row : rows) {
    for (std::size_t i = 0; i < widths.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  std::string text;
  for (TableRow const& row : rows) {
    for (std::size_t i = 0; i < widths.size(); ++i) {
      text += plain_text(is_number[i] ? std::right : std::left,
                         std::setw(static_cast<int>(widths[i])), row[i], "  ");
    }
    text += row.back() + '\n';
  }
  return text;
}

}  // namespace detail::tuning

namespace tune {

/// A ranked table.
inline std::ostream& operator<<(std::ostream& stream, Results const& results) {
  using namespace detail::tuning;
  auto const& trials = results.trials;
  auto const best = std::find_if(trials.begin(), trials.end(),
                                 [](Trial const& trial) { return trial.competes(); });
  auto const tried = std::count_if(trials.begin(), trials.end(),
                                   [](Trial const& trial) { return !trial.is_baseline; });
  auto const places = rankings(results);
  std::vector<TableRow> rows{
      {"rank", "kernel", "parameters", "time (us)", "spread", "relative", "result"}};
  for (std::size_t i = 0; i < trials.size(); ++i)
    rows.push_back(table_row(trials[i], places[i], best == trials.end() ? 0 : best->seconds));
  return stream << detail::plain_text(tried, " of ", results.configurations, " configurations on ",
                                      results.device, '\n', aligned(rows));
}

}  // namespace tune
}  // namespace emmer
