#pragma once

// What the choice of a kernel depends on, and how a batch is shared among the threads.

#include "emmer/fft/batch.hpp"
#include "emmer/fft/cpu/host_executor.hpp"
#include "emmer/fft/cpu/rows.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier::cpu {

struct Workload {
  Index length = 1;
  Index neighbours = 1;  ///< The transforms that can be in one group.
  Index transforms = 1;
  int threads = 1;
  bool contiguous = true;    ///< Both sides have a stride of 1.
  bool dense = false;        ///< And their lines lie end to end.
  bool interleaved = false;  ///< On a side, neighbours lie closer than the elements of a line.
  bool prefetch = false;

  /// The same number of lines, in a buffer.
  Workload buffered(Index new_length) const {
    return {new_length, neighbours, transforms, threads};
  }

  /// The neighbours that a thread can count on.
  Index share() const { return lesser(neighbours, ceil_div(transforms, threads)); }

  /// Whether the threads take the transforms one at a time, together, and not a share each.
  bool is_cooperative() const {
    return length >= (2 * transforms <= threads ? least_cooperative_length : Index{1} << 19);
  }

  int executor_threads() const { return is_cooperative() ? threads : 1; }

  /// A shorter transform takes little more time than waking the threads twice.
  static constexpr Index least_cooperative_length = Index{1} << 15;
};

template <class Real, class In, class Out>
Workload workload_of(Batch<Real, In, Out> const& batch, int threads) {
  Dimension const& along = batch.along;
  Dimension const& across = batch.across;
  Workload work{along.extent, across.extent, batch.groups(1), threads};
  work.contiguous = along.in_stride == 1 && along.out_stride == 1;
  work.dense =
      work.contiguous && across.in_stride == along.extent && across.out_stride == along.extent;
  work.interleaved =
      batch.is_interleaved() || (across.extent > 1 && across.in_stride < along.in_stride);
  // Prefetching costs a tenth of the speed where a thread's data is already in its L2 cache.
  work.prefetch = work.transforms * along.extent * Index{sizeof(In)} > (Index{threads} << 20);
  return work;
}

/// What a kernel asks for, to run on one Workload.
struct Needs {
  char const* label = nullptr;
  int group_size = 1;
  Index scratch_rows = 0;  ///< For one group.
  bool cooperative = false;
};

/// About 8 KiB of lines: little enough for the L1 cache and for balance, and enough to hide each
/// step's start.
template <class Real>
int small_group(Index length) {
  return static_cast<int>(greater<Index>(8192 / sizeof(Complex<Real>) / length, 1));
}

/// A spare page between the threads' buffers keeps one's prefetcher out of the next one's lines.
template <class Real>
constexpr Index thread_pitch(Index rows) {
  return rows == 0 ? 0 : rows + rows_for<Real>(4096 / sizeof(Real));
}

template <class Real, class In, class Out>
Index scratch_rows_for(Batch<Real, In, Out> const& batch, Needs const& needs, int threads) {
  if (needs.cooperative) return needs.scratch_rows;
  return thread_pitch<Real>(needs.scratch_rows) *
         lesser<Index>(threads, batch.groups(needs.group_size));
}

/// Where a kernel runs.
template <class Real>
struct Resources {
  HostExecutor executor;
  Row<Real>* scratch;

  /// Takes room for `count` elements off the front of the scratch.
  template <class T>
  T* take(Index count) {
    auto* const taken = reinterpret_cast<T*>(scratch);
    scratch += rows_for<T>(count);
    return taken;
  }
};

/// Runs task(in, out, group, site) on each group. The scratch must have scratch_rows_for them.
template <class Real, class In, class Out, class Task>
void for_each_group(Batch<Real, In, Out> const& batch, Needs const& needs,
                    Resources<Real> const& resources, Task const& task) {
  HostExecutor const between = needs.cooperative ? HostExecutor{} : resources.executor;
  HostExecutor const within = needs.cooperative ? resources.executor : HostExecutor{};
  between.share(needs.label, batch.groups(needs.group_size), [&](Range numbers, Index thread) {
    Resources<Real> const own{within,
                              resources.scratch + thread * thread_pitch<Real>(needs.scratch_rows)};
    for (Index number = numbers.begin; number < numbers.end; ++number) {
      auto const group = batch.group(number, needs.group_size);
      task(Lines<In const>{group.in, batch.along.in_stride, batch.across.in_stride},
           Lines<Out>{group.out, batch.along.out_stride, batch.across.out_stride}, group, own);
    }
  });
}

}  // namespace emmer::detail::inline EMMER_ISA::fourier::cpu
