#pragma once

#include <Kokkos_Core.hpp>
#include <concepts>
#include <type_traits>

#include "emmer/core/version.hpp"

namespace emmer::detail {

template <class T>
concept ExecutionSpace = Kokkos::is_execution_space<T>::value;

/// Never true. A failed constraint would not say why a DynRankView is no View.
template <class T>
constexpr auto refuse_dynamic_rank() {
  static_assert(
      !requires(T const& view) { view.ConstDownCast(); },
      "emmer: a DynRankView has no fixed rank, so assign it to a Kokkos::View first.");
  return std::false_type{};
}

/// Any Kokkos::View. Its rank, element type and memory space are left to a static_assert in each
/// function, which can say what is wrong in a sentence. A function of such checks returns `auto`,
/// which makes compilers instantiate it at the call, so that its sentence is the first error.
template <class T>
concept AnyView = Kokkos::is_view<std::remove_cvref_t<T>>::value ||
                  decltype(refuse_dynamic_rank<std::remove_cvref_t<T>>())::value;

template <class T>
concept TeamMember = Kokkos::is_team_handle_v<T>;

template <class T>
concept Integer = std::integral<T> && !std::same_as<std::remove_cv_t<T>, bool>;

template <class T>
concept IndexInteger = Integer<T> && (sizeof(T) == 4 || sizeof(T) == 8);

template <class View>
using ElementOf = typename View::non_const_value_type;

template <class View>
inline constexpr int rank_of = static_cast<int>(View::rank);

template <class View>
inline constexpr bool is_writable = !std::is_const_v<typename View::value_type>;

/// Whether kernels on `Space` can reach the memory of each of `Data`.
template <class Space, class... Data>
inline constexpr bool can_access =
    (Kokkos::SpaceAccessibility<typename Space::execution_space,
                                typename Data::memory_space>::accessible &&
     ...);

}  // namespace emmer::detail
