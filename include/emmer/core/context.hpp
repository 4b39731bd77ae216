#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <type_traits>
#include <typeindex>
#include <utility>

#include "emmer/core/arena.hpp"
#include "emmer/core/concepts.hpp"
#include "emmer/core/errors.hpp"
#include "emmer/core/host_shared.hpp"

namespace emmer {
namespace detail {

/// At most one object of each type, made on first use. Their addresses are stable.
class Slots {
 public:
  template <class T>
  T& get() {
    auto& slot = slots_[typeid(T)];
    if (!slot) slot = std::make_shared<T>();
    return *static_cast<T*>(slot.get());
  }

  template <class T>
  T copy_or_default() const {
    auto const slot = slots_.find(typeid(T));
    return slot == slots_.end() || !slot->second ? T{} : *static_cast<T*>(slot->second.get());
  }

  bool empty() const { return slots_.empty(); }

 private:
  std::map<std::type_index, std::shared_ptr<void>> slots_;
};

/// What the copies of a Context share.
template <class Space>
struct ContextState {
  Space const space;
  std::mutex turn;
  Slots settings;
  Slots resources;
  Arena<typename Space::memory_space> arena;

  explicit ContextState(Space const& instance) : space(instance) {}
  ~ContextState() { release(); }

  void release() {
    if (resources.empty() && arena.bytes() == 0) return;
    space.fence("emmer::context::release");
    resources = {};
    arena = {};
  }
};

struct ContextAccess;

}  // namespace detail

/// An execution space instance, with the workspace, tables and settings that calls on it reuse.
/// Its copies share those, and threads that use them take turns. The last must end before
/// Kokkos::finalize.
template <detail::ExecutionSpace Space = Kokkos::DefaultExecutionSpace>
class Context {
 public:
  using execution_space = Space;
  using memory_space = typename Space::memory_space;

  Context() : Context(Space{}) {}
  explicit Context(Space const& space)
      : state_(std::make_shared<detail::ContextState<Space>>(space)) {}

  Space const& space() const { return state_->space; }

  /// Takes workspace now, so that calls which need no more than `bytes` allocate none.
  template <detail::Integer Bytes>
  void reserve(Bytes bytes) const {
    char const* const function = "Context::reserve";
    detail::require(std::cmp_greater_equal(+bytes, 0) && std::cmp_less(+bytes, PTRDIFF_MAX / 2),
                    function, "cannot reserve ", +bytes, " bytes");
    auto const turn = take_turn();
    detail::naming_failures(
        function, [&] { state_->arena.reserve(space(), static_cast<detail::Index>(bytes)); });
  }

  /// The workspace that it holds, without the tables.
  std::size_t workspace_bytes() const {
    auto const turn = take_turn();
    return static_cast<std::size_t>(state_->arena.bytes());
  }

  /// Frees the workspace and tables, once the work that uses them is done. The settings stay.
  void release() const {
    auto const turn = take_turn();
    state_->release();
  }

  /// A family's tuning struct, such as GemvSettings.
  template <std::semiregular Settings>
  Settings& settings() {
    auto const turn = take_turn();
    return state_->settings.template get<Settings>();
  }

  template <std::semiregular Settings>
  Settings settings() const {
    auto const turn = take_turn();
    return state_->settings.template copy_or_default<Settings>();
  }

 private:
  friend struct detail::ContextAccess;

  std::unique_lock<std::mutex> take_turn() const {
    return has_turn_ ? std::unique_lock<std::mutex>() : std::unique_lock(state_->turn);
  }

  detail::HostShared<detail::ContextState<Space>> state_;
  /// Set in the copy that a call works with, and passes to calls of its own.
  bool has_turn_ = false;
};

namespace detail {

struct ContextAccess {
  template <class Space>
  static ContextState<Space>& state(Context<Space>& context) {
    return *context.state_;
  }

  /// Begins a call with its own copy of a Context, which must not outlive the result.
  template <class Space>
  static std::unique_lock<std::mutex> begin_call(Context<Space>& copy) {
    auto turn = copy.take_turn();
    if (!std::exchange(copy.has_turn_, true)) copy.state_->arena.begin_call();
    return turn;
  }
};

/// The only kind that emmer::compiled serves.
using DefaultContext = Context<Kokkos::DefaultExecutionSpace>;

/// What a family keeps between calls, until Context::release.
template <class Resource, class Space>
Resource& resource(Context<Space>& context) {
  return ContextAccess::state(context).resources.template get<Resource>();
}

template <class Settings, class Space>
Settings settings_of(Context<Space> const& context) {
  return context.template settings<Settings>();
}

template <class T>
inline constexpr bool is_context = false;
template <class Space>
inline constexpr bool is_context<Context<Space>> = true;

/// The first argument of each call: an execution space instance or a Context.
template <class On>
concept Executor = is_context<std::remove_cvref_t<On>> || ExecutionSpace<std::remove_cvref_t<On>>;

template <ExecutionSpace Space>
Space const& space_of(Space const& space) {
  return space;
}

template <class Space>
Space const& space_of(Context<Space> const& context) {
  return context.space();
}

template <Executor On>
using SpaceOf = std::remove_cvref_t<decltype(space_of(std::declval<On&>()))>;

template <Executor On>
using ContextOf = Context<SpaceOf<On>>;

}  // namespace detail
}  // namespace emmer
