// Planning, as data. No transform runs here, and no GPU is needed.

#include <gtest/gtest.h>

#include <emmer/fft/gpu/pipeline/select.hpp>
#include <emmer/fft/gpu/select.hpp>
#include <emmer/fft/steps.hpp>
#include <vector>

namespace emmer::detail::inline EMMER_ISA::fourier {
namespace {

using Element = Complex<float>;
using gpu::Algorithm;
using gpu::Choice;
using gpu::Postprocessing;

// Planning reads only their addresses.
alignas(64) float input[4];
alignas(64) float output[4];
alignas(64) float copy[4];

enum class Order : std::uint8_t { row_major, column_major };

/// Dense Views, where `extents` are those of the real side if there is one.
template <class In = Element, class Out = Element>
Request<In, Out> request_for(std::vector<Index> const& extents, std::vector<int> const& axes,
                             Order order = Order::row_major) {
  Request<In, Out> request{reinterpret_cast<In*>(input),
                           reinterpret_cast<Out*>(output),
                           {},
                           {},
                           {},
                           Norm::backward,
                           !is_complex<Out>};
  for (int const axis : axes) request.axes.has[request.axes.last = axis] = true;
  request.kept.fill(1);
  Dimension next{1, 1, 1};
  for (int i = 0; i < std::ssize(extents); ++i) {
    auto const axis = order == Order::row_major ? std::ssize(extents) - 1 - i : i;
    next.extent = extents[axis];
    request.shape[axis] = next;
    Index const bins = axis == request.axes.last ? next.extent / 2 + 1 : next.extent;
    request.kept[axis] = request.is_real ? bins : next.extent;
    next.in_stride *= is_complex<In> && !is_complex<Out> ? bins : next.extent;
    next.out_stride *= is_complex<Out> && !is_complex<In> ? bins : next.extent;
  }
  return request;
}

struct Summary {
  Index length;
  void const* from;
  void const* to;
  float scale;
  bool operator==(Summary const&) const = default;
};

using StepList = std::vector<AxisStep<float>>;

StepList completed(Steps<float> steps) {
  auto const list = steps.with_workspace(copy);
  return {list.begin(), list.end()};
}

template <class In, class Out>
std::vector<Summary> steps_of(Request<In, Out> const& request,
                              std::optional<Grids> const& grids = {}) {
  std::vector<Summary> found;
  for (auto const& step : completed({request, grids}))
    found.push_back({step.along().extent, step.in, step.out, static_cast<float>(step.scale)});
  return found;
}

/// A box's, where any axis can be fused.
StepList solve_steps(Index side, std::array<Basis, 3> const& bases = {}) {
  auto request = request_for<float, float>({side, side, side}, {0, 1, 2});
  std::ranges::copy(bases, request.axes.bases.begin());
  return completed({request, false, [](int /*axis*/) { return true; }});
}

std::vector<int> axes_of(StepList const& steps) {
  std::vector<int> axes;
  for (auto const& step : steps) axes.push_back(step.is_fused() ? 10 + step.axis : step.axis);
  return axes;
}

TEST(FftSteps, BeginWithTheLongestStrideAndScaleOnce) {
  auto request = request_for({4, 1, 8, 2}, {3, 1, 0, 2});
  request.inverse = true;
  EXPECT_EQ(steps_of(request),
            (std::vector<Summary>{
                {4, input, output, 1.F / 64}, {8, output, output, 1}, {2, output, output, 1}}));
}

TEST(FftSteps, HalveFirstGoingForward) {
  EXPECT_EQ(steps_of(request_for<float>({6, 10, 8}, {0, 2, 1})),
            (std::vector<Summary>{
                {10, input, output, 1}, {8, output, output, 1}, {6, output, output, 1}}));
}

TEST(FftSteps, KeepTheInputOfAnInverseRealTransformInACopy) {
  auto const volume = request_for<Element, float>({2, 4, 8}, {0, 1, 2});
  EXPECT_EQ(Steps<float>(volume, {}).workspace(), 2 * 2 * 4 * 5);
  EXPECT_EQ(
      steps_of(volume),
      (std::vector<Summary>{{2, input, copy, 1}, {4, copy, copy, 1}, {8, copy, output, 1.F / 64}}));
  EXPECT_EQ(steps_of(request_for<Element, float>({5, 1, 8}, {1, 2})),
            (std::vector<Summary>{{8, input, output, 1.F / 8}}));
}

TEST(FftSteps, TakeOnlyTheLinesThatTruncationKeeps) {
  auto request = request_for<float>({12, 12, 12}, {0, 1, 2});
  request.kept = {8, 8, 4, 1, 1, 1, 1, 1};
  std::vector<Index> lines;
  for (auto const& step : completed({request, {}})) lines.push_back(step.lines().count);
  EXPECT_EQ(lines, (std::vector<Index>{12 * 12, 12 * 4, 8 * 4}));
  EXPECT_EQ(Steps<float>(request, {}).workspace(), 2 * 12 * 12 * 4);
}

/// The fused axis has 10 added.
TEST(FftSteps, FuseTheOutermostFourierAxis) {
  EXPECT_EQ(axes_of(solve_steps(16)), (std::vector{2, 1, 10, 1, 2}));
  EXPECT_EQ(axes_of(solve_steps(16, {Basis::dct2})), (std::vector{2, 0, 11, 0, 2}));
  EXPECT_EQ(axes_of(solve_steps(16, {Basis::dct2, Basis::dst1})), (std::vector{2, 1, 10, 1, 2}));
}

TEST(PipelineSelection, TakesSmallBoxesWholeAndLargeOnesByPlanes) {
  TableCache cache;
  gpu::PipelineSelector<float> const h100(cache, 132 * 2048);
  auto const launches_of = [&](StepList const& steps) {
    std::vector<std::pair<int, Index>> launches;
    for (std::span rest(steps); !rest.empty(); rest = rest.subspan(launches.back().first)) {
      Planes const planes = h100.chain(rest);
      launches.emplace_back(planes.steps, planes.count);
    }
    return launches;
  };
  using Launches = std::vector<std::pair<int, Index>>;
  EXPECT_EQ(launches_of(solve_steps(64)), (Launches{{5, 1}}));
  EXPECT_EQ(launches_of(solve_steps(256)), (Launches{{2, 256}, {1, 1}, {2, 256}}));
  EXPECT_EQ(launches_of(solve_steps(256, {Basis::dct2})), (Launches{{2, 256}, {1, 1}, {2, 256}}));
  EXPECT_EQ(launches_of(solve_steps(2048)), Launches(5, {1, 1}));
}

TEST(PipelineSelection, LeavesLargeBatchesOfShortLinesToOtherKernels) {
  TableCache cache;
  gpu::PipelineSelector<float> const h100(cache, 132 * 2048);
  auto const takes = [&](Index batch, Index side) {
    return h100.takes(completed({request_for<float>({batch, side, side}, {1, 2}), {}}).front());
  };
  EXPECT_TRUE(takes(16, 16));
  EXPECT_FALSE(takes(1 << 16, 16));
  EXPECT_TRUE(takes(1 << 10, 128));
}

class GpuSelection : public testing::Test {
 protected:
  template <class In, class Out>
  Choice first_choice(Request<In, Out> const& request) {
    return completed({request, {}})
        .front()
        .template visit_plain<real_steps_of<In, Out, false>>(
            [&](auto const& step) { return selector().choose(step); });
  }

