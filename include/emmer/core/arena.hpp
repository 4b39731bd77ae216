#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "emmer/core/buffer.hpp"
#include "emmer/core/integer.hpp"

namespace emmer::detail {

/// The memory behind a Context's workspace. Each step of a call takes the *shared* block anew. An
/// array that is *held* across steps has a block of its own, since the shared one moves as it
/// grows, unless the user has reserved that: then it takes the front of it.
template <class Memory>
class Arena {
 public:
  /// What is held, which is a stack.
  struct Mark {
    std::size_t arrays = 0;
    Index shared_bytes = 0;
  };

  Index bytes() const {
    Index sum = shared_.buffer.size();
    for (Block const& block : own_) sum += block.buffer.size();
    return sum;
  }

  void begin_call() { ++call_; }

  template <class Space>
  void reserve(Space const& space, Index bytes) {
    if (shared_.buffer.size() < bytes) shared_.buffer.grow(space, label, bytes);
    is_reserved_ = true;
  }

  template <class Space>
  void* take_shared(Space const& space, Index bytes) {
    if (held_.shared_bytes == 0) return fit(space, shared_, bytes);
    if (shared_has(bytes)) return shared_.buffer.data() + held_.shared_bytes;
    return fit(space, next_own(), bytes);
  }

  template <class Space>
  void* hold(Space const& space, Index bytes) {
    if (bytes == 0) return nullptr;
    bytes = round_up(bytes, held_alignment);
    Block& own = next_own();
    ++held_.arrays;
    if (!is_reserved_ || own.buffer.size() >= bytes || !shared_has(bytes))
      return fit(space, own, bytes);
    held_.shared_bytes += bytes;
    return shared_.buffer.data() + held_.shared_bytes - bytes;
  }

  Mark mark() const { return held_; }
  void release_to(Mark mark) { held_ = mark; }

 private:
  static constexpr char const* label = "emmer::context::workspace";
  /// So that what follows a held array is aligned as an allocation is.
  static constexpr Index held_alignment = 256;

  struct Block {
    Buffer<Memory> buffer;
    std::uint64_t call_that_grew = 0;
  };

  bool shared_has(Index bytes) const { return held_.shared_bytes + bytes <= shared_.buffer.size(); }

  Block& next_own() {
    if (own_.size() == held_.arrays) own_.emplace_back();
    return own_[held_.arrays];
  }

  /// A need that rises from call to call will rise again, so the block grows by half at least. One
  /// that rises within a call says nothing of the next.
  template <class Space>
  void* fit(Space const& space, Block& block, Index bytes) {
    if (Index const size = block.buffer.size(); size < bytes) {
      block.buffer.grow(space, label, bytes, block.call_that_grew == call_ ? 0 : size + size / 2);
      block.call_that_grew = call_;
    }
    return block.buffer.data();
  }

  Block shared_;
  std::vector<Block> own_;
  Mark held_;
  std::uint64_t call_ = 0;
  bool is_reserved_ = false;
};

}  // namespace emmer::detail
