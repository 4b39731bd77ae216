#pragma once

#include <Kokkos_Core.hpp>

#include "emmer/core/concepts.hpp"

namespace emmer {

/// A matrix that products read with its rows and columns exchanged. It shares the matrix's data.
template <class Matrix>
struct Transposed {
  Matrix matrix;
  bool conjugated = false;
};

template <detail::AnyView Matrix>
KOKKOS_FUNCTION Transposed<Matrix> transposed(Matrix const& matrix) {
  return {matrix, false};
}

template <detail::AnyView Matrix>
KOKKOS_FUNCTION Transposed<Matrix> conjugate_transposed(Matrix const& matrix) {
  return {matrix, true};
}

}  // namespace emmer