  /// For 1000 lines.
  template <class In = Element, class Out = Element>
  Choice choice(Index length, Order order = Order::row_major) {
    return first_choice(request_for<In, Out>({1000, length}, {1}, order));
  }

  gpu::Selector<float> selector() { return {cache_, device}; }

  gpu::Device device{8192, 0, &gpu::h100_costs};

 private:
  TableCache cache_;
};

TEST_F(GpuSelection, GivesContiguousPowersOfTwoTheirKernel) {
  for (Index length = 2; length <= 8192; length *= 2)
    EXPECT_EQ(choice(length), Choice{Algorithm::power_of_two}) << length;
  for (Index length = 64; length <= 16384; length *= 2) {
    EXPECT_EQ(choice<float>(length), Choice{Algorithm::power_of_two}) << length;
    EXPECT_EQ((choice<Element, float>(length)), Choice{Algorithm::power_of_two}) << length;
  }
}

TEST_F(GpuSelection, KeepsToTheLongestKernelThatACardCanLaunch) {
  device.longest_power_of_two = 4096;
  EXPECT_EQ(choice(4096).algorithm, Algorithm::power_of_two);
  EXPECT_NE(choice(8192).algorithm, Algorithm::power_of_two);
}

TEST_F(GpuSelection, GivesOtherContiguousLengthsMixedRadices) {
  for (Index const length : {841, 875, 4 * 43, 6000})
    EXPECT_EQ(choice(length), Choice{Algorithm::mixed_radix}) << length;
}

TEST_F(GpuSelection, GivesInterleavedPowersOfTwoTheirKernelWhileItsRunsAreLong) {
  int const longest = emmer::detail::backend::has_small_scratch ? 128 : 256;
  for (Index const length : {8, 64, longest})
    EXPECT_EQ(choice(length, Order::column_major), Choice{Algorithm::power_of_two}) << length;
  EXPECT_EQ(choice<float>(4 * longest, Order::column_major), Choice{Algorithm::power_of_two});
  EXPECT_NE(choice(2 * longest, Order::column_major).algorithm, Algorithm::power_of_two);
}

TEST_F(GpuSelection, GivesStridedLinesTheKernelOfContiguousOnes) {
  for (Index const length : {512, 841}) {
    auto strided = request_for({1000, length}, {1});
    for (Dimension& dimension : strided.shape) dimension.in_stride *= 3;
    EXPECT_EQ(first_choice(strided), choice(length)) << length;
  }
}

TEST_F(GpuSelection, GivesShortRowsTransposesAndUnalignedLinesToStockham) {
  EXPECT_EQ(first_choice(request_for({3, 512}, {1}, Order::column_major)),
            Choice{Algorithm::stockham});
  auto transposing = request_for({1000, 512}, {1});
  transposing.shape[0].in_stride = 1;
  transposing.shape[1].in_stride = 1000;
  EXPECT_EQ(first_choice(transposing), Choice{Algorithm::stockham});
  auto unaligned = request_for({1000, 512}, {1});
  unaligned.in = reinterpret_cast<Element const*>(input + 1);
  EXPECT_EQ(first_choice(unaligned), Choice{Algorithm::stockham});
}

TEST_F(GpuSelection, TakesWorkspaceForSeveralPassesOnlyInPlace) {
  auto request = request_for({3, 1 << 20}, {1});
  EXPECT_EQ(first_choice(request), Choice{Algorithm::multi_pass});
  request.in = request.out;
  EXPECT_EQ(first_choice(request), (Choice{Algorithm::multi_pass, Postprocessing::none, 3 << 20}));
}

TEST_F(GpuSelection, TakesWorkspaceForBluesteinOnlyPastScratch) {
  EXPECT_EQ(choice(1009), Choice{Algorithm::bluestein});
  Choice const long_prime = choice(10007);
  EXPECT_EQ(long_prime.algorithm, Algorithm::bluestein);
  EXPECT_GE(long_prime.workspace, 1000 * (2 * 10007 - 1));
  EXPECT_LE(long_prime.workspace, 1000 * 3 * 10007);
}

TEST_F(GpuSelection, PostprocessesInTheSameKernelWhereScratchAllows) {
  EXPECT_EQ(choice<float>(12, Order::column_major),
            (Choice{Algorithm::stockham, Postprocessing::fused}));
  EXPECT_EQ(choice<float>(1 << 20), (Choice{Algorithm::multi_pass, Postprocessing::apart}));
  EXPECT_EQ(choice<float>(15, Order::column_major), Choice{Algorithm::stockham});
}

TEST_F(GpuSelection, TakesSmallPlanesWholeAndTheOtherAxesApart) {
  auto const volume = request_for({500, 8, 16}, {0, 1, 2});
  auto const grids = selector().find_grids(volume);
  EXPECT_EQ(steps_of(volume, grids),
            (std::vector<Summary>{{128, input, output, 1}, {500, output, output, 1}}));
  EXPECT_FALSE(selector().find_grids(request_for({256, 256, 256}, {0, 1, 2})));
}

}  // namespace
}  // namespace emmer::detail::inline EMMER_ISA::fourier
