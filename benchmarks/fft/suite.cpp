// Transforms and convolutions against cuFFT, or FFTW and MKL. A case's name is
// function/precision/form/elements/length, where the form is right, left, 2d, 3d, complex or real.

#include <cmath>
#include <set>
#include <vector>

#include "../staging.hpp"
#include "convolutions.hpp"
#include "ours.hpp"
#include "peers.hpp"
#include "teams.hpp"
#include "transforms.hpp"

namespace bench {
namespace {

constexpr std::array<Kind, 4> every_kind{Kind::fft, Kind::ifft, Kind::rfft, Kind::irfft};

constexpr Index longest_for_teams = 1 << 14;

/// As many transforms as fit in `size` elements, or one.
Shape shape_for(Kind kind, Index size, Index length, int rank = 1, bool interleaved = false) {
  Shape shape{kind, 1, std::vector<Index>(rank, length), interleaved};
  shape.batch = std::max<Index>(size / shape.points(), 1);
  return shape;
}

std::string name_of(std::string const& prefix, Index size, Shape const& shape) {
  return prefix + "/" + size_name(std::max(size, shape.points())) + "/" +
         size_name(shape.lengths.back());
}

template <class Real>
double with_emmer(State& state, Shape const& shape) {
  Transforms<Real> const data{shape};
  Context context;
  return data.time(state, plan_emmer(context, shape, data.in.data(), data.out.data()));
}

template <class Real>
std::vector<Row> rows_of_peers(Options const& options, Shape const& shape) {
  std::vector<Row> rows;
  for (Peer<Real> const& peer : peers_for<Real>(options)) {
    rows.push_back({peer.name, peer.role, [=](State& state) {
                      Transforms<Real> const data{shape};
                      return data.time(state, peer.plan(shape, data.in.data(), data.out.data()));
                    }});
  }
  return rows;
}

template <class Real>
void add_transform(Options const& options, Index size, Shape const& shape) {
  constexpr std::array<char const*, 4> functions{"fft/", "ifft/", "rfft/", "irfft/"};
  constexpr std::array<char const*, 3> forms{"/right", "/2d", "/3d"};
  auto rows = rows_of_peers<Real>(options, shape);
  rows.push_back(
      {"emmer", Role::ours, [=](State& state) { return with_emmer<Real>(state, shape); }});
  add_case(name_of(functions[static_cast<int>(shape.kind)] + precision_name<Real>() +
                       (shape.interleaved ? "/left" : forms[shape.rank() - 1]),
                   size, shape),
           rows);
}

void add_both_precisions(Options const& options, Index size, Shape const& shape) {
  add_transform<float>(options, size, shape);
  add_transform<double>(options, size, shape);
}

template <class Real>
void add_team_transform(Options const& options, Index size, Index length) {
  Shape const shape = shape_for(Kind::fft, size, length);
  auto rows = rows_of_peers<Real>(options, shape);
  rows.push_back({"emmer", Role::ours, [=](State& state) {
                    Transforms<Real> const data{shape};
                    return data.time(state, plan_in_teams(shape, data.in.data(), data.out.data()));
                  }});
  add_case(name_of("team_fft/" + precision_name<Real>() + "/right", size, shape), rows);
}

void add_convolution(Options const& options, Index size, Shape const& shape) {
  std::vector<Row> rows;
  for (Peer<float> const& peer : peers_for<float>(options)) {
    rows.push_back({peer.name, peer.role, [=](State& state) {
                      Convolutions const data{shape};
                      return data.time(state, data.plan_with(peer.plan));
                    }});
  }
  rows.push_back({"emmer", Role::ours, [=](State& state) {
                    Convolutions const data{shape};
                    Context context;
                    return data.time(state,
                                     plan_emmer_convolution(context, shape, data.in.data(),
                                                            data.filter.data(), data.out.data()));
                  }});
  add_case(name_of(shape.is_real() ? "convolve/f32/real" : "convolve/f32/complex", size, shape),
           rows);
}

/// The host's time to plan and run, less that of a warm run. start() gives a planner that has not
/// seen this length. With --rounds=1, first_trial_us also has the loading of its kernels.
double first_call(State& state, Shape const& shape, std::function<Planner<float>()> const& start) {
  Transforms<float> const data{shape};
  Transforms<float> const other{shape_for(Kind::fft, 1024, shape.points() == 32 ? 64 : 32)};
  data.fill();
  std::vector<double> seconds;
  for (int trial = 0; trial < 5; ++trial) {
    Planner<float> const planner = start();
    planner(other.shape, other.in.data(), other.out.data()).run();
    Kokkos::fence();
    Kokkos::Timer timer;
    Plan const plan = planner(shape, data.in.data(), data.out.data());
    plan.run();
    Kokkos::fence();
    double const cold = timer.seconds();
    timer.reset();
    plan.run();
    Kokkos::fence();
    seconds.push_back(std::max(cold - timer.seconds(), 1e-9));
  }
  if (!data.is_correct()) throw std::runtime_error("wrong result");
  state.counters["first_trial_us"] = seconds[0] * 1e6;
  return median(seconds);
}

Planner<float> planner_on_a_new_context() {
  return [context = std::make_shared<Context>()](Shape const& shape, float* in, float* out) {
    return plan_emmer(*context, shape, in, out);
  };
}

void add_first_call([[maybe_unused]] Options const& options, Index length) {
  Shape const shape = shape_for(Kind::fft, 1 << 14, length);
  std::vector<Row> rows;
  // FFTW remembers plans, so only its very first would count.
  if constexpr (on_gpu) {
    for (Peer<float> const& peer : peers_for<float>(options)) {
      rows.push_back({peer.name, peer.role, [=](State& state) {
                        return first_call(state, shape, [&] { return peer.plan; });
                      }});
    }
  }
  rows.push_back({"emmer", Role::ours, [=](State& state) {
                    return first_call(state, shape, planner_on_a_new_context);
                  }});
  add_case("first_call/f32/" + size_name(length), rows);
}

double staged(State& state, Shape const& shape) {
  std::vector<float> in(shape.reals_of(shape.in()));
  std::vector<float> out(in.size());
  for (std::size_t i = 0; i < in.size(); ++i) in[i] = random_value<float>(i);
  Context context;
  return measure_staged(
      state, work_of<float>(shape), in, out,
      [&](auto const& from, auto const& to) {
        plan_emmer(context, shape, from.data(), to.data()).run();
      },
      [&] { return matches<Kokkos::HostSpace>(samples_of(shape), out.data(), 2, shape.points()); });
}

void add_staging(Index size) {
  Shape const shape = shape_for(Kind::fft, size, 512);
  add_case("staging/fft/" + size_name(shape.batch * 512),
           {{"resident", Role::peer, [=](State& state) { return with_emmer<float>(state, shape); }},
            {"staged", Role::ours, [=](State& state) { return staged(state, shape); }}});
}

/// Squares or cubes with the given sides, where they fit in `size`, and the one that fills it.
void add_grids(Options const& options, Index size, int rank) {
  Index const filling = std::llround(std::pow(size, 1.0 / rank));
  std::set<Index> sides(options.lengths.begin(), options.lengths.end());
  sides.insert(filling);
  for (Index const side : sides) {
    if (side > filling) continue;
    for (Kind const kind : every_kind)
      add_both_precisions(options, size, shape_for(kind, size, side, rank));
  }
}

void add_batches(Options const& options, Index size, Index length) {
  for (Kind const kind : every_kind) {
    add_both_precisions(options, size, shape_for(kind, size, length));
    if (size / length > 1)
      add_both_precisions(options, size, shape_for(kind, size, length, 1, true));
  }
  add_convolution(options, size, shape_for(Kind::fft, size, length));
  add_convolution(options, size, shape_for(Kind::rfft, size, length));
  if (length <= longest_for_teams) add_team_transform<float>(options, size, length);
}

/// Every function and form, at the lengths that were asked for.
void add_sweep(Options const& options, std::vector<Index> const& sizes) {
  for (Index const length : options.lengths) add_first_call(options, length);
  for (Index const size : sizes) {
    for (Index const length : options.lengths) add_batches(options, size, length);
    add_grids(options, size, 2);
    add_grids(options, size, 3);
    add_staging(size);
  }
}

/// A sample of them, which has the rows of the performance page.
void add_sample(Options const& options, std::vector<Index> const& sizes) {
  for (Index const length : {64, 1000, 1009, 4093, 4096}) add_first_call(options, length);
  for (Index const size : sizes) {
    for (Index const length : {64, 512, 4096, 1000, 1009, 10007, 1 << 15, 1 << 20, 1 << 24}) {
      if (length <= size) add_both_precisions(options, size, shape_for(Kind::fft, size, length));
    }
    add_both_precisions(options, size, shape_for(Kind::ifft, size, 512));
    for (Index const length : {64, 512, 1000, 4096})
      add_transform<float>(options, size, shape_for(Kind::fft, size, length, 1, true));
    for (Kind const kind : {Kind::rfft, Kind::irfft}) {
      for (Index const length : {1000, 1024})
        add_both_precisions(options, size, shape_for(kind, size, length));
    }
    for (int const rank : {2, 3}) {
      Index const side = std::llround(std::pow(size, 1.0 / rank));
      for (Kind const kind : {Kind::fft, Kind::rfft, Kind::irfft})
        add_both_precisions(options, size, shape_for(kind, size, side, rank));
    }
    add_convolution(options, size, shape_for(Kind::fft, size, 512));
    add_convolution(options, size, shape_for(Kind::rfft, size, 512));
    for (Index const length : {64, 512, 1000, 1009})
      add_team_transform<float>(options, size, length);
    add_staging(size);
  }
}

}  // namespace

void add_cases(Options const& options) {
  // 2^16 elements stay in a CPU's cache.
  std::vector<Index> sizes =
      on_gpu ? std::vector<Index>{1 << 24} : std::vector<Index>{1 << 16, 1 << 24};
  if (!options.sizes.empty()) sizes = options.sizes;
  if (options.lengths.empty()) {
    add_sample(options, sizes);
  } else {
    add_sweep(options, sizes);
  }
}

}  // namespace bench
