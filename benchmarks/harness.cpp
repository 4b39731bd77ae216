#include "harness.hpp"

#include <benchmark/benchmark.h>

#include <algorithm>
#include <charconv>
#include <emmer/backend/device.hpp>
#include <emmer/backend/event.hpp>
#include <emmer/core/integer.hpp>
#include <iostream>
#include <memory>
#include <sstream>
#include <stdexcept>
#include <string_view>

namespace bench {
namespace {

Options current;
double copy_bytes_per_second = 0;
bool any_row_failed = false;

constexpr char const* usage =
    "  --sizes=N,N,...     keys, FFT elements, or matrix rows; N may be written 2^k\n"
    "  --lengths=N,N,...   FFT lengths, chunk lengths, or matrix columns\n"
    "  --iterations=N      the timed calls of each row, whose median is reported\n"
    "  --rounds=N          the turns that a row takes with its peer\n"
    "  --plan-seconds=N    the time that FFTW may take over a plan\n"
    "  --matrix=FILE       a Matrix Market file for the sparse suite\n";

Index parse_count(std::string_view text) {
  bool const is_power = text.starts_with("2^");
  std::string const digits(text.substr(is_power ? 2 : 0));
  Index value = 0;
  char const* const end = digits.data() + digits.size();
  auto const [stop, error] = std::from_chars(digits.data(), end, value);
  if (error != std::errc{} || stop != end || value < (is_power ? 0 : 1) ||
      (is_power && value > 62)) {
    throw std::invalid_argument("'" + std::string(text) +
                                "' is not a positive count such as 1000 or 2^20");
  }
  return is_power ? Index{1} << value : value;
}

std::vector<Index> parse_counts(std::string const& text) {
  std::vector<Index> counts;
  std::istringstream list(text);
  for (std::string item; std::getline(list, item, ',');) counts.push_back(parse_count(item));
  return counts;
}

Options parse_options(std::vector<std::string> const& arguments) {
  Options options;
  for (std::string const& argument : arguments) {
    std::string const name = argument.substr(0, argument.find('=') + 1);
    std::string const value = argument.substr(name.size());
    if (name == "--sizes=") {
      options.sizes = parse_counts(value);
    } else if (name == "--lengths=") {
      options.lengths = parse_counts(value);
    } else if (name == "--iterations=") {
      options.iterations = static_cast<int>(std::min<Index>(parse_count(value), 1'000'000));
    } else if (name == "--rounds=") {
      options.rounds = static_cast<int>(std::min<Index>(parse_count(value), 1000));
    } else if (name == "--plan-seconds=") {
      options.plan_seconds = static_cast<double>(parse_count(value));
    } else if (name == "--matrix=") {
      options.matrix = value;
    } else {
      throw std::invalid_argument("unknown option '" + argument +
                                  "'; besides Google Benchmark's, there are:\n" + usage);
    }
  }
  return options;
}

std::vector<double> sample(Timed const& timed) {
  std::vector<double> samples;
  Kokkos::Timer const wall;
  auto const wants_more = [&] {
    if (current.iterations > 0) return std::ssize(samples) < current.iterations;
    return samples.size() < 5 || (wall.seconds() < 0.1 && samples.size() < 1000);
  };
  while (wants_more()) {
    timed.restore();
    samples.push_back(seconds_of(timed.run));
  }
  return samples;
}

/// Counts the bytes read and those written, on arrays larger than any cache.
double measure_copy_bandwidth() {
  constexpr Index count = Index{1} << (on_gpu ? 27 : 25);
  Kokkos::View<double*, Memory> const from("from", count);
  Kokkos::View<double*, Memory> const to("to", count);
  Kokkos::deep_copy(from, 1.0);
  auto const samples = sample({[&] { Kokkos::deep_copy(Space{}, to, from); }, {}});
  return 2.0 * count * sizeof(double) / median(samples);
}

struct Rival {
  std::function<double(State&)> body;
  double seconds = 0;
};

/// What a case's rows of ours are compared with, by the name of the ratio.
using Rivals = std::map<std::string, Rival>;

/// The seconds and the report of the row's median round.
std::pair<double, State> run_rounds(Row const& row, Rivals& rivals) {
  bool const is_compared = row.role == Role::ours && !rivals.empty();
  std::vector<std::pair<double, State>> rounds(is_compared ? current.rounds : 1);
  std::map<std::string, std::vector<double>> ratios;
  for (auto& [seconds, report] : rounds) {
    State ignored;
    if (is_compared) {
      for (auto const& [name, rival] : rivals) ratios[name].push_back(rival.body(ignored));
    }
    seconds = row.body(report);
    for (auto& [name, samples] : ratios) samples.back() /= seconds;
  }
  std::sort(rounds.begin(), rounds.end(),
            [](auto const& a, auto const& b) { return a.first < b.first; });
  auto middle = rounds[rounds.size() / 2];
  for (auto const& [name, samples] : ratios) middle.second.counters[name] = median(samples);
  if (row.role != Role::ours) {
    Rival& fastest = rivals[row.role == Role::peer ? "vs_peer" : "vs_" + row.name];
    if (!fastest.body || middle.first < fastest.seconds) fastest = {row.body, middle.first};
  }
  return middle;
}

}  // namespace

Sizes matrix_sizes(Options const& options, Sizes const& usual) {
  if (options.sizes.empty() && options.lengths.empty()) return usual;
  Sizes sizes;
  for (Index const rows : options.sizes.empty() ? std::vector{usual[0].first} : options.sizes) {
    for (Index const cols : options.lengths.empty() ? std::vector<Index>{rows} : options.lengths)
      sizes.emplace_back(rows, cols);
  }
  return sizes;
}

double seconds_of(std::function<void()> const& run) {
  Space const space;
  return emmer::detail::backend::seconds_of(space, [&] { space.fence(); }, run);
}

double measure(State& state, Work const& work, Timed const& timed) {
  timed.restore();
  timed.run();
  Kokkos::fence();
  if (!timed.is_correct()) throw std::runtime_error("wrong result");

  double const seconds = median(sample(timed));
  if (work.keys > 0) state.counters["Gkeys/s"] = work.keys / seconds / 1e9;
  if (work.flops > 0) state.counters["GFLOP/s"] = work.flops / seconds / 1e9;
  state.counters["GB/s"] = work.bytes / seconds / 1e9;
  state.counters["of_copy"] = work.bytes / seconds / copy_bytes_per_second;
  return seconds;
}

void add_case(std::string const& name, std::vector<Row> const& rows) {
  auto const rivals = std::make_shared<Rivals>();
  for (Row const& row : rows) {
    auto const run_row = [row, rivals](benchmark::State& state) {
      try {
        auto const [seconds, report] = run_rounds(row, *rivals);
        // One "iteration" carries the median of measure's own samples.
        for ([[maybe_unused]] auto const iteration : state) state.SetIterationTime(seconds);
        state.counters.insert(report.counters.begin(), report.counters.end());
        state.SetLabel(report.label);
      } catch (std::exception const& error) {
        any_row_failed = true;
        state.SkipWithError(error.what());
      }
    };
    benchmark::RegisterBenchmark((name + "/" + row.name).c_str(), run_row)
        ->UseManualTime()
        ->Iterations(1)
        ->Unit(benchmark::kMicrosecond);
  }
}

double median(std::vector<double> samples) {
  std::sort(samples.begin(), samples.end());
  return samples[samples.size() / 2];
}

std::string size_name(Index size) {
  if (size < 32768 || !emmer::detail::is_power_of_two(size)) return std::to_string(size);
  return "2^" + std::to_string(emmer::detail::ceil_log2(size));
}

}  // namespace bench

int main(int argc, char** argv) try {
  benchmark::Initialize(&argc, argv, [] {
    std::cout << bench::usage << "  and the --benchmark_* options of Google Benchmark\n";
  });
  Kokkos::ScopeGuard const kokkos(argc, argv);
  bench::Options const options = bench::parse_options({argv + 1, argv + argc});
  bench::add_cases(options);
  bench::copy_bytes_per_second = bench::measure_copy_bandwidth();
  bench::current = options;

  benchmark::AddCustomContext("device", emmer::detail::backend::device_name(bench::Space{}));
  benchmark::AddCustomContext("threads", std::to_string(bench::Space{}.concurrency()));
  benchmark::AddCustomContext("copy GB/s", std::to_string(bench::copy_bytes_per_second / 1e9));
  benchmark::RunSpecifiedBenchmarks();
  benchmark::ClearRegisteredBenchmarks();  // Rows may hold Views, which must end before Kokkos.
  return bench::any_row_failed ? 1 : 0;
} catch (std::exception const& error) {
  std::cerr << argv[0] << ": " << error.what() << '\n';
  return 2;
}
