#pragma once

#include <map>

#include "emmer/arch/launch.hpp"
#include "emmer/arch/simd.hpp"
#include "emmer/core/context.hpp"
#include "emmer/core/workspace.hpp"
#include "emmer/fft/batch.hpp"
#include "emmer/fft/cpu/lanes.hpp"
#include "emmer/fft/cpu/split.hpp"
#include "emmer/fft/cpu/tiny.hpp"

namespace emmer::detail::fourier::cpu {

template <class Plan, class Space>
Plan const* cached_plan(Context<Space>& context, Index length) {
  auto& plans = resource<std::map<Index, Plan>>(context);
  return &plans.try_emplace(length, static_cast<int>(length)).first->second;
}

/// Shares the batch's groups among the threads, and runs task(group, rows) on each, where `rows`
/// is a buffer of that thread's own.
template <class V, class Space, class Real, class Task>
void for_each_group(Context<Space>& context, char const* label, Batch<Real> const& batch,
                    int group_size, Index buffer_rows, Task const& task) {
  // A spare page between buffers keeps one thread's prefetcher out of the next one's lines.
  Index const pitch = buffer_rows == 0 ? 0 : buffer_rows + 4096 / sizeof(Complex<V>);
  auto* const buffers = workspace<Complex<V>>(context, pitch * context.space().concurrency());
  arch::launch_shares(context.space(), label, batch.groups(group_size),
                      [=](Range groups, Index thread) {
                        for (Index number = groups.begin; number < groups.end; ++number) {
                          task(batch.group(number, group_size), buffers + thread * pitch);
                        }
                      });
}

/// About 8 KiB: little enough for the L1 cache and for balance, and enough to hide each step's
/// start.
template <class Real>
int small_group(Batch<Real> const& batch) {
  return static_cast<int>(greater<Index>(8192 / sizeof(Complex<Real>) / batch.along.extent, 1));
}

template <bool Inverse, class Space, class Real>
void transform_by_lanes(Context<Space>& context, Batch<Real> const& batch) {
  using V = arch::Vector<Real>;
  auto const* const plan = cached_plan<LaneTransforms<V>>(context, batch.along.extent);
  int const bundles = plan->bundles(batch);
  for_each_group<V>(context, "emmer::fft::lanes", batch, bundles * arch::lanes_of<V>,
                    bundles * batch.along.extent, [=](auto const& group, Complex<V>* rows) {
                      plan->template run<Inverse>(batch, group, rows);
                    });
}

/// Short lengths get a kernel each, which stays in registers; the rest share one.
template <bool Inverse, int Length = 2, class Space, class Real>
void transform_contiguous(Context<Space>& context, Batch<Real> const& batch) {
  // Splitting takes at least half as many rows as lanes, which 32-byte vectors may still allow.
  constexpr int native = arch::native_lanes<Real>;
  constexpr int lanes =
      2 * Length >= native * native ? native : lesser<int>(native, 32 / sizeof(Real));
  using V = arch::Vector<Real, lanes>;
  constexpr bool splits = Length > 8 && lanes > 1 && 2 * Length >= lanes * lanes;
  Index const length = batch.along.extent;
  int const group_size = small_group(batch);

  if constexpr (Length > 16 * lanes) {
    auto const* const plan = cached_plan<SplitTransform<V>>(context, length);
    for_each_group<V>(context, "emmer::fft::split", batch, group_size, group_size * length / lanes,
                      [=](auto const& group, Complex<V>* rows) {
                        plan->template run<Inverse>(batch, group, rows);
                      });
  } else if (length > Length) {
    transform_contiguous<Inverse, 2 * Length>(context, batch);
  } else if constexpr (splits) {
    auto const* const plan = cached_plan<SplitTransform<V>>(context, length);
    for_each_group<V>(context, "emmer::fft::split_in_registers", batch, group_size, 0,
                      [=](auto const& group, Complex<V>* /*rows*/) {
                        plan->template run_in_registers<Inverse, Length / lanes>(batch, group);
                      });
  } else if (batch.across.in_stride == Length && batch.across.out_stride == Length) {
    for_each_group<V>(context, "emmer::fft::tiny", batch, group_size, 0,
                      [=](auto const& group, Complex<V>* /*rows*/) {
                        transform_tiny<Inverse, arch::Vector<Real>, Length>(group, batch.scale);
                      });
  } else {
    transform_by_lanes<Inverse>(context, batch);
  }
}

template <bool Inverse, class Space, class Real>
void transform_oriented(Context<Space>& context, Batch<Real> batch) {
  // Prefetching costs a tenth of the speed where a thread's data is already in its L2 cache.
  batch.prefetch = batch.groups(1) * batch.along.extent * Index{sizeof(Complex<Real>)} >
                   (Index{context.space().concurrency()} << 20);
  if (batch.along.in_stride == 1 && batch.along.out_stride == 1) {
    transform_contiguous<Inverse>(context, batch);
  } else {
    transform_by_lanes<Inverse>(context, batch);
  }
}

template <class Space, class Real>
void transform(Context<Space>& context, Batch<Real> const& batch, bool inverse) {
  inverse ? transform_oriented<true>(context, batch) : transform_oriented<false>(context, batch);
}

}  // namespace emmer::detail::fourier::cpu
