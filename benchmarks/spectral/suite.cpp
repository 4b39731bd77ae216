// The spectral step on boxes, against cuFFT, or FFTW and MKL. A case's name is work/precision/box.
// Where there is no peer for the work, emmer's plainest form of it takes that place.

#include <vector>

#include "../fft/ours.hpp"
#include "../fft/peers.hpp"
#include "../fft/transforms.hpp"
#include "box.hpp"
#include "dealiasing.hpp"
#include "solves.hpp"

namespace bench {
namespace {

/// A row for each peer, and then ours.
template <class Real, class WithPeer>
void add_against_peers(Options const& options, std::string const& name, WithPeer const& with_peer,
                       std::function<double(State&)> const& with_emmer) {
  std::vector<Row> rows;
  for (Peer<Real> const& peer : peers_for<Real>(options))
    rows.push_back(
        {peer.name, peer.role, [=](State& state) { return with_peer(state, peer.plan); }});
  rows.push_back({"emmer", Role::ours, with_emmer});
  add_case(name, rows);
}

Shape shape_of(Kind kind, Sides const& sides) {
  return {kind, 1, {sides.begin(), sides.end()}};
}

template <class Real>
double time_transform(State& state, Shape const& shape) {
  Transforms<Real> const data{shape};
  Context context;
  return data.time(state, plan_emmer(context, shape, data.in.data(), data.out.data()));
}

/// An rfft, with the axes reversed or in place.
double time_transform_as(State& state, Sides const& sides, Form form) {
  Array<double> const in("in", points_of(sides));
  Array<double> const out("out", 2 * points_of(half_spectrum_of(sides)));
  auto const spectrum = box_on<Kokkos::complex<double>>(out.data(), half_spectrum_of(sides));
  Box<double> const signal = form == Form::in_place
                                 ? Box<double>(emmer::real_view(spectrum, sides[2]))
                                 : box_on<double>(in.data(), sides);
  auto const fill = [&] { fill_random(signal.data(), static_cast<Index>(signal.span())); };
  fill();
  double const expected = ProbeMode{}.in(signal);
  auto const is_correct = [&] {
    double sum = 0;
    for (Index const i : {Index{3}, sides[0] - 3}) {
      for (Index const j : {Index{5}, sides[1] - 5}) sum += element_of(spectrum, i, j, 7).real();
    }
    return is_near<double>(sum / 4, expected, points_of(sides));
  };
  Context const context;
  auto const run = [&] {
    if (form == Form::left) {
      emmer::rfft(context, with_axes_reversed(signal), with_axes_reversed(spectrum), {{2, 1, 0}});
    } else {
      emmer::rfft(context, signal, spectrum, {{0, 1, 2}});
    }
  };
  return measure(state, {.bytes = 16.0 * points_of(sides)}, {run, is_correct, fill});
}

template <class Real>
void add_box(Options const& options, Sides const& sides) {
  for (Kind const kind : {Kind::rfft, Kind::irfft}) {
    Shape const shape = shape_of(kind, sides);
    add_against_peers<Real>(
        options, box_name<Real>(kind == Kind::rfft ? "rfft" : "irfft", sides),
        [=](State& state, Planner<Real> const& plan) {
          Transforms<Real> const data{shape};
          return data.time(state, plan(shape, data.in.data(), data.out.data()));
        },
        [=](State& state) { return time_transform<Real>(state, shape); });
  }
  add_against_peers<Real>(
      options, box_name<Real>("poisson", sides),
      [=](State& state, Planner<Real> const& plan) {
        return Solve<Real>{sides}.with_peer(state, plan);
      },
      [=](State& state) { return Solve<Real>{sides}.with_emmer(state); });
}

void add_cosines([[maybe_unused]] Options const& options, Sides const& sides) {
  for (int const type : {2, 3}) {
#ifdef EMMER_WITH_FFTW
    Row const peer{"FFTW", Role::peer, [=](State& state) {
                     return Cosines{sides, type}.with_fftw(state, options.plan_seconds);
                   }};
#else
    Row const peer{"rfft", Role::peer, [=](State& state) {
                     return time_transform<double>(state, shape_of(Kind::rfft, sides));
                   }};
#endif
    add_case(box_name<double>("dct" + std::to_string(type), sides),
             {peer, {"emmer", Role::ours, [=](State& state) {
                       return Cosines{sides, type}.with_emmer(state);
                     }}});
  }
}

void add_other_forms(Sides const& sides) {
  auto const solve = [=](int wall, Form form) {
    return [=](State& state) { return Solve<double>{sides, wall}.with_emmer(state, form); };
  };
  add_case(box_name<double>("poisson_forms", sides),
           {{"periodic", Role::peer, solve(-1, Form::right)},
            {"walls_0", Role::ours, solve(0, Form::right)},
            {"walls_1", Role::ours, solve(1, Form::right)},
            {"walls_2", Role::ours, solve(2, Form::right)},
            {"left", Role::ours, solve(-1, Form::left)},
            {"in_place", Role::ours, solve(-1, Form::in_place)}});
  auto const transform = [=](Form form) {
    return [=](State& state) { return time_transform_as(state, sides, form); };
  };
  add_case(box_name<double>("rfft_forms", sides),
           {{"right", Role::peer, transform(Form::right)},
            {"left", Role::ours, transform(Form::left)},
            {"in_place", Role::ours, transform(Form::in_place)}});
}

void add_dealiasing(Options const& options, int n) {
  auto const add = [&](std::string const& work, auto with_peer, auto with_emmer) {
    add_against_peers<double>(
        options, box_name<double>(work, {n, n, n}),
        [=](State& state, Planner<double> const& plan) {
          PaddedTransforms::planner = plan;
          return with_peer(state, n);
        },
        [=](State& state) { return with_emmer(state, n); });
  };
  add("dealias", time_round_trip<PaddedTransforms>, time_round_trip<flow::TruncatedTransforms>);
  add("vortex", time_vortex_step<PaddedTransforms>, time_vortex_step<flow::TruncatedTransforms>);
}

}  // namespace

void add_cases(Options const& options) {
  std::vector<Index> sides = options.lengths;
  if (sides.empty()) {
    sides = {32, 48, 64, 96, 128, 192, 256};
    if (on_gpu) sides.insert(sides.end(), {384, 512});
    for (Sides const& box : {Sides{52, 52, 52}, {80, 80, 96}, {160, 160, 200}, {256, 256, 256}})
      add_box<float>(options, box);
  }
  for (Index const n : sides) {
    if (n < 16 || n % 4 != 0)
      throw std::invalid_argument("a box's side must be a multiple of 4, from 16");
    add_box<double>(options, {n, n, n});
    add_cosines(options, {n, n, n});
    add_other_forms({n, n, n});
    if (n <= (on_gpu ? 256 : 128) || !options.lengths.empty())
      add_dealiasing(options, static_cast<int>(n));
  }
}

}  // namespace bench
