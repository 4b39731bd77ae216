#pragma once

// The contracts that every call keeps, checked through Kokkos Tools.

#include <algorithm>
#include <emmer/core/context.hpp>
#include <functional>
#include <new>
#include <thread>

#include "support/arrays.hpp"
#include "support/recorder.hpp"

namespace test {

/// Not an emulated GPU.
template <class On>
inline constexpr bool is_kokkos_space = std::is_same_v<On, typename On::execution_space>;

/// On a GPU it has a stream of its own. Tools cannot tell a CPU's instances apart.
template <class On = Space>
On new_instance() {
  if constexpr (is_kokkos_space<On>) {
    return Kokkos::Experimental::partition_space(On{}, std::vector<int>{1}).front();
  } else {
    return {};
  }
}

/// While this lives, one of emmer's allocations throws std::bad_alloc.
class FailingAllocation {
 public:
  explicit FailingAllocation(Index number) {
    countdown = number;
    Kokkos::Tools::Experimental::set_allocate_data_callback(
        [](Kokkos::Tools::SpaceHandle space, char const* label, void const* address,
           std::uint64_t bytes) {
          if (bytes == 0 || !is_our_label(label) || countdown-- != 0) return;
          // Kokkos has the memory by now, and would lose it.
          free_if_in<Kokkos::HostSpace>(space, address, bytes) ||
              free_if_in<Memory>(space, address, bytes) ||
              free_if_in<Kokkos::SharedHostPinnedSpace>(space, address, bytes);
          throw std::bad_alloc();
        });
  }
  FailingAllocation(FailingAllocation const&) = delete;
  FailingAllocation& operator=(FailingAllocation const&) = delete;
  ~FailingAllocation() { Kokkos::Tools::Experimental::set_allocate_data_callback(nullptr); }

 private:
  template <class In>
  static bool free_if_in(Kokkos::Tools::SpaceHandle space, void const* address, std::size_t bytes) {
    if (std::string_view(space.name) != In::name()) return false;
    In{}.deallocate(const_cast<void*>(address), bytes);
    return true;
  }

  static inline Index countdown = 0;
};

/// The memory that a View spans, on the device or the host.
class Bytes {
 public:
  template <class View>
  Bytes(View const& view)
      : data_(
            reinterpret_cast<char*>(const_cast<typename View::non_const_value_type*>(view.data()))),
        size_(view.span() * sizeof(typename View::value_type)),
        on_device_(std::is_same_v<typename View::memory_space, Memory>) {}

  std::vector<char> read() const {
    return on_device_ ? to_host(Array<char>(data_, size_)) : std::vector(data_, data_ + size_);
  }

  void write(std::vector<char> const& bytes) const {
    if (on_device_) {
      Kokkos::deep_copy(Array<char>(data_, size_),
                        Kokkos::View<char const*, Kokkos::HostSpace>(bytes.data(), size_));
    } else {
      std::ranges::copy(bytes, data_);
    }
  }

