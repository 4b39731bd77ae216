#pragma once

// What a particle code does without emmer: CUB's radix sort or a counting sort, and a plain loop.

#include <algorithm>
#include <functional>
#include <numeric>
#include <utility>

#include "../../examples/particle_in_cell.hpp"
#include "../sort/cases.hpp"

#if defined(EMMER_WITH_CUB)
#include <cub/device/device_radix_sort.cuh>
#elif defined(EMMER_WITH_HIPCUB)
#include <hipcub/device/device_radix_sort.hpp>
#endif

namespace bench {

#ifdef GPU_SORT_NAME
inline constexpr char const* bin_peer_name = GPU_SORT_NAME "_radix";

/// It is told the bits, and is given the items' numbers. An item then writes the offsets of the
/// cells that begin at it.
inline std::function<void()> plan_peer_bin(Array<int> const& cells, Array<int> const& indices,
                                           Array<int> const& offsets) {
  int const items = cells.extent_int(0);
  int const cell_count = offsets.extent_int(0) - 1;
  Array<int> const numbers("numbers", items);
  Array<unsigned> const sorted("sorted", items);
  Kokkos::parallel_for(
      "number", Range(0, items), KOKKOS_LAMBDA(Index i) { numbers(i) = static_cast<int>(i); });
  auto const sort = with_storage([=](void* storage, std::size_t& bytes, auto stream) {
    return cub::DeviceRadixSort::SortPairs(
        storage, bytes, reinterpret_cast<unsigned const*>(cells.data()), sorted.data(),
        numbers.data(), indices.data(), items, 0, emmer::detail::ceil_log2(cell_count), stream);
  });
  constexpr int together = 4;
  auto const find_offsets = KOKKOS_LAMBDA(int task) {
    int found[together + 1];
    for (int k = 0; k <= together; ++k) {
      int const i = together * task + k - 1;
      int const cell = i >= 0 && i < items ? static_cast<int>(sorted(i)) : cell_count;
      found[k] = i < 0 ? -1 : cell;
    }
    for (int k = 0; k < together; ++k) {
      for (int cell = found[k] + 1; cell <= found[k + 1]; ++cell)
        offsets(cell) = together * task + k;
    }
  };
  return [=] {
    sort();
    Kokkos::parallel_for("find_offsets", plasma::Items(0, items / together + 1), find_offsets);
  };
}
#else
inline constexpr char const* bin_peer_name = "counting_sort";

/// With a histogram a thread. Each also scans a share of the cells.
inline std::function<void()> plan_peer_bin(Array<int> const& cells, Array<int> const& indices,
                                           Array<int> const& offsets) {
  using emmer::detail::even_share;
  int const threads = Space{}.concurrency();
  Index const cell_count = offsets.extent_int(0) - 1;
  Kokkos::View<int**, Kokkos::LayoutRight, Memory> const counts("counts", threads, cell_count + 32);
  Array<int> const totals("totals", threads);
  auto const on_each = [=](auto const& work) {
    Kokkos::parallel_for("counting_sort",
                         Kokkos::RangePolicy<Kokkos::DefaultHostExecutionSpace>(0, threads), work);
  };
  return [=] {
    int const* const cell_of = cells.data();
    on_each([&](int thread) {
      int* const own = &counts(thread, 0);
      std::fill_n(own, cell_count, 0);
      for (auto [i, end] = even_share(cells.extent_int(0), threads, thread); i < end; ++i)
        ++own[cell_of[i]];
    });
    on_each([&](int thread) {
      auto const [begin, end] = even_share(cell_count, threads, thread);
      int total = 0;
      for (int other = 0; other < threads; ++other)
        total = std::accumulate(&counts(other, begin), &counts(other, end), total);
      totals(thread) = total;
    });
    on_each([&](int thread) {
      int place = std::accumulate(totals.data(), totals.data() + thread, 0);
      for (auto [cell, end] = even_share(cell_count, threads, thread); cell < end; ++cell) {
        offsets(cell) = place;
        for (int other = 0; other < threads; ++other)
          place += std::exchange(counts(other, cell), place);
      }
    });
    offsets(cell_count) = cells.extent_int(0);
    on_each([&](int thread) {
      int* const own = &counts(thread, 0);
      int* const places = indices.data();
      for (auto [i, end] = even_share(cells.extent_int(0), threads, thread); i < end; ++i)
        places[own[cell_of[i]]++] = static_cast<int>(i);
    });
  };
}
#endif

/// One loop for all fields, with its loads before its stores.
struct PlainGather {
  struct Fields {
    double* of[7];
  };

  static Fields fields_of(plasma::Particles const& p) {
    return {{p.position[0].data(), p.position[1].data(), p.position[2].data(), p.velocity[0].data(),
             p.velocity[1].data(), p.velocity[2].data(), p.charge.data()}};
  }

  int const* order;
  Fields from;
  Fields to;

  static void run(Array<int> const& order, plasma::Particles const& from,
                  plasma::Particles const& to) {
    Kokkos::parallel_for("gather", plasma::Items(0, order.extent_int(0)),
                         PlainGather{order.data(), fields_of(from), fields_of(to)});
  }

  KOKKOS_FUNCTION void operator()(int i) const {
    double row[7];
    for (int field = 0; field < 7; ++field) row[field] = from.of[field][order[i]];
    for (int field = 0; field < 7; ++field) to.of[field][i] = row[field];
  }
};

}  // namespace bench
