#pragma once

// A user's functor or View, as a Multiplier. This is all that is compiled for each.

#include <Kokkos_Core.hpp>
#include <type_traits>
#include <utility>

#include "emmer/backend/space.hpp"
#include "emmer/core/complex.hpp"
#include "emmer/core/strided.hpp"
#include "emmer/fft/gpu/pipeline/launch.hpp"
#include "emmer/fft/multiplier.hpp"
#include "emmer/primitives/divisor.hpp"
#include "emmer/primitives/launch.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier {

template <class Functor, int Rank, class... Indices>
struct ResultOfFactor : ResultOfFactor<Functor, Rank - 1, Index, Indices...> {};
template <class Functor, class... Indices>
struct ResultOfFactor<Functor, 0, Indices...>
    : std::conditional_t<std::is_invocable_v<Functor const&, Indices...>,
                         std::invoke_result<Functor const&, Indices...>, std::type_identity<void>> {
};

/// What a functor gives for `Rank` indices, or void if it does not take them.
template <class Functor, int Rank>
using FactorResult = std::remove_cvref_t<typename ResultOfFactor<Functor, Rank>::type>;

/// A View as a functor, so that its layout and traits do not multiply the kernels.
template <class T, int Rank>
struct StridedFactor {
  T const* data;
  Index strides[Rank];

  template <class... Indices>
  KOKKOS_FORCEINLINE_FUNCTION T operator()(Indices... indices) const {
    Index const all[] = {indices...};
    Index offset = 0;
    EMMER_UNROLL
    for (int axis = 0; axis < Rank; ++axis) offset += all[axis] * strides[axis];
    return data[offset];
  }
};

template <class Factor>
auto functor_of(Factor const& factor) {
  if constexpr (Kokkos::is_view_v<Factor>) {
    StridedFactor<ScalarOf<ElementOf<Factor>>, rank_of<Factor>> found{as_scalars(factor.data()),
                                                                      {}};
    for (int axis = 0; axis < rank_of<Factor>; ++axis)
      found.strides[axis] = stride_of(factor, axis);
    return found;
  } else {
    return factor;
  }
}

/// Takes the indices as an array, and gives the data's precision.
template <class Real, int Rank, class Functor>
struct IndexedFactor {
  using Result = FactorResult<Functor, Rank>;
  static constexpr int rank = Rank;
  static constexpr bool is_complex = detail::is_complex<Result>;
  using Value = std::conditional_t<is_complex, Complex<Real>, Real>;

  Functor functor;

  KOKKOS_FORCEINLINE_FUNCTION Value operator()(Index const (&indices)[Rank]) const {
    Result const result = call(indices, std::make_integer_sequence<int, Rank>{});
    if constexpr (is_complex) {
      auto const* const parts = reinterpret_cast<RealOf<Result> const*>(&result);
      return {static_cast<Real>(parts[0]), static_cast<Real>(parts[1])};
    } else {
      return static_cast<Real>(result);
    }
  }

 private:
  template <int... Axes>
  KOKKOS_FORCEINLINE_FUNCTION Result call(Index const (&indices)[Rank],
                                          std::integer_sequence<int, Axes...> /*axes*/) const {
    return functor(Index{indices[Axes]}...);
  }
};

/// A step of Multiplication::alone. A task is up to `Run` neighbours on its axis.
template <class Real, class Factor, int Run>
struct MultiplyElements {
  static constexpr int rank = Factor::rank;

  Factor factor;
  Real* data;
  int reals;
  Real scale;
  int along;
  Dimension shape[rank];

  KOKKOS_FUNCTION void operator()(Index task) const {
    Index const length = shape[along].extent;
    Index const first = take_digit(task, ceil_div(length, Run)) * Run;
    Index indices[rank];
    Index offset = 0;
    EMMER_UNROLL
    for (int axis = rank - 1; axis >= 0; --axis) {
      indices[axis] = axis == along ? 0 : take_digit(task, shape[axis].extent);
      offset += indices[axis] * shape[axis].out_stride;
    }
    for (Index k = first; k < lesser(first + Run, length); ++k) {
      EMMER_UNROLL
      for (int axis = 0; axis < rank; ++axis) indices[axis] = axis == along ? k : indices[axis];
      auto const value = factor(indices) * scale;
      Real* const element = data + (offset + k * shape[along].out_stride) * reals;
      if (reals == 2) {
        auto& whole = *reinterpret_cast<Complex<Real>*>(element);
        whole = whole * value;
      } else if constexpr (!Factor::is_complex) {
        *element *= value;
      }
    }
  }
};

template <class Space, class Real, int Rank, class Functor>
class MultiplierOf final : public Multiplier<Space, Real> {
  using Factor = IndexedFactor<Real, Rank, Functor>;

 public:
  explicit MultiplierOf(Functor const& functor) : factor_{functor} {}

  bool is_complex() const override { return Factor::is_complex; }

  void evaluate([[maybe_unused]] FactorBlock const& block, [[maybe_unused]] Real* values,
                [[maybe_unused]] Index pitch) const override {
    if constexpr (!backend::is_gpu<Space>)
      evaluate_across(block, reinterpret_cast<typename Factor::Value*>(values), pitch);
  }

  void add_pipeline([[maybe_unused]] LaunchList<Space>& launches,
                    [[maybe_unused]] gpu::PipelineLaunch<Real> const& pipeline) const override {
    if constexpr (backend::is_gpu<Space>) pipeline.add_to(launches, factor_);
  }

  void multiply(Space const& space, AxisStep<Real> const& step) const override {
    constexpr int run = backend::is_gpu<Space> ? 1 : 1024;
    MultiplyElements<Real, Factor, run> kernel{
        factor_, step.out, step.out_reals, static_cast<Real>(step.scale), step.axis, {}};
    std::copy_n(step.shape.begin(), Rank, kernel.shape);
    launch_elements(space, "emmer::fft::multiply_spectrum",
                    step.lines().count * ceil_div(step.along().extent, run), kernel);
  }

 private:
  /// With the axis of the inner loop known, a compiler can make vectors of it.
  template <int Across = 0>
  void evaluate_across(FactorBlock const& block, typename Factor::Value* __restrict values,
                       Index pitch) const {
    if constexpr (Across + 1 < Rank) {
      if (block.across != Across) return evaluate_across<Across + 1>(block, values, pitch);
    }
    Index const lines = block.lines;
    for (Index k = 0; k < block.length; ++k, values += pitch) {
      Index indices[Rank];
      for (int axis = 0; axis < Rank; ++axis)
        indices[axis] = axis == block.along ? k : block.first[axis];
      for (Index line = 0; line < lines; ++line, ++indices[Across]) values[line] = factor_(indices);
    }
  }

  Factor factor_;
};

}  // namespace emmer::detail::inline EMMER_ISA::fourier
