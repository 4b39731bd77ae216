#pragma once

#include <vector>

#include "emmer/fft/cpu/rows.hpp"
#include "emmer/fft/cpu/workload.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier::cpu {

/// The transforms of `count` lines. `out` may be `in`.
template <class In, class Out = In>
struct Job {
  Lines<In const> in;
  Lines<Out> out;
  int count;
  RealOf<Out> scale;
  bool inverse;
  bool prefetch;

  /// For up to `size` of the lines, from `first` on.
  Job part(int first, int size) const {
    return {in.from(first), out.from(first), lesser(size, count - first), scale, inverse, prefetch};
  }
};

/// The tables for complex transforms of one length, and the code that runs them.
template <class Real>
class Kernel {
 public:
  virtual ~Kernel() = default;

  virtual Needs needs(Workload const& work) const = 0;

  /// For up to a group of that workload's lines.
  virtual void run(Job<Complex<Real>> const& job, Resources<Real> const& resources) const = 0;
};

template <class T>
Index bytes_of(std::vector<T> const& table) {
  return static_cast<Index>(table.capacity() * sizeof(T));
}

}  // namespace emmer::detail::inline EMMER_ISA::fourier::cpu
