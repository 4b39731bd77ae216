#pragma once

// Circular convolutions in float with one filter, and what a peer's user would write for them.

#include <complex>
#include <vector>

#include "../data.hpp"
#include "shape.hpp"
#include "transforms.hpp"

namespace bench {

/// Multiplies each row of spectra by the filter's, and by a scale.
struct MultiplySpectra {
  Kokkos::complex<float>* spectra;
  Kokkos::complex<float> const* filter;
  unsigned bins;
  float scale;

  KOKKOS_FUNCTION void multiply(Index place, unsigned bin) const {
    spectra[place] *= filter[bin] * scale;
  }

  /// An element for a GPU's thread, and a row for a CPU's.
  KOKKOS_FUNCTION void operator()(Index i) const {
    if constexpr (on_gpu) {
      multiply(i, i >> 32 == 0 ? static_cast<unsigned>(i) % bins : i % bins);
    } else {
      for (unsigned bin = 0; bin < bins; ++bin) multiply(i * bins + bin, bin);
    }
  }
};

struct Convolutions {
  static constexpr Index filter_seed = Index{1} << 40;

  Shape forward;
  Index length = forward.points();
  Index parts = forward.in().parts();
  Array<float> in = Array<float>("in", forward.batch* length* parts);
  Array<float> filter = Array<float>("filter", length* parts);
  Array<float> out = Array<float>("out", in.size());

  /// Three passes. The filter's spectrum is made beforehand, which emmer's is not.
  Plan plan_with(Planner<float> const& planner) const {
    Index const bins = forward.out().points;
    Array<Kokkos::complex<float>> const spectra("spectra", forward.batch * bins);
    Array<Kokkos::complex<float>> const response("response", bins);
    auto* const middle = reinterpret_cast<float*>(spectra.data());
    Plan const first = planner(forward, in.data(), middle);
    Plan const last =
        planner({forward.is_real() ? Kind::irfft : Kind::ifft, forward.batch, {length}}, middle,
                out.data());
    Plan const of_filter = planner({forward.kind, 1, {length}}, filter.data(),
                                   reinterpret_cast<float*>(response.data()));
    fill();
    of_filter.run();
    Kokkos::fence();

    float const scale = 1 / static_cast<float>(length);
    Range const range(0, forward.batch * (on_gpu ? bins : 1));
    return {[=] {
              first.run();
              Kokkos::parallel_for("multiply", range,
                                   MultiplySpectra{spectra.data(), response.data(),
                                                   static_cast<unsigned>(bins), scale});
              last.run();
            },
            first.remark.empty() ? last.remark : first.remark};
  }

  double time(State& state, Plan const& plan) const {
    state.label = plan.remark;
    fill();
    Work const work{.bytes = 2.0 * static_cast<double>(in.size()) * sizeof(float),
                    .flops = 2 * work_of<float>(forward).flops};
    return measure(state, work,
                   {plan.run, [&] { return matches(samples(), out.data(), parts, length); }});
  }

 private:
  void fill() const {
    fill_random(in.data(), static_cast<Index>(in.size()));
    fill_random(filter.data(), length * parts, filter_seed);
  }

  std::vector<Sample> samples() const {
    std::vector<Sample> found;
    for (auto const& [row, k] : sampled_outputs(forward.batch, length)) {
      std::complex<double> sum;
      for (Index n = 0; n < length; ++n) {
        sum += random_element(row * length + n, forward.is_real()) *
               random_element((length + k - n) % length, forward.is_real(), filter_seed);
      }
      found.push_back({row * length + k, sum});
    }
    return found;
  }
};

}  // namespace bench
