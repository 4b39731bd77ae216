// The GPU's FFT kernels against each other, whatever selection would choose.
//
// "kernels/..." has a row for each family that can take a shape, with the Stockham kernel as the
// peer. In a box, only the axes that are not contiguous are forced. "layouts/..." times a sample of
// the mixed-radix kernel's layouts, and reports the terms of their cost for fit_costs.py.

#include <algorithm>
#include <emmer/fft/gpu/plan.hpp>
#include <emmer/fft/steps.hpp>

#include <stdexcept>
#include <utility>
#include <vector>

#include "ours.hpp"
#include "transforms.hpp"

namespace bench {
namespace {

namespace fourier = emmer::detail::fourier;
namespace gpu = fourier::gpu;
using emmer::detail::Complex;
using emmer::detail::is_complex;
using gpu::Algorithm;

/// Of input. A CostTable's figures are for this much.
constexpr Index input_bytes = 64 << 20;

template <class In, class Out>
class KernelCases {
  using Real = emmer::detail::RealOf<Out>;
  using Launches = emmer::detail::LaunchList<Space>;

 public:
  static void add_kernels(Index length, int rank, bool interleaved) {
    Shape const shape = shape_for(length, rank, interleaved);
    std::vector<Row> rows;
    for (auto const& [name, family] : {std::pair{"stockham", Algorithm::stockham},
                                       {"power_of_two", Algorithm::power_of_two},
                                       {"mixed_radix", Algorithm::mixed_radix}}) {
      if (!takes(family, shape)) continue;
      rows.push_back(
          {name, rows.empty() ? Role::peer : Role::ours,
           [shape, forced = family](State& state) { return time_family(state, shape, forced); }});
    }
    add_case(name_of("kernels/", shape), rows);
  }

  /// Evenly spaced in the order of their predicted costs, among the better half.
  static void add_layouts(Index length) {
    constexpr std::size_t samples = 8;
    Shape const shape = shape_for(length, 1, false);
    auto const device = gpu::Device::of<Real>(Space{});
    std::vector<std::pair<gpu::MixedRadixLayout, gpu::Terms>> found;
    gpu::LayoutSearch<Real, In, Out>::run(
        {fourier::GridShape::of_line(length)}, device.offered_scratch_bytes, *device.costs,
        [&](auto const& layout, auto const& terms) { found.emplace_back(layout, terms); });
    auto const predicted = [&](auto const& trial) {
      return gpu::cost_of<Real>(trial.second, *device.costs);
    };
    std::ranges::stable_sort(found, {}, predicted);

    std::vector<Row> rows;
    std::size_t const step = std::max<std::size_t>(found.size() / 2 / samples, 1);
    for (std::size_t i = 0; i < found.size() && rows.size() < samples; i += step) {
      rows.push_back({std::to_string(i), Role::ours,
                      [shape, trial = found[i], cost = predicted(found[i])](State& state) {
                        state.counters["predicted"] = cost;
                        for (int term = 0; term < gpu::term_count; ++term)
                          state.counters["term" + std::to_string(term)] = trial.second[term];
                        return time_layout(state, shape, trial.first);
                      }});
    }
    add_case(name_of("layouts/", shape), rows);
  }

 private:
  static Shape shape_for(Index length, int rank, bool interleaved) {
    Kind const kind = is_complex<In> ? Kind::fft : Kind::rfft;
    Shape shape{is_complex<Out> ? kind : Kind::irfft, 1, std::vector<Index>(rank, length),
                interleaved};
    Index const batch = std::max<Index>(input_bytes / shape.in().points / sizeof(In), 1);
    shape.batch = batch < 32 ? batch : batch / 32 * 32;
    return shape;
  }

  static std::string name_of(std::string const& prefix, Shape const& shape) {
    constexpr std::array<char const*, 4> functions{"fft/", "ifft/", "rfft/", "irfft/"};
    constexpr std::array<char const*, 3> forms{"/right/", "/2d/", "/3d/"};
    return prefix + functions[static_cast<int>(shape.kind)] + precision_name<Real>() +
           (shape.interleaved ? "/left/" : forms[shape.rank() - 1]) +
           std::to_string(shape.lengths[0]);
  }

