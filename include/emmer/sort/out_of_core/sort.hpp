#pragma once

// Sorts of host data that need not fit on the device.

#include <Kokkos_Core.hpp>
#include <span>
#include <utility>

#include "emmer/primitives/launch.hpp"
#include "emmer/sort/canonical.hpp"
#include "emmer/sort/copy.hpp"
#include "emmer/sort/cpu/merge.hpp"
#include "emmer/sort/out_of_core/pipeline.hpp"
#include "emmer/sort/out_of_core/splitters.hpp"

namespace emmer::detail::inline EMMER_ISA::sorting {

template <class Space, class Work>
ChunkTimes timed_on_cpu(Context<Space>& context, Work const& work) {
  Kokkos::Timer const timer;
  work();
  context.space().fence("emmer::sort::end_chunks");
  return {.sort = timer.seconds()};
}

template <class Space, class Key, class Order>
ChunkTimes sort_each_chunk(Context<Space>& context, Strided<Key> keys, Index length,
                           Index chunk_length, Order const& order) {
  using Data = Pairs<Key, NoValue>;
  auto const sort = [&](Data const& chunk, Index count) {
    sort_array<Stability::unstable>(context, chunk, count, order);
  };
  if constexpr (backend::is_gpu<Space>) {
    ChunkPipeline<Space, Key, NoValue> pipeline(context, {keys, {}}, length, chunk_length, false);
    pipeline.sort_chunks(sort);
    return pipeline.times();
  } else {
    return timed_on_cpu(context, [&] {
      Index const whole = length / chunk_length;
      PairLines<Key, NoValue> const chunks{{keys.data, chunk_length * keys.stride, keys.stride},
                                           {}};
      sort_each_row<Stability::unstable>(context, chunks, whole, chunk_length, order);
      if (length % chunk_length > 0) sort(chunks.line(whole), length % chunk_length);
    });
  }
}

/// A stable sort of the whole array, through a GPU. The sorted chunks go to a copy on the host.
/// They are cut where each chunk of the result ends, and each such chunk's pieces go through the
/// device again. All memory is reserved before the user's data is first written.
template <class Space, class Key, class Value, class Order>
class ChunkedSort {
  using Data = Pairs<Key, Value>;
  using Host = Kokkos::DefaultHostExecutionSpace;

 public:
  ChunkedSort(Context<Space>& context, Data const& user, Index length, Index chunk_length,
              Order const& order)
      : context_(context),
        pipeline_(context, user, length, chunk_length, chunk_length < length),
        user_(user),
        length_(length),
        chunk_length_(chunk_length),
        chunks_(ceil_div(length, chunk_length)),
        order_(order) {}

  ChunkTimes run() {
    auto const sort = [&](Data const& chunk, Index count) {
      sort_array<Stability::stable>(context_, chunk, count, order_);
    };
    if (chunks_ <= 1) {
      pipeline_.sort_chunks(sort);
      return pipeline_.times();
    }
    pipeline_.sort_chunks_into_copy(sort);
    Data const sorted = pipeline_.copy();

    Kokkos::Timer const timer;
    bool const pieces_are_long = chunk_length_ / chunks_ >= min_piece_length;
    Range const* const splitters = pieces_are_long ? find_splitters(sorted.keys.data) : nullptr;
    if (splitters == nullptr) merge_on_host(sorted);
    double const host_seconds = timer.seconds();

    auto const pieces_of = [&](Index chunk, auto const& take) {
      for (Index run = 0; run < chunks_; ++run) {
        Index const begin = splitters[chunk * chunks_ + run].begin;
        Index const end = splitters[(chunk + 1) * chunks_ + run].begin;
        if (begin < end) take(begin, end - begin);
      }
    };
    if (splitters != nullptr) pipeline_.gather_chunks(sort, pieces_of);
    ChunkTimes times = pipeline_.times();
    times.sort += host_seconds;
    return times;
  }

 private:
  /// The pieces number the square of the chunks. Below this length, starting a piece's copy takes
  /// longer than merging it on the host.
  static constexpr Index min_piece_length = 2048;

  struct Splitters : Buffer<Kokkos::HostSpace> {};
  struct PackedKeys : Buffer<Kokkos::HostSpace> {};

  /// Row c tells where, in each sorted chunk, the keys for chunk c of the result begin. Null
  /// where splitters cross, as they can if the order is not a strict weak one.
  Range const* find_splitters(Key const* keys) const {
    Host const host;
    Index const entries = (chunks_ + 1) * chunks_;
    auto* const splitters = resource<Splitters>(context_).template reserve<Range>(
        host, "emmer::sort::splitters", 2 * entries);
    auto* const places = reinterpret_cast<Index*>(splitters + entries);
    launch_tasks(host, "emmer::sort::find_splitters", backend::threads_of(host), chunks_ + 1,
                 [&](Index chunk, Index /*worker*/) {
                   std::span const row(splitters + chunk * chunks_, chunks_);
                   for (Index run = 0; run < chunks_; ++run) {
                     row[run] = {start_of(run), start_of(run + 1)};
                   }
                   split_runs(keys, row, std::span(places + chunk * chunks_, chunks_),
                              start_of(chunk), order_);
                 });
    for (Index i = chunks_; i < entries; ++i) {
      if (splitters[i].begin < splitters[i - chunks_].begin) return nullptr;
    }
    return splitters;
  }

  void merge_on_host(Data const& sorted) const {
    Host const host;
    bool const strided = user_.keys.stride != 1;
    DensePairs<Key, Value> source{sorted.keys.data, sorted.values};
    DensePairs<Key, Value> target{user_.keys.data, user_.values};
    if (strided) {
      target.keys = resource<PackedKeys>(context_).template reserve<Key>(
          host, "emmer::sort::key_copy", length_);
    }
    for (Index width = 1; width < chunks_; width *= 2) {
      MergeSort<Key, Value, Order>(order_).merge_runs(
          host, backend::threads_of(host), source, target, length_, ceil_div(chunks_, width),
          [&](Index run) { return start_of(run * width); });
      std::swap(source, target);
    }
    if (source.keys != user_.keys.data) {
      launch_copy(host, "emmer::sort::unpack_keys", user_.keys, {source.keys}, length_);
    }
    if (has_values<Value> && source.values.data != user_.values.data) {
      launch_copy(host, "emmer::sort::unpack_values", user_.values, source.values, length_);
    }
  }

  Index start_of(Index chunk) const { return lesser(chunk * chunk_length_, length_); }

  Context<Space>& context_;
  ChunkPipeline<Space, Key, Value> pipeline_;
  Data user_;
  Index length_;
  Index chunk_length_;
  Index chunks_;
  Order order_;
};

template <class Space, class Key, class Value, class Order>
ChunkTimes sort_in_chunks(Context<Space>& context, Pairs<Key, Value> const& pairs, Index length,
                          [[maybe_unused]] Index chunk_length, Order const& order) {
  if constexpr (backend::is_gpu<Space>) {
    return ChunkedSort(context, pairs, length, chunk_length, recognized<Key>(order)).run();
  } else {
    return timed_on_cpu(context,
                        [&] { sort_array<Stability::stable>(context, pairs, length, order); });
  }
}

}  // namespace emmer::detail::inline EMMER_ISA::sorting
