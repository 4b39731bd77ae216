#pragma once

#include <cstdint>
#include <list>
#include <map>
#include <memory>
#include <type_traits>
#include <typeindex>
#include <utility>

#include "emmer/backend/instruction_set.hpp"
#include "emmer/core/context.hpp"
#include "emmer/core/integer.hpp"
#include "emmer/fft/settings.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier {

/// A Context's tables and the results of its searches, by type and length. They are dropped only as
/// a call ends, and never those that it has used. Helping to make another entry is no use: a repeat
/// of the call would not do it, and would wait to drop the helper.
class TableCache {
 public:
  /// The entry that T(length, arguments...) makes. A member bytes() says what its tables take. It
  /// may use other entries while it is made, but must not keep a reference to them.
  template <class T, class... Arguments>
  T const& get(Index length, Arguments&&... arguments) {
    Key const key{length, typeid(T)};
    if (void const* const found = find(key)) return *static_cast<T const*>(found);
    auto const made = [&] {
      Making const making(entries_in_making_);
      return std::make_shared<T>(length, std::forward<Arguments>(arguments)...);
    }();
    if constexpr (requires { made->bytes(); }) {
      insert(key, made, made->bytes());
    } else {
      insert(key, made, 0);
    }
    return *made;
  }

  void begin_call() { ++call_; }

  bool can_shrink_to(Index bytes) const {
    return bytes_ > bytes && !by_last_use_.empty() && by_last_use_.front().last_call != call_;
  }

  void shrink_to(Index bytes) {
    while (can_shrink_to(bytes)) {
      bytes_ -= by_last_use_.front().bytes;
      by_key_.erase(by_last_use_.front().key);
      by_last_use_.pop_front();
    }
  }

 private:
  using Key = std::pair<Index, std::type_index>;  // Lengths are the quicker to compare.

  struct Entry {
    Key key;
    std::shared_ptr<void> object;
    Index bytes;
    std::uint64_t last_call = 0;
  };

  struct Making {
    int& count;
    explicit Making(int& entries) : count(++entries) {}
    ~Making() { --count; }
  };

  void const* find(Key const& key) {
    auto const found = by_key_.find(key);
    if (found == by_key_.end()) return nullptr;
    note_use(found->second);
    return found->second->object.get();
  }

  void insert(Key const& key, std::shared_ptr<void> object, Index table_bytes) {
    constexpr Index bookkeeping_bytes = 1024;
    by_last_use_.push_front({key, std::move(object), table_bytes + bookkeeping_bytes});
    by_key_.emplace(key, by_last_use_.begin());
    bytes_ += by_last_use_.front().bytes;
    note_use(by_last_use_.begin());
  }

  void note_use(std::list<Entry>::iterator entry) {
    if (entries_in_making_ > 0) return;
    by_last_use_.splice(by_last_use_.end(), by_last_use_, entry);
    entry->last_call = call_;
  }

  std::list<Entry> by_last_use_;
  std::map<Key, std::list<Entry>::iterator> by_key_;
  Index bytes_ = 0;
  std::uint64_t call_ = 0;
  int entries_in_making_ = 0;
};

/// The Context's T(length), or T(length, context) for one that needs a device or threads to make.
template <class T, class Space>
T const& cached(Context<Space>& context, Index length) {
  if constexpr (std::is_constructible_v<T, Index, Context<Space>&>) {
    return resource<TableCache>(context).template get<T>(length, context);
  } else {
    return resource<TableCache>(context).template get<T>(length);
  }
}

/// Brackets a call's use of tables. Old ones go only at the end, when it is known which it needed.
template <class Space, class Work>
void with_tables(Context<Space>& context, Work const& work) {
  auto& cache = resource<TableCache>(context);
  cache.begin_call();
  work();
  Index const bound = settings_of<FftSettings>(context).table_bytes;
  if (cache.can_shrink_to(bound)) {
    context.space().fence("emmer::fft::drop_tables");
    cache.shrink_to(bound);
  }
}

}  // namespace emmer::detail::inline EMMER_ISA::fourier
