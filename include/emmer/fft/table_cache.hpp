#pragma once

#include <cstdint>
#include <list>
#include <map>
#include <memory>
#include <typeindex>
#include <utility>

#include "emmer/core/context.hpp"
#include "emmer/core/integer.hpp"
#include "emmer/fft/settings.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier {

/// A Context's plans and their tables, by type and length. They are dropped only as a call ends,
/// and never those that it has used. Helping to make another plan is no use: a repeat of the call
/// would not do it, and would wait to drop the helper.
class PlanCache {
 public:
  using Key = std::pair<Index, std::type_index>;  // Lengths are the quicker to compare.

  void begin_call() { ++call_; }

  bool is_rehearsing() const { return is_rehearsing_; }

  void const* find(Key const& key) {
    auto const found = by_key_.find(key);
    if (found == by_key_.end()) return nullptr;
    note_use(found->second);
    return found->second->plan.get();
  }

  void insert(Key const& key, std::shared_ptr<void> plan, Index table_bytes) {
    constexpr Index bookkeeping_bytes = 1024;
    by_last_use_.push_front({key, std::move(plan), table_bytes + bookkeeping_bytes});
    by_key_.emplace(key, by_last_use_.begin());
    bytes_ += by_last_use_.front().bytes;
    note_use(by_last_use_.begin());
  }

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
  friend class Making;
  friend class Rehearsal;

  struct Entry {
    Key key;
    std::shared_ptr<void> plan;
    Index bytes;
    std::uint64_t last_call = 0;
  };

  void note_use(std::list<Entry>::iterator entry) {
    if (plans_in_making_ > 0) return;
    by_last_use_.splice(by_last_use_.end(), by_last_use_, entry);
    entry->last_call = call_;
  }

  std::list<Entry> by_last_use_;
  std::map<Key, std::list<Entry>::iterator> by_key_;
  Index bytes_ = 0;
  std::uint64_t call_ = 0;
  int plans_in_making_ = 0;
  bool is_rehearsing_ = false;
};

/// While one that is on lives, a transform makes its plans and workspace but launches nothing.
class Rehearsal {
 public:
  Rehearsal(PlanCache& cache, bool on)
      : cache_(cache), was_on_(std::exchange(cache.is_rehearsing_, on)) {}
  Rehearsal(Rehearsal const&) = delete;
  Rehearsal& operator=(Rehearsal const&) = delete;
  ~Rehearsal() { cache_.is_rehearsing_ = was_on_; }

 private:
  PlanCache& cache_;
  bool was_on_;
};

/// Lives while a plan is made. That pauses a rehearsal, since a plan may transform its own tables.
class Making {
 public:
  explicit Making(PlanCache& cache) : cache_(cache), paused_(cache, false) {
    ++cache.plans_in_making_;
  }
  Making(Making const&) = delete;
  Making& operator=(Making const&) = delete;
  ~Making() { --cache_.plans_in_making_; }

 private:
  PlanCache& cache_;
  Rehearsal paused_;
};

template <class Space>
bool is_rehearsing(Context<Space>& context) {
  return resource<PlanCache>(context).is_rehearsing();
}

/// The plan that Plan(context, length) makes, whose bytes() says what its tables take. It may use
/// other plans while it is made, but must not keep a reference to them.
template <class Plan, class Space>
Plan const& plan_for(Context<Space>& context, Index length) {
  auto& cache = resource<PlanCache>(context);
  PlanCache::Key const key{length, typeid(Plan)};
  if (void const* const found = cache.find(key)) return *static_cast<Plan const*>(found);

  auto const plan = [&] {
    Making const making(cache);
    return std::make_shared<Plan>(context, length);
  }();
  cache.insert(key, plan, plan->bytes());
  return *plan;
}

/// Brackets a call's use of plans. Old ones go only at the end, when it is known which it needed.
template <class Space, class Work>
void with_plans(Context<Space>& context, Work const& work) {
  auto& cache = resource<PlanCache>(context);
  cache.begin_call();
  work();
  Index const bound = settings_of<FftSettings>(context).table_bytes;
  if (cache.can_shrink_to(bound)) {
    context.space().fence("emmer::fft::drop_tables");
    cache.shrink_to(bound);
  }
}

}  // namespace emmer::detail::inline EMMER_ISA::fourier
