#pragma once

// Transforms of any rank and basis by their definitions, in long double.

#include <emmer/fft/options.hpp>
#include <functional>
#include <optional>
#include <vector>

#include "support/fft_reference.hpp"

namespace test {

using Indices = std::vector<Index>;

/// A row-major array.
struct Tensor {
  Indices extents;
  std::vector<Exact> values;
};

/// Every value is a float.
Tensor random_tensor(Indices const& extents, bool is_real, std::uint64_t seed);

/// Of each element, in row-major order.
Indices offsets_in(Indices const& extents, Indices const& strides);

Tensor multiplied(Tensor tensor, std::function<Exact(Indices const&)> const& factor);

/// SciPy's dct or dst, or its inverse.
Tensor reference_cosines(Tensor const& tensor, int axis, emmer::Basis basis, bool inverse,
                         emmer::Norm norm);

/// The lowest `kept` frequencies. Those of a halved axis are not negative.
Tensor reference_spectrum(Tensor const& signal, int axis, Index kept, bool is_halved,
                          emmer::Norm norm);

/// Its inverse.
Tensor reference_signal(Tensor const& spectrum, int axis, Index length, bool is_halved,
                        emmer::Norm norm);

/// FFTW's r2r transform of each row of a real matrix, if it is installed.
template <class Real>
std::optional<Tensor> fftw_cosines(Tensor const& rows, emmer::Basis basis);

/// The L2 norm of the difference over that of `expected`.
double relative_error(Tensor const& found, Tensor const& expected);

}  // namespace test
