#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <iterator>
#include <ranges>
#include <string>
#include <type_traits>
#include <utility>

#include "emmer/core/concepts.hpp"
#include "emmer/core/context.hpp"
#include "emmer/core/errors.hpp"
#include "emmer/core/overlap.hpp"
#include "emmer/core/plain_text.hpp"
#include "emmer/core/staged.hpp"
#include "emmer/primitives/call.hpp"

namespace emmer {
namespace detail {

template <class Range>
concept ContiguousRange =
    !AnyView<Range> && std::ranges::contiguous_range<Range> && std::ranges::sized_range<Range>;

template <class Range>
using RangeElement = std::remove_reference_t<std::ranges::range_reference_t<Range>>;

template <class T, std::size_t Rank>
struct DataOfRank {
  using type = typename DataOfRank<T*, Rank - 1>::type;
};
template <class T>
struct DataOfRank<T, 0> {
  using type = T;
};

template <class T, std::size_t Rank>
using RangeView = Kokkos::View<typename DataOfRank<T, Rank>::type, Kokkos::LayoutRight,
                               Kokkos::HostSpace, Kokkos::MemoryUnmanaged>;

/// Whether the extents multiply to `size`, found by division so that nothing overflows.
template <Integer... Extents>
bool multiply_to(std::size_t size, Extents... extents) {
  if ((std::cmp_less(+extents, 0) || ...)) return false;
  if ((std::cmp_equal(+extents, 0) || ...)) return size == 0;
  for (std::size_t const extent : {static_cast<std::size_t>(extents)...}) {
    if (size % extent != 0) return false;
    size /= extent;
  }
  return size == 1;
}

}  // namespace detail

/// A row-major View of a contiguous range, with no copy. The range must outlive it.
template <detail::ContiguousRange Range, detail::Integer First, detail::Integer... Rest>
detail::RangeView<detail::RangeElement<Range>, 1 + sizeof...(Rest)> view(Range&& range, First first,
                                                                         Rest... rest) {
  using namespace detail;
  static_assert(std::ranges::borrowed_range<Range>,
                "emmer: a View of a temporary container would outlive its memory.");
  auto const size = static_cast<std::size_t>(std::ranges::size(range));
  if (!multiply_to(size, first, rest...)) {
    refuse("view", "the range has ", size, " elements, but the extents are ", +first,
           plain_text(" x ", +rest)...);
  }
  return RangeView<RangeElement<Range>, 1 + sizeof...(Rest)>(
      std::ranges::data(range), static_cast<std::size_t>(first), static_cast<std::size_t>(rest)...);
}

/// A rank-1 View of a contiguous range, with no copy. The range must outlive it.
template <detail::ContiguousRange Range>
detail::RangeView<detail::RangeElement<Range>, 1> view(Range&& range) {
  auto const size = std::ranges::size(range);
  return view(std::forward<Range>(range), size);
}

/// Lends a host View to the execution space: as a copy on a GPU, and as it is on a CPU.
template <detail::Executor On, detail::AnyView HostView, detail::AccessMode Mode>
[[nodiscard]] Staged<detail::SpaceOf<On>, HostView, Mode> stage(On&& on, HostView const& host,
                                                                Mode /*access*/) {
  using namespace detail;
  static_assert(can_access<Kokkos::DefaultHostExecutionSpace, HostView>,
                "emmer: stage takes data in host memory.");
  static_assert(is_writable<HostView> || !Mode::writes,
                "emmer: const data can only be staged with Access::read.");
  static_assert(std::is_trivially_copyable_v<ElementOf<HostView>>,
                "emmer: staged elements must be trivially copyable.");
  require_outside_kernels("stage", space_of(on));
  if constexpr (Mode::writes) require_distinct_elements("stage", "the data", host);
  return {space_of(on), host};
}

template <detail::Executor On, detail::ContiguousRange Range, detail::AccessMode Mode>
[[nodiscard]] Staged<detail::SpaceOf<On>, detail::RangeView<detail::RangeElement<Range>, 1>, Mode>
stage(On&& on, Range&& range, Mode access) {
  return stage(on, view(std::forward<Range>(range)), access);
}

/// Zeroed host memory that a GPU can copy at the link's full speed; ordinary memory without a GPU.
template <std::semiregular T, detail::Integer Count>
Kokkos::View<T*, Kokkos::SharedHostPinnedSpace> pinned(std::string const& label, Count count) {
  detail::require(
      std::cmp_greater_equal(+count, 0) && std::cmp_less_equal(+count, PTRDIFF_MAX / sizeof(T)),
      "pinned", "cannot allocate ", +count, " elements");
  return Kokkos::View<T*, Kokkos::SharedHostPinnedSpace>(label, static_cast<std::size_t>(count));
}

}  // namespace emmer
