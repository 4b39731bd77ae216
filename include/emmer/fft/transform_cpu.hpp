#pragma once

#include <map>

#include "emmer/arch/launch.hpp"
#include "emmer/arch/simd.hpp"
#include "emmer/core/context.hpp"
#include "emmer/core/workspace.hpp"
#include "emmer/fft/batch.hpp"
#include "emmer/fft/lanes_cpu.hpp"
#include "emmer/fft/split_cpu.hpp"
#include "emmer/fft/tiny_cpu.hpp"

namespace emmer::detail::fourier {

template <class Plan, class Space>
Plan const* plan_for(Context<Space>& context, Index length) {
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

template <bool Inverse, class Space, class Real>
void transform_cpu(Context<Space>& context, Batch<Real> const& batch) {
  using V = arch::Vector<Real>;
  using Group = typename Batch<Real>::Group;
  Index const length = batch.along.extent;
  // About 8 KiB: little enough to balance the threads, and enough to hide the finding of a group.
  int const small_group =
      static_cast<int>(greater<Index>(8192 / sizeof(Complex<Real>) / length, 1));

  if (is_tiny(batch)) {
    for_each_group<V>(context, "emmer::fft::tiny", batch, small_group, 0,
                      [=](Group const& group, Complex<V>* /*rows*/) {
                        transform_tiny<Inverse, V>(batch, group);
                      });
  } else if (SplitTransform<V>::suits(batch)) {
    auto const* const plan = plan_for<SplitTransform<V>>(context, length);
    for_each_group<V>(context, "emmer::fft::split", batch, small_group, plan->buffer_rows(),
                      [=](Group const& group, Complex<V>* rows) {
                        plan->template run<Inverse>(batch, group, rows);
                      });
  } else {
    auto const* const plan = plan_for<LaneTransforms<V>>(context, length);
    int const bundles = plan->bundles(batch);
    for_each_group<V>(context, "emmer::fft::lanes", batch, bundles * arch::lanes_of<V>,
                      bundles * length, [=](Group const& group, Complex<V>* rows) {
                        plan->template run<Inverse>(batch, group, rows);
                      });
  }
}

}  // namespace emmer::detail::fourier
