#pragma once

#include <Kokkos_Core.hpp>
#include <exception>
#include <type_traits>
#include <utility>

#include "emmer/core/concepts.hpp"
#include "emmer/core/errors.hpp"
#include "emmer/core/strided.hpp"
#include "emmer/core/workspace.hpp"

namespace emmer {

namespace detail {

template <bool Reads, bool Writes>
struct AccessFlags {
  static constexpr bool reads = Reads;
  static constexpr bool writes = Writes;
};

}  // namespace detail

/// What work on staged data does with it. Each has a type of its own, so that data staged for
/// reading can be const.
struct Access {
  using Read = detail::AccessFlags<true, false>;
  using Write = detail::AccessFlags<false, true>;
  using ReadWrite = detail::AccessFlags<true, true>;

  static constexpr Read read{};
  static constexpr Write write{};
  static constexpr ReadWrite read_write{};
};

namespace detail {

template <class T>
concept AccessMode = std::same_as<T, Access::Read> || std::same_as<T, Access::Write> ||
                     std::same_as<T, Access::ReadWrite>;

/// Whether `Space` needs its own copy of host data. Tests specialize it.
template <class Space>
inline constexpr bool stages_by_copy = !can_access<Space, Kokkos::HostSpace>;

/// A View of type `To` without gaps, with the extents of `from`.
template <AnyView To, class Source, AnyView From>
To shaped_like(Source const& source, From const& from) {
  return [&]<int... Axis>(std::integer_sequence<int, Axis...>) {
    return To(source, from.extent(Axis)...);
  }(std::make_integer_sequence<int, rank_of<From>>{});
}

}  // namespace detail

/// Host data on loan to an execution space. `stage` makes one.
template <detail::ExecutionSpace Space, detail::AnyView HostView, detail::AccessMode Mode>
class Staged {
  static constexpr bool copies = detail::stages_by_copy<Space>;
  using Memory = typename Space::memory_space;
  using Data = typename HostView::non_const_data_type;
  using HostLayout = typename HostView::array_layout;
  using Layout = std::conditional_t<copies && std::is_same_v<HostLayout, Kokkos::LayoutStride>,
                                    Kokkos::LayoutRight, HostLayout>;
  using Copy = Kokkos::View<Data, Layout, Memory>;
  using Packed = Kokkos::View<Data, Layout, Kokkos::HostSpace>;

 public:
  using view_type =
      Kokkos::View<std::conditional_t<Mode::writes, Data, typename HostView::const_data_type>,
                   Layout, std::conditional_t<copies, Memory, typename HostView::memory_space>>;

  Staged(Space const& space, HostView const& host) : space_(space), host_(host) {
    if constexpr (copies) {
      typename Space::execution_space const& instance = space;
      auto const copy = detail::shaped_like<Copy>(
          Kokkos::view_alloc(instance, Kokkos::WithoutInitializing, "emmer::views::staged"), host);
      if (!lies_like(copy)) {
        packed_ = detail::shaped_like<Packed>(
            Kokkos::view_alloc(Kokkos::WithoutInitializing, "emmer::views::packed"), host);
      }
      if constexpr (Mode::reads) {
        // Earlier work on the instance may still be writing the host data.
        space.fence("emmer::views::stage");
        if (packed_.is_allocated()) copy_on_host(packed_, host);
        detail::enqueue_copy<Memory, Kokkos::HostSpace>(
            space, copy.data(), packed_.is_allocated() ? packed_.data() : host.data(), size());
      }
      view_ = copy;
    } else {
      view_ = host;
    }
  }

  Staged(Staged const&) = delete;
  Staged& operator=(Staged const&) = delete;
  Staged& operator=(Staged&&) = delete;

  Staged(Staged&& other) noexcept
      : space_(std::move(other.space_)),
        host_(std::move(other.host_)),
        packed_(std::move(other.packed_)),
        view_(std::move(other.view_)),
        is_active_(std::exchange(other.is_active_, false)) {}

  /// Writes back, unless an exception is unwinding. Either way it waits, so the host data may end.
  // NOLINTNEXTLINE(performance-noexcept-destructor): EMMER_VALIDATE turns the stop into an error.
  ~Staged() noexcept(!detail::validate_every_call) {
    if (!is_active_) return;
    if (std::uncaught_exceptions() > exceptions_at_start_) {
      space_.fence("emmer::views::abandon");
      return;
    }
    if (copies && Mode::writes && is_temporary_ && view_.use_count() > 1) {
      detail::stop("stage",
                   "the View outlives the temporary that would bring its results to the host; keep "
                   "what stage returns in a variable, and call view() on that");
    }
    synchronize();
  }

  view_type view() const& { return view_; }

  /// For use within the same statement.
  view_type view() const&& {
    is_temporary_ = true;
    return view_;
  }

  /// Waits for the instance's work, and brings its results to the host data.
  void synchronize() const {
    if constexpr (copies && Mode::writes) {
      detail::enqueue_copy<Kokkos::HostSpace, Memory>(
          space_, packed_.is_allocated() ? packed_.data() : host_.data(), view_.data(), size());
    }
    space_.fence("emmer::views::synchronize");
    if constexpr (copies && Mode::writes) {
      if (packed_.is_allocated()) copy_on_host(host_, packed_);
    }
  }

 private:
  detail::Index size() const { return static_cast<detail::Index>(host_.size()); }

  bool lies_like(Copy const& copy) const {
    for (int axis = 0; axis < detail::rank_of<Copy> && size() > 0; ++axis) {
      if (copy.extent(axis) > 1 && copy.stride(axis) != host_.stride(axis)) return false;
    }
    return true;
  }

  template <class To, class From>
  static void copy_on_host(To const& to, From const& from) {
    Kokkos::DefaultHostExecutionSpace const host;
    Kokkos::deep_copy(host, to, from);
    host.fence("emmer::views::pack");
  }

  Space space_;
  HostView host_;
  Packed packed_;  // Only for host data with gaps, which cannot cross the link as it lies.
  view_type view_;
  bool is_active_ = true;
  mutable bool is_temporary_ = false;
  int exceptions_at_start_ = std::uncaught_exceptions();
};

}  // namespace emmer
