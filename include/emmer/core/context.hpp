#pragma once

#include <Kokkos_Core.hpp>
#include <map>
#include <memory>
#include <type_traits>
#include <typeindex>
#include <utility>

#include "emmer/core/concepts.hpp"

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

struct ContextAccess;

}  // namespace detail

/// An execution space instance, with the workspace, tables and settings that calls on it reuse.
/// One thread uses it at a time, and it must end before Kokkos::finalize.
template <detail::ExecutionSpace Space = Kokkos::DefaultExecutionSpace>
class Context {
 public:
  using execution_space = Space;
  using memory_space = typename Space::memory_space;

  Context() = default;
  explicit Context(Space const& space) : space_(space) {}

  Context(Context const&) = delete;
  Context& operator=(Context const&) = delete;

  // NOLINTNEXTLINE(performance-move-constructor-init): the other keeps its instance.
  Context(Context&& other) noexcept : space_(other.space()) { take_from(other); }

  Context& operator=(Context&& other) noexcept {
    if (this != &other) {
      release();
      space_ = other.space();
      take_from(other);
    }
    return *this;
  }

  ~Context() { release(); }

  Space const& space() const { return space_; }

  /// Frees the workspace and tables, once the work that uses them is done. The settings stay.
  void release() {
    if (resources_.empty()) return;
    space_.fence("emmer::context::release");
    resources_ = {};
  }

  /// A family's tuning struct, such as GemvSettings.
  template <std::semiregular Settings>
  Settings& settings() {
    return settings_.get<Settings>();
  }

  template <std::semiregular Settings>
  Settings settings() const {
    return settings_.copy_or_default<Settings>();
  }

 private:
  friend struct detail::ContextAccess;

  void take_from(Context& other) {
    settings_ = std::exchange(other.settings_, {});
    resources_ = std::exchange(other.resources_, {});
  }

  Space space_;
  detail::Slots settings_;
  detail::Slots resources_;
};

namespace detail {

struct ContextAccess {
  template <class Space>
  static Slots& resources(Context<Space>& context) {
    return context.resources_;
  }
};

/// What a family keeps between calls, until Context::release.
template <class Resource, class Space>
Resource& resource(Context<Space>& context) {
  return ContextAccess::resources(context).template get<Resource>();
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

/// The caller's Context, or one for this call alone. Bind the result to `auto&&`.
template <Executor On>
decltype(auto) context_of(On& on) {
  if constexpr (is_context<std::remove_const_t<On>>) {
    static_assert(
        !std::is_const_v<On>,
        "emmer: the Context must not be const, because calls keep their workspace in it.");
    return on;
  } else {
    return Context<std::remove_const_t<On>>(on);
  }
}

}  // namespace detail
}  // namespace emmer