  /// An inverse real transform must have one axis, since this gives it no workspace.
  template <class Visit>
  static void for_steps(Shape const& shape, Real const* in, Real* out, Visit const& visit) {
    fourier::Request<In, Out> request{
        reinterpret_cast<In const*>(in),
        reinterpret_cast<Out*>(out),
        {},
        {},
        {},
        shape.is_inverse() ? emmer::Norm::forward : emmer::Norm::backward,
        shape.is_inverse()};
    request.shape[0] = {shape.batch, shape.in().distance, shape.out().distance};
    for (int axis = 1; axis <= shape.rank(); ++axis) {
      request.shape[axis] = {shape.lengths[axis - 1], shape.in().strides[axis - 1],
                             shape.out().strides[axis - 1]};
      request.axes.has[request.axes.last = axis] = true;
    }
    for (int axis = 0; axis < fourier::max_rank; ++axis)
      request.kept[axis] = request.shape[axis].extent;
    if (shape.is_real()) request.kept[shape.rank()] = shape.lengths.back() / 2 + 1;
    fourier::Steps<Real> steps(request, std::nullopt);
    for (auto const& step : steps.with_workspace(nullptr))
      step.template visit_plain<fourier::real_steps_of<In, Out, false>>(visit);
  }

  static bool is_forced(Shape const& shape, auto const& step) {
    return shape.rank() == 1 || step.batch.is_interleaved();
  }

  static bool takes(Algorithm family, Shape const& shape) {
    Context context{Space{}};
    auto const selector = gpu::selector_for<Real>(context);
    bool takes_all = true;
    for_steps(shape, nullptr, nullptr, [&](auto const& step) {
      if (family != Algorithm::stockham && is_forced(shape, step))
        takes_all &= selector.takes(family, step);
    });
    return takes_all;
  }

  static double time_family(State& state, Shape const& shape, Algorithm family) {
    Transforms<Real> const data{shape};
    Context context{Space{}};
    auto const selector = gpu::selector_for<Real>(context);
    Launches launches;
    state.counters["is_chosen"] = 1;
    std::vector<Array<Real>> workspaces;
    for_steps(shape, data.in.data(), data.out.data(), [&](auto const& step) {
      gpu::Choice choice = selector.choose(step);
      if (is_forced(shape, step)) {
        gpu::Choice const forced =
            family == Algorithm::stockham ? selector.choose_stockham(step) : gpu::Choice{family};
        if (std::exchange(choice, forced) != forced) state.counters["is_chosen"] = 0;
      }
      workspaces.emplace_back("workspace", 2 * choice.workspace);
      gpu::schedule(gpu::Scheduler<Space>{context, launches}, selector, step, choice,
                    workspaces.back().data());
    });
    return data.time(state, {[&] { launches.enqueue(context.space()); }});
  }

  static double time_layout(State& state, Shape const& shape, gpu::MixedRadixLayout const& layout) {
    Transforms<Real> const data{shape};
    Context context{Space{}};
    gpu::MixedRadixTables<Real, In, Out, Space> const tables(0, layout, context.space());
    Launches launches;
    for_steps(shape, data.in.data(), data.out.data(), [&]<class Step>(Step const& step) {
      if constexpr (std::is_same_v<Step, fourier::TransformStep<In, Out>>)
        gpu::schedule_mixed_radix(gpu::Scheduler<Space>{context, launches}, step, tables);
    });
    return data.time(state, {[&] { launches.enqueue(context.space()); }});
  }
};

template <class In, class Out>
void add_kind(Options const& options) {
  using Cases = KernelCases<In, Out>;
  auto const lengths_or = [&](std::vector<Index> const& usual) {
    return options.lengths.empty() ? usual : options.lengths;
  };
  for (Index const length :
       lengths_or({32, 64, 128, 256, 512, 1024, 48, 68, 96, 160, 192, 200, 320, 384, 500, 768})) {
    for (bool const interleaved : {false, true}) Cases::add_kernels(length, 1, interleaved);
  }
  for (Index const side : lengths_or({64, 96, 128, 192, 256})) {
    if (is_complex<Out> && side <= 512) Cases::add_kernels(side, 3, false);
  }
  for (Index const length :
       lengths_or({48, 100, 172, 360, 841, 1000, 1536, 1892, 3000, 3404, 6000, 10000}))
    Cases::add_layouts(length);
}

template <class Real>
void add_precision(Options const& options) {
  if constexpr (on_gpu) {
    add_kind<Complex<Real>, Complex<Real>>(options);
    add_kind<Real, Complex<Real>>(options);
    add_kind<Complex<Real>, Real>(options);
  } else {
    throw std::invalid_argument("this suite needs a GPU as its execution space");
  }
}

}  // namespace

void add_cases(Options const& options) {
  add_precision<float>(options);
  add_precision<double>(options);
}

}  // namespace bench
