#pragma once

// What the public functions on Grids do: check, find or make the schedule, and follow it.

#include <map>
#include <optional>

#include "emmer/mpi/grid/checks.hpp"
#include "emmer/mpi/grid/local.hpp"
#include "emmer/mpi/grid/run.hpp"

namespace emmer::detail::inline EMMER_ISA::distributed {

struct Schedules {
  static constexpr std::size_t most = 256;
  std::map<Index, Schedule> by_digest;
};

/// The Grids and Views of one call.
template <class Space>
class GridCall {
 public:
  template <int N, class In, class Out>
  GridCall(Collective<Space> const& call, mpi::Grid<N> const& from, In const& in,
           mpi::Grid<N> const& to, Out const& out)
      : call_(call),
        map_{N, is_left<In>},
        from_(state_of(from)),
        to_(state_of(to)),
        in_(checked_field(call.ranks(), "the input", from, in, map_)),
        out_(checked_field(call.ranks(), "the output", to, out, map_)),
        overlaps_(overlap(in, out)) {
    require(in_.fields == out_.fields, call.function(), "the input has ", in_.fields,
            " fields but the output has ", out_.fields);
    require_distinct_elements(call.function(), "the output", out);
  }

  /// The Grid of the signal is the second if the transform is an inverse.
  GridTransform transform(fourier::ChosenAxes const& axes, bool is_real, bool is_inverse,
                          Norm norm = Norm::backward, bool truncates = false) const {
    auto made = GridTransform::of(axes, map_, (is_inverse ? to_ : from_).whole.extents,
                                  (is_inverse ? out_ : in_).element_bytes, is_real);
    made.norm = norm;
    made.end_with(call_.function(), map_, (is_inverse ? from_ : to_).whole.extents, truncates);
    if (is_inverse) made.invert();
    return made;
  }

  /// For a spectrum that stays inside the call.
  GridTransform forward(fourier::ChosenAxes const& axes, bool is_real) const {
    return GridTransform::of(axes, map_, from_.whole.extents, in_.element_bytes, is_real);
  }

  void run(GridTransform const& transform, LocalTransform const& local,
           bool multiplies = false) const {
    if (Schedule const& steps = schedule_for(transform, multiplies); !steps.empty())
      ScheduleRun(call_, steps, in_, out_, overlaps_).run(local);
  }

 private:
  Schedule const& schedule_for(GridTransform const& transform, bool multiplies) const {
    Digest digest;
    digest.add({from_.digest, to_.digest, in_.fields});
    digest.add({map_.rank, map_.is_left ? 1 : 0, multiplies ? 1 : 0});
    transform.add_to(digest);
    auto& known = call_.world.plans.template get<Schedules>().by_digest;
    if (auto const found = known.find(digest.value()); found != known.end()) return found->second;

    require(call_.ranks().all_have(digest.value()), call_.function(),
            "the ranks disagree on the call: on its Grids, options, types, layouts or number of "
            "fields");
    if (known.size() == Schedules::most) known.clear();
    Schedule& steps = known[digest.value()];
    Decomposition const from = map_.placed(from_.whole);
    if (in_.fields == 0 || from.most_points() == 0) return steps;
    Scheduler const scheduler(call_.ranks().rank(), in_.fields, call_.world.has_gpu, from,
                              in_.element_bytes);
    steps = multiplies
                ? schedule_multiply(scheduler, transform.reshaping, from)
                : schedule_transform(scheduler, transform.reshaping, from, map_.placed(to_.whole));
    return steps;
  }

  Collective<Space> call_;
  AxisMap map_;
  GridState const& from_;
  GridState const& to_;
  Field in_;
  Field out_;
  bool overlaps_;
};

template <bool Inverse, class Space, int N, class In, class Out>
void run_fourier(char const* function, mpi::Context<Space> const& world, mpi::Grid<N> const& from,
                 In const& in, mpi::Grid<N> const& to, Out const& out, FftOptions const& options) {
  using Signal = ElementOf<std::conditional_t<Inverse, Out, In>>;
  run_collective(function, world, [&](Collective<Space> const& call) {
    GridCall const grids(call, from, in, to, out);
    auto const transform =
        grids.transform(fourier::checked_axes(function, options.axes, N), !is_complex<Signal>,
                        Inverse, options.norm, options.truncate);
    LocalTransforms<Space, Signal> const local{call.local, transform};
    grids.run(transform, [&](Step const& step, Field const& source, Field const& target) {
      local.template fourier<Inverse>(step.axes, source, target);
    });
  });
}

/// `first` is the Basis of type 1.
template <class Space, int N, class In, class Out>
auto run_cosines(char const* function, Basis first, bool is_inverse,
                 mpi::Context<Space> const& world, mpi::Grid<N> const& from, In const& in,
                 mpi::Grid<N> const& to, Out const& out, DctOptions const& options) {
  fourier::check_cosine_types<In, Out>();
  check_field_views<Space, N, In, Out>();
  run_collective(function, world, [&](Collective<Space> const& call) {
    GridCall const grids(call, from, in, to, out);
    auto const transform =
        grids.transform(fourier::checked_cosine_axes(function, first, options, N),
                        /*is_real=*/false, is_inverse, options.norm);
    LocalTransforms<Space, ElementOf<Out>> const local{call.local, transform};
    grids.run(transform, [&](Step const& step, Field const& source, Field const& target) {
      local.cosines(step.axes, is_inverse, source, target);
    });
  });
}

/// Where the cheapest route from a signal's Grid ends. It takes the halved axis for the fastest.
template <class Space, int N>
mpi::Grid<N> spectrum_grid(char const* function, mpi::Context<Space> const& world,
                           mpi::Grid<N> const& signal, Axes const& axes, bool is_real,
                           std::optional<std::array<Index, N>> const& kept) {
  return mpi::Grid<N>(run_collective(function, world, [&](Collective<Space> const& call) {
    Communicator& ranks = call.ranks();
    GridState const& state = state_of(signal);
    AxisMap map{N, false};
    GridTransform transform;
    ranks.together([&] {
      require(std::ssize(state.whole.blocks) == ranks.size(), function,
              "the Grid was made on other ranks");
      auto const chosen = fourier::checked_axes(function, axes, N);
      map.is_left = chosen.last == 0;
      transform = GridTransform::of(chosen, map, state.whole.extents, is_real ? 1 : 2, is_real);
      if (kept) transform.end_with(function, map, padded(*kept, 1), /*truncates=*/true);
    });
    Reshaping const& reshaping = transform.reshaping;
    Digest digest;
    digest.add(state.digest);
    digest.add(map.is_left ? 1 : 0);
    digest.add(reshaping.to_extents);
    transform.add_to(digest);
    ranks.require_everywhere(ranks.all_have(digest.value()),
                             "the ranks disagree on the Grid, the axes or the extents");

    Decomposition const start = map.placed(state.whole);
    Block const own = start.most_points() == 0 ? Block{}
                                               : RouteSearch::find(reshaping, start, nullptr)
                                                     .back()
                                                     .before->resized(reshaping.to_extents)
                                                     .blocks[ranks.rank()];
    Point extents{1, 1, 1};
    Block box{{}, extents};
    for (int axis = 0; axis < N; ++axis) {
      extents[axis] = reshaping.to_extents[map(axis)];
      box = box.with(axis, {own.begin[map(axis)], own.end[map(axis)]});
    }
    return checked_grid(ranks, N, extents, box);
  }));
}

}  // namespace emmer::detail::inline EMMER_ISA::distributed
