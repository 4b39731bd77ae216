#pragma once

#include <algorithm>
#include <emmer/views.hpp>
#include <vector>

#include "harness.hpp"

namespace bench {

/// Times product(input, output) on host vectors that are staged for each call, and reports the
/// time of the transfers and that of the kernel apart.
template <class T, class Product, class Check>
double measure_staged(State& state, Work const& work, std::vector<T> const& input,
                      std::vector<T>& output, Product const& product, Check const& is_correct) {
  double kernel_seconds = 0;
  auto const run = [&] {
    auto const in = emmer::stage(Space{}, input, emmer::Access::read);
    auto const out = emmer::stage(Space{}, output, emmer::Access::write);
    kernel_seconds = seconds_of([&] { product(in.view(), out.view()); });
  };
  std::vector<double> kernel_samples;
  auto const keep_kernel_time = [&] {
    if (kernel_seconds > 0) kernel_samples.push_back(kernel_seconds);
  };
  double const seconds = measure(state, work, {run, is_correct, keep_kernel_time});
  double const kernel = median(kernel_samples);
  state.counters["kernel_us"] = kernel * 1e6;
  state.counters["transfer_us"] = std::max(seconds - kernel, 0.0) * 1e6;
  return seconds;
}

}  // namespace bench
