#pragma once

#include <Kokkos_Core.hpp>

#include "emmer/core/complex.hpp"
#include "emmer/core/errors.hpp"
#include "emmer/core/overlap.hpp"
#include "emmer/core/strided.hpp"
#include "emmer/primitives/call.hpp"
#include "emmer/primitives/launch.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier {

template <class Real>
struct FillFrequencies {
  Strided<Real> out;
  Index length;
  Index first_negative;
  double step;

  KOKKOS_FUNCTION void operator()(Index k) const {
    out[k] = static_cast<Real>(static_cast<double>(k < first_negative ? k : k - length) * step);
  }
};

/// The frequencies of the first bins of a transform of `length` samples.
template <class Space, AnyView Out>
void fill_frequencies(char const* function, Space const& space, Out const& out, Index length,
                      Index first_negative, double spacing) {
  using Real = ElementOf<Out>;
  static_assert(rank_of<Out> == 1 && FloatingScalar<Real> && !is_complex<Real> && is_writable<Out>,
                "emmer: frequencies go in a writable View of rank 1, of float or double.");
  static_assert(can_access<Space, Out>,
                "emmer: the output must be in memory that the execution space can reach.");
  require(spacing != 0, function, "the spacing of the samples is 0");
  require_distinct_elements(function, "the output", out);
  if (out.size() == 0) return;
  double const step = 1 / (static_cast<double>(greater(length, 1)) * spacing);
  run_call(function, space, [&](Context<Space>& /*context*/) {
    launch_elements(space, "emmer::fft::frequencies", extent_of(out),
                    FillFrequencies<Real>{strided(out), length, first_negative, step});
  });
}

}  // namespace emmer::detail::inline EMMER_ISA::fourier
