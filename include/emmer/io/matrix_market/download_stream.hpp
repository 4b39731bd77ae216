#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <vector>

#include "emmer/core/integer.hpp"
#include "emmer/core/strided.hpp"
#include "emmer/core/workspace.hpp"
#include "emmer/primitives/copy.hpp"

namespace emmer::detail::inline EMMER_ISA::market {

/// Gives the host, one by one, the elements of a strided array that `Space` can reach. They come in
/// pieces, so the host needs no room for them all.
template <class Space, class T>
class DownloadStream {
  using Memory = typename Space::memory_space;

 public:
  DownloadStream(Space const& space, Strided<T const> source, Index count)
      : space_(space),
        source_(source),
        count_(count),
        packed_(allocate<T, Memory>(space, label, lesser(count, piece_length))) {}

  T next() {
    if (next_ == piece_.size()) fetch_piece();
    return piece_[next_++];
  }

 private:
  static constexpr char const* label = "emmer::sparse::download";
  /// Formatting a piece takes milliseconds, which dwarfs its launch and its wait.
  static constexpr Index piece_length = Index{1} << 17;

  void fetch_piece() {
    Index const length = lesser(count_ - fetched_, piece_length);
    piece_.resize(length);
    launch_element_copy(space_, label, {packed_.data()}, source_.from(fetched_), length);
    enqueue_copy<Kokkos::HostSpace, Memory>(space_, piece_.data(), packed_.data(), length);
    space_.fence(label);
    fetched_ += length;
    next_ = 0;
  }

  Space space_;
  Strided<T const> source_;
  Index count_;
  Index fetched_ = 0;
  Kokkos::View<T*, Memory> packed_;
  std::vector<T> piece_;
  std::size_t next_ = 0;
};

}  // namespace emmer::detail::inline EMMER_ISA::market
