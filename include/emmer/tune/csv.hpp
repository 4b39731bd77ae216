#pragma once

#include <algorithm>
#include <array>
#include <iomanip>
#include <ostream>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "emmer/tune/results.hpp"
#include "emmer/tune/text.hpp"

namespace emmer {
namespace detail::tuning {

/// Quoted, and after an apostrophe if a spreadsheet would take it for a formula.
inline std::string csv_text(std::string const& text) {
  bool const is_formula = text.find_first_of("=+-@\t\r") == 0;
  return plain_text(std::quoted(is_formula ? "'" + text : text, '"', '"'));
}

/// Of all variants, in alphabetical order, so that the columns do not depend on who won.
inline std::vector<std::string> parameter_names(tune::Results const& results) {
  std::set<std::string> names;
  for (tune::Trial const& trial : results.trials) {
    for (tune::Argument const& argument : trial.arguments) names.insert(argument.name);
  }
  return {names.begin(), names.end()};
}

inline std::string csv_header(std::vector<std::string> const& parameters) {
  constexpr std::array<std::string_view, 7> fixed{"rank",   "kernel",  "result", "seconds",
                                                  "spread", "samples", "note"};
  std::string line;
  for (std::string_view const name : fixed) line.append(line.empty() ? "" : ",").append(name);
  for (std::string const& name : parameters) {
    bool const is_taken = std::find(fixed.begin(), fixed.end(), name) != fixed.end();
    line += ',' + csv_text(is_taken ? "parameter " + name : name);
  }
  return line + '\n';
}

inline std::string csv_row(tune::Trial const& trial, Ranking ranking,
                           std::vector<std::string> const& parameters) {
  std::string line = plain_text(
      ranking.rank > 0 ? std::to_string(ranking.rank) : "", ',', csv_text(trial.kernel), ',',
      ranking.verdict, ',',
      trial.status == tune::Status::ok ? plain_text(trial.seconds, ',', trial.spread) : ",", ',',
      trial.samples, ',', csv_text(trial.note));
  for (std::string const& name : parameters) {
    line += ',';
    for (tune::Argument const& argument : trial.arguments) {
      if (argument.name == name) line += std::to_string(argument.value);
    }
  }
  return line + '\n';
}

}  // namespace detail::tuning

namespace tune {

/// A row for each trial, and a column for each parameter. Throws if the stream fails.
inline void write_csv(std::ostream& stream, Results const& results) {
  using namespace detail::tuning;
  auto const parameters = parameter_names(results);
  auto const places = rankings(results);
  std::string text = csv_header(parameters);
  for (std::size_t i = 0; i < places.size(); ++i)
    text += csv_row(results.trials[i], places[i], parameters);
  write_or_throw("tune::write_csv", stream, text);
}

}  // namespace tune
}  // namespace emmer
