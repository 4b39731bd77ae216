#pragma once

// Which values of each setting are tried, and on which workloads. A setting serves all of a
// family's calls, so its workloads span the shapes on which it could do harm. The settings that
// trade memory for speed are left to the user.

#include <cstdint>
#include <string>
#include <vector>

#include "emmer/backend/space.hpp"
#include "emmer/tune/workloads.hpp"

namespace emmer::detail::tuning {

template <class Space>
using Workloads = std::vector<Workload<Space>>;

template <class Space>
struct SettingSweep {
  std::string setting;
  std::vector<std::int64_t> values;
  Workloads<Space> workloads;
};

template <class Space>
Workloads<Space> sorts_of(std::vector<Index> const& lengths) {
  Workloads<Space> all;
  for (Index const length : lengths) {
    all.push_back(sort_workload<Space, std::uint32_t>(length));
    all.push_back(sort_by_key_workload<Space, std::uint64_t>(length));
  }
  return all;
}

template <class Space, class Layout>
Workloads<Space> ffts_of(std::vector<Index> const& single, std::vector<Index> const& wide) {
  Workloads<Space> all;
  for (Index const length : single) all.push_back(fft_workload<Space, float, Layout>(length));
  for (Index const length : wide) all.push_back(fft_workload<Space, double, Layout>(length));
  return all;
}

template <class Space>
Workloads<Space> sparse_products() {
  // Larger matrices go in tiles, which no setting changes.
  return {spmv_workload<Space, double>(1 << 19, {7, 7, 7}),
          spmv_workload<Space, double>(1 << 18, {8, 24, 1024}),
          spmv_workload<Space, double>(1 << 17, {27, 27, 27}),
          spmv_workload<Space, double>(1 << 16, {40, 80, 4096}),
          spmv_workload<Space, double>(1 << 16, {2, 12, 1 << 16}),
          spmv_workload<Space, float>(1 << 19, {4, 14, 256}),
          spmv_workload<Space, float>(1 << 16, {30, 50, 128}),
          spmv_workload<Space, float>(1 << 14, {130, 200, 1 << 14})};
}

template <class Space>
Workloads<Space> dense_products() {
  Workloads<Space> all;
  auto const add = [&]<class Real>(Real /*type*/, Index rows, Index cols) {
    all.push_back(gemv_workload<Space, Real, Kokkos::LayoutLeft>(rows, cols));
    all.push_back(gemv_workload<Space, Real, Kokkos::LayoutRight>(rows, cols));
  };
  add(float{}, 256, 256);
  add(float{}, 2048, 4096);
  add(float{}, 8192, 8192);
  add(float{}, 1 << 20, 16);
  add(float{}, 16, 1 << 20);
  add(double{}, 1000, 1000);
  add(double{}, 300, 30000);
  return all;
}

template <class Space>
std::vector<SettingSweep<Space>> sweeps_for(Space const& space) {
  std::vector<SettingSweep<Space>> sweeps{{"gemv.unroll", {1, 2, 4, 8}, dense_products<Space>()},
                                          {"gemv.tile", {128, 512, 2048}, dense_products<Space>()}};
  if constexpr (backend::is_gpu<Space>) {
    using Kokkos::LayoutLeft, Kokkos::LayoutRight;
    sweeps.push_back(
        {"gemv.gpu_fill_percent", {25, 38, 50, 75, 100, 200}, dense_products<Space>()});
    sweeps.push_back(
        {"spmv.entries_per_lane", {4, 6, 8, 11, 16, 24, 32}, sparse_products<Space>()});
    sweeps.push_back({"spmv.lanes_per_row", {1, 2, 4, 8, 16, 32}, sparse_products<Space>()});
    sweeps.push_back(
        {"fft.gpu_team_threads",
         {32, 64, 128, 256},
         ffts_of<Space, LayoutRight>({12, 100, 160, 225, 360, 1000, 1009}, {100, 360})});
    sweeps.push_back({"fft.gpu_interleaved_team_threads",
                      {64, 128, 256, 512, 1024},
                      ffts_of<Space, LayoutLeft>({12, 192, 384, 1000, 4096, 1 << 16}, {192, 384})});
    sweeps.push_back({"sort.gpu_counting_length",
                      {16384, 32768, 49152, 65536, 98304, 131072},
                      sorts_of<Space>({24000, 32768, 49152, 65536, 98304, 131072})});
  } else {
    sweeps.push_back({"sort.cpu_tile_bytes",
                      {4096, 8192, 16384, 32768},
                      {bitonic_workload<Space>(1 << 12), bitonic_workload<Space>(1 << 16),
                       bitonic_workload<Space>(1 << 20)}});
    if (backend::threads_of(space) > 1) {
      sweeps.push_back({"sort.cpu_keys_per_thread",
                        {1024, 2048, 4096, 8192, 16384, 32768, 65536},
                        sorts_of<Space>({5000, 10000, 20000, 50000, 150000, 500000})});
    }
  }
  return sweeps;
}

}  // namespace emmer::detail::tuning
