#pragma once

// A step's transform, as calls of the local library.

#include <Kokkos_Core.hpp>
#include <complex>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include "emmer/fft.hpp"
#include "emmer/mpi/grid/checks.hpp"
#include "emmer/mpi/grid/schedule.hpp"

namespace emmer::detail::inline EMMER_ISA::distributed {

/// The dimensions of a Field that some axes are, with the halved one last.
class LocalAxes {
 public:
  LocalAxes(GridTransform const& transform, AxisSet axes) {
    for (AxisSet const some :
         {axes & ~transform.reshaping.halved, axes & transform.reshaping.halved}) {
      for (int axis = 0; axis < box_rank; ++axis) {
        if (!has_axis(some, axis)) continue;
        dimensions_[count_] = axis + 1;
        bases_[count_++] = transform.bases[axis];
      }
    }
  }

  Axes axes() const { return Axes(std::span(dimensions_.data(), count_)); }
  Bases bases() const { return Bases(std::span(bases_.data(), count_)); }

 private:
  std::array<int, box_rank> dimensions_{};
  std::array<Basis, box_rank> bases_{};
  std::size_t count_ = 0;
};

/// A user's factor, on the indices of a Field. It takes the batch's index only if it asks for it.
template <class Factor, int N, int ViewRank, bool IsLeft>
struct GlobalFactor {
  static constexpr bool takes_batch =
      ViewRank > N&& fourier::FactorValue<fourier::FactorResult<Factor, N + 1>>;

  Factor factor;
  Index first[box_rank];

  KOKKOS_FORCEINLINE_FUNCTION auto operator()(Index field, Index slow, Index middle,
                                              Index fast) const {
    Index const all[] = {first[0] + slow, first[1] + middle, first[2] + fast};
    return call(field, all, std::make_integer_sequence<int, N>{});
  }

  template <int... Axis>
  KOKKOS_FORCEINLINE_FUNCTION auto call([[maybe_unused]] Index field, Index const* all,
                                        std::integer_sequence<int, Axis...> /*axes*/) const {
    constexpr int origin = IsLeft ? box_rank - 1 : box_rank - N;
    constexpr int step = IsLeft ? -1 : 1;
    if constexpr (!takes_batch) {
      return factor(Index{all[origin + step * Axis]}...);
    } else if constexpr (IsLeft) {
      return factor(Index{all[origin + step * Axis]}..., field);
    } else {
      return factor(field, Index{all[origin + step * Axis]}...);
    }
  }
};

/// `Signal` is the element type in space. Each member compiles only the transforms that it calls.
template <class Space, class Signal>
struct LocalTransforms {
  using Memory = typename Space::memory_space;
  using Mode = std::complex<RealOf<Signal>>;  // It asks for no more alignment than a real.
  using Sample = std::conditional_t<is_complex<Signal>, Mode, Signal>;

  Context<Space>& local;
  GridTransform const& transform;

  template <bool Inverse>
  void fourier(AxisSet axes, Field const& in, Field const& out) const {
    FftOptions const options{LocalAxes(transform, axes).axes(), transform.norm, /*truncate=*/true};
    if constexpr (!is_complex<Signal>) {
      if ((axes & transform.reshaping.halved) != 0) {
        if constexpr (Inverse) {
          emmer::irfft(local, in.view<Mode const, Memory>(), out.view<Sample, Memory>(), options);
        } else {
          emmer::rfft(local, in.view<Sample const, Memory>(), out.view<Mode, Memory>(), options);
        }
        return;
      }
    }
    if constexpr (Inverse) {
      emmer::ifft(local, in.view<Mode const, Memory>(), out.view<Mode, Memory>(), options);
    } else {
      emmer::fft(local, in.view<Mode const, Memory>(), out.view<Mode, Memory>(), options);
    }
  }

  /// All of the axes have one Basis.
  template <class T = Sample>
  void cosines(AxisSet axes, bool is_inverse, Field const& in, Field const& out) const {
    LocalAxes const chosen(transform, axes);
    Basis const basis = *chosen.bases().begin();
    bool const is_sine = basis >= Basis::dst1;
    DctOptions const options{
        1 + static_cast<int>(basis) - static_cast<int>(is_sine ? Basis::dst1 : Basis::dct1),
        chosen.axes(), transform.norm};
    auto const from = in.view<T const, Memory>();
    auto const to = out.view<T, Memory>();
    if (is_sine) {
      is_inverse ? emmer::idst(local, from, to, options) : emmer::dst(local, from, to, options);
    } else {
      is_inverse ? emmer::idct(local, from, to, options) : emmer::dct(local, from, to, options);
    }
  }

  /// A step of spectral_multiply.
  template <class Factor>
  void spectral(Step const& step, Field in, Field const& out, Factor factor) const {
    bool const has_modes = out.element_bytes == sizeof(Mode);
    if (step.action == Action::multiply) {
      std::ranges::copy(in.block.begin, factor.first);
      LocalAxes const chosen(transform, step.axes);
      auto const multiply = [&]<class T>(T /*type*/) {
        emmer::spectral_multiply(local, in.view<T const, Memory>(), out.view<T, Memory>(), factor,
                                 {chosen.axes(), chosen.bases()});
      };
      has_modes ? multiply(Mode{}) : multiply(Sample{});
      return;
    }
    bool const is_inverse = step.action == Action::inverse;
    if (AxisSet const axes = step.axes & transform.reshaping.fourier_axes; axes != 0) {
      is_inverse ? fourier<true>(axes, in, out) : fourier<false>(axes, in, out);
      in = out;
    }
    for (int axis = 0; axis < box_rank; ++axis) {
      if (!has_axis(step.axes & ~transform.reshaping.fourier_axes, axis)) continue;
      has_modes ? cosines<Mode>(1U << axis, is_inverse, in, out)
                : cosines(1U << axis, is_inverse, in, out);
      in = out;
    }
  }
};

}  // namespace emmer::detail::inline EMMER_ISA::distributed