 private:
  char* data_;
  std::size_t size_;
  bool on_device_;
};

using Contents = std::vector<std::vector<char>>;

inline Contents contents_of(std::vector<Bytes> const& arrays) {
  Kokkos::fence();
  Contents contents;
  for (Bytes const& array : arrays) contents.push_back(array.read());
  return contents;
}

inline void restore(std::vector<Bytes> const& arrays, Contents const& contents) {
  for (std::size_t i = 0; i < arrays.size(); ++i) arrays[i].write(contents[i]);
}

/// What a repeated call with a Context may do.
enum class Repeated { only_enqueues, waits, allocates_and_waits };

// NOLINTBEGIN(readability-redundant-member-init): without these, GCC warns of members left out.
struct Arguments {
  /// What a failed allocation must leave as it was: the inputs, and most data that change in place.
  std::vector<Bytes> kept = {};
  /// What it may leave partly done, so long as the same call then gives the right result.
  std::vector<Bytes> resumed = {};
  Repeated repeated = Repeated::only_enqueues;
  /// The host's default instance, for host data, and the Context's two helpers.
  bool uses_helpers = false;
};
// NOLINTEND(readability-redundant-member-init)

/// Kokkos has kernels, scratch and fences of its own behind copies, reductions and frees. Those
/// that it makes for a call with no label, or with no instance, are not excused.
inline void expect_labelled_work() {
  for (auto const* labels : {&Recorder::kernels, &Recorder::allocations, &Recorder::fences}) {
    for (std::string const& label : *labels) {
      bool const is_kokkos = label.starts_with("Kokkos::") || label.starts_with("HostSpace");
      bool const is_excused = is_kokkos && !label.ends_with("Unnamed Global Fence") &&
                              !label.ends_with("Unnamed Instance Fence") &&
                              !label.starts_with("Kokkos::deep_copy");
      EXPECT_TRUE(is_our_label(label) || is_excused) << label;
    }
  }
}

template <class On>
void expect_work_only_on(On const& instance, bool may_use_helpers = false) {
  using Plain = typename On::execution_space;
  auto others = Recorder::instances;
  others.erase(instance_id<Plain>(instance));
  if (may_use_helpers) {
    others.erase(instance_id(Kokkos::DefaultHostExecutionSpace{}));
    EXPECT_FALSE(others.contains(instance_id(Plain{}))) << testing::PrintToString(others);
  }
  EXPECT_LE(others.size(), may_use_helpers ? 2U : 0U) << testing::PrintToString(others);
}

/// Checks a first call, a repeated one, and a first call with each of its allocations failing in
/// turn. All must end with the same bits; other tests check that those are right.
template <class On = Space>
void expect_contracts(std::string const& name, Arguments const& arguments,
                      std::type_identity_t<std::function<void(emmer::Context<On>&)>> const& call) {
  SCOPED_TRACE(name);
  On const instance = new_instance<On>();
  std::vector<Bytes> all = arguments.kept;
  all.insert(all.end(), arguments.resumed.begin(), arguments.resumed.end());
  Contents const before = contents_of(all);
  Contents const kept = contents_of(arguments.kept);

  auto const record = [&](emmer::Context<On>& context) {
    {
      Recorder const recorder;
      call(context);
    }
    EXPECT_FALSE(Recorder::instances.empty()) << "the call did nothing";
    expect_labelled_work();
    expect_work_only_on(instance, arguments.uses_helpers);
    return contents_of(all);
  };
  emmer::Context<On> warm(instance);
  Contents const expected = record(warm);
  Index const allocations = std::ranges::count_if(Recorder::allocations, is_our_label);

  restore(all, before);
  EXPECT_TRUE(record(warm) == expected) << "a repeated call gave other bits";
  if (arguments.repeated != Repeated::allocates_and_waits) {
    EXPECT_EQ(Recorder::allocations, std::vector<std::string>{});
  }
  if (arguments.repeated == Repeated::only_enqueues) {
    EXPECT_EQ(Recorder::fences, std::vector<std::string>{});
  }

  for (Index number = 0; number < allocations; ++number) {
    SCOPED_TRACE("allocation " + std::to_string(number) + " failed");
    restore(all, before);
    emmer::Context<On> context(instance);
    {
      FailingAllocation const failure(number);
      EXPECT_THROW(call(context), std::bad_alloc);
    }
    EXPECT_TRUE(contents_of(arguments.kept) == kept) << "an input changed";
    call(context);
    EXPECT_TRUE(contents_of(all) == expected) << "the next call gave other bits";
  }
  restore(all, before);
}

/// Runs work(0, context) and work(1, context) at once, on two threads with an instance each.
inline void run_on_two_threads(std::function<void(int, emmer::Context<Space>&)> const& work) {
  auto const run = [&](int thread, Space const& instance) {
    emmer::Context context(instance);
    work(thread, context);
    instance.fence();
  };
  Space const first = new_instance();
  Space const second = new_instance();
  Kokkos::fence();
  std::jthread const other(run, 1, std::cref(second));
  run(0, first);
}

}  // namespace test
