#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>

#include "emmer/core/strided.hpp"

namespace emmer::detail {

/// A View of 32- or 64-bit integers, whose type is a run-time value so that it does not multiply
/// the kernels. They are taken as unsigned.
struct IntegerArray {
  void* data;
  Index stride;
  bool is_long;

  template <AnyView View>
  static IntegerArray of(View const& view) {
    return {const_cast<ElementOf<View>*>(view.data()), strided(view).stride,
            sizeof(ElementOf<View>) == 8};
  }

  template <class Word>
  KOKKOS_FORCEINLINE_FUNCTION Strided<Word> as() const {
    return {static_cast<Word*>(data), stride};
  }

  KOKKOS_FORCEINLINE_FUNCTION std::uint64_t operator[](Index i) const {
    return is_long ? as<std::uint64_t>()[i] : as<std::uint32_t>()[i];
  }

  KOKKOS_FORCEINLINE_FUNCTION void set(Index i, std::uint64_t value) const {
    if (is_long) {
      as<std::uint64_t>()[i] = value;
    } else {
      as<std::uint32_t>()[i] = static_cast<std::uint32_t>(value);
    }
  }

  /// Calls visit(Strided) with the elements' own width, on the host.
  template <class Visit>
  void visit(Visit const& visit) const {
    is_long ? visit(as<std::uint64_t>()) : visit(as<std::uint32_t>());
  }
};

}  // namespace emmer::detail
