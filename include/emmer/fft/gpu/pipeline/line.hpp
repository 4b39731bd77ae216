#pragma once

// A thread's part of a tile in the pipeline kernel: its line, in memory and in scratch.

#include <Kokkos_Core.hpp>
#include <cstdint>

#include "emmer/backend/intrinsics.hpp"
#include "emmer/backend/memory.hpp"
#include "emmer/fft/table.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier::gpu {

/// The bytes at the start of scratch that hold a team's ticket. The tables follow, and then the
/// tile.
inline constexpr int ticket_bytes = 16;

/// The items first, first + spread, and so on, of one line.
struct LineShare {
  int first;
  int spread;
  int first_cell;  ///< Of the line, in scratch.

  template <class T, class Team>
  KOKKOS_FORCEINLINE_FUNCTION T* scratch(Team const& team) const {
    return backend::opaque_scratch(
        reinterpret_cast<T*>(team.template scratch<Complex<RealOf<T>>>() + first_cell));
  }
};

/// One of a step's tables, which lie in scratch. Even a load that hits the L1 cache waits behind
/// all earlier ones that miss it, and a multiprocessor always has those.
struct TablePointer {
  unsigned char const* bytes;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION static TablePointer in(Team const& team, int offset) {
    return {
        backend::opaque_scratch(team.template scratch<unsigned char>() + ticket_bytes + offset)};
  }

  KOKKOS_FORCEINLINE_FUNCTION TablePointer at(int offset) const { return {bytes + offset}; }

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION T entry(unsigned number) const {
    using Word = backend::Pack<std::uint32_t, sizeof(T) / 4>;
    return backend::load_as<Word>(reinterpret_cast<T const*>(bytes) + number);
  }
};

/// An earlier step of the launch may have written the line, so no load may rest on the L1 cache.
template <class Real>
struct MemoryLine {
  Real* data;
  int step_bytes;
  int count;    ///< Of its elements.
  Real weight;  ///< For stores.

  template <class Value>
  KOKKOS_FORCEINLINE_FUNCTION Value load(int index) const {
    return backend::load_coherent_number(at<Value>(index));
  }

  template <class Value>
  KOKKOS_FORCEINLINE_FUNCTION void store(int index, Value const& value) const {
    backend::store_as<backend::Pack<Real, reals_in<Value>>>(at<Value>(index), value * weight);
  }

 private:
  template <class Value>
  KOKKOS_FORCEINLINE_FUNCTION Value* at(int index) const {
    Real* const address = backend::advanced(data, index, step_bytes);
    backend::assume_global(address);
    return reinterpret_cast<Value*>(address);
  }
};

template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Complex<Real> load_cell(Complex<Real> const* cell) {
  return backend::load_as<AlignedComplex<Real>>(cell);
}

template <class Real>
KOKKOS_FORCEINLINE_FUNCTION void store_cell(Complex<Real>* cell, Complex<Real> const& value) {
  backend::store_as<AlignedComplex<Real>>(cell, value);
}

}  // namespace emmer::detail::inline EMMER_ISA::fourier::gpu
