#pragma once

// The calls on which emmer's own settings are timed.

#include <Kokkos_Core.hpp>
#include <cmath>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "emmer/core/plain_text.hpp"
#include "emmer/core/random_bits.hpp"
#include "emmer/fft.hpp"
#include "emmer/gemv.hpp"
#include "emmer/sort.hpp"
#include "emmer/spmv.hpp"
#include "emmer/tune/tuner.hpp"

namespace emmer::detail::tuning {

template <class Space>
struct Workload {
  std::string name;
  Index input_bytes;
  /// Makes the data, names the outputs and any reset to the tuner, and returns the call.
  std::function<Launch(tune::Tuner<Space>&, Context<Space>&)> prepare;
};

/// Any bits for an integer, and from 0 to 1 for a real.
template <class T>
struct FillRandomly {
  T* data;
  KOKKOS_FUNCTION void operator()(Index i) const {
    if constexpr (std::is_integral_v<T>) {
      data[i] = static_cast<T>(random_bits(i));
    } else {
      data[i] = static_cast<T>(random_bits(i) >> 40U) / (1 << 24);
    }
  }
};

inline constexpr char const* workload_label = "emmer::tune::workload";

/// A contiguous View.
template <class Data, class Layout = Kokkos::LayoutRight, class Space, class... Extents>
Kokkos::View<Data, Layout, typename Space::memory_space> random_view(Space const& space,
                                                                     Extents... extents) {
  using View = Kokkos::View<Data, Layout, typename Space::memory_space>;
  using Real = RealOf<ElementOf<View>>;
  View view(Kokkos::view_alloc(space, Kokkos::WithoutInitializing, std::string(workload_label)),
            extents...);
  launch_elements(space, workload_label,
                  static_cast<Index>(view.size() * sizeof(ElementOf<View>) / sizeof(Real)),
                  FillRandomly<Real>{reinterpret_cast<Real*>(view.data())});
  return view;
}

template <class T>
std::string bits_text() {
  return plain_text(std::is_integral_v<T> ? 'u' : 'f', 8 * sizeof(T));
}

/// Random data that is restored before each call.
template <class T, class Space>
auto data_to_sort(tune::Tuner<Space>& tuner, Space const& space, Index length) {
  auto data = random_view<T*>(space, length);
  tuner.output(data);
  tuner.reset(
      [=] { launch_elements(space, workload_label, length, FillRandomly<T>{data.data()}); });
  return data;
}

template <class Space, class Key>
Workload<Space> sort_workload(Index length) {
  return {plain_text("sort ", bits_text<Key>(), ", ", length), length * Index{sizeof(Key)},
          [=](tune::Tuner<Space>& tuner, Context<Space>& context) -> Launch {
            auto const keys = data_to_sort<Key>(tuner, context.space(), length);
            return [=, &context] { emmer::sort(context, keys); };
          }};
}

template <class Space, class Key>
Workload<Space> sort_by_key_workload(Index length) {
  return {plain_text("sort_by_key ", bits_text<Key>(), ", ", length),
          length * Index{sizeof(Key) + 4},
          [=](tune::Tuner<Space>& tuner, Context<Space>& context) -> Launch {
            auto const keys = data_to_sort<Key>(tuner, context.space(), length);
            auto const values = data_to_sort<std::uint32_t>(tuner, context.space(), length);
            return [=, &context] { emmer::sort_by_key(context, keys, values); };
          }};
}

template <class Space>
Workload<Space> bitonic_workload(Index length) {
  return {plain_text("bitonic_sort u32, ", length), length * 4,
          [=](tune::Tuner<Space>& tuner, Context<Space>& context) -> Launch {
            auto const keys = data_to_sort<std::uint32_t>(tuner, context.space(), length);
            return [=, &context] { emmer::bitonic_sort(context, keys); };
          }};
}

template <class Layout>
inline constexpr char const* layout_text =
    std::is_same_v<Layout, Kokkos::LayoutLeft> ? "LayoutLeft" : "LayoutRight";

/// A batch that, with its output, is larger than a GPU's cache.
template <class Space, class Real, class Layout>
Workload<Space> fft_workload(Index length) {
  constexpr Index bytes = 64 << 20;
  Index const rows = bytes / Index{2 * sizeof(Real)} / length;
  return {
      plain_text("fft ", bits_text<Real>(), ", ", rows, " x ", length, ' ', layout_text<Layout>),
      bytes, [=](tune::Tuner<Space>& tuner, Context<Space>& context) -> Launch {
        using Data = Kokkos::complex<Real>**;
        auto const in = random_view<Data, Layout>(context.space(), rows, length);
        auto const out = random_view<Data, Layout>(context.space(), rows, length);
        tuner.output(out);
        return [=, &context] { emmer::fft(context, in, out); };
      }};
}

template <class Space, class Real, class Layout>
Workload<Space> gemv_workload(Index rows, Index cols) {
  return {plain_text("gemv ", bits_text<Real>(), ", ", rows, " x ", cols, ' ', layout_text<Layout>),
          rows * cols * Index{sizeof(Real)},
          [=](tune::Tuner<Space>& tuner, Context<Space>& context) -> Launch {
            auto const matrix = random_view<Real**, Layout>(context.space(), rows, cols);
            auto const x = random_view<Real*>(context.space(), cols);
            auto const y = random_view<Real*>(context.space(), rows);
            tuner.output(y);
            return [=, &context] { emmer::gemv(context, 1, matrix, x, 0, y); };
          }};
}

/// Rows of `least` to `most` entries, whose columns rise through a band around the diagonal.
struct RowPattern {
  int least;
  int most;
  int band;
};

template <class Real, class Space>
auto banded_matrix(Space const& space, int rows, RowPattern pattern) {
  std::vector<int> offsets{0};
  std::vector<int> columns;
  for (int row = 0; row < rows; ++row) {
    auto const choices = static_cast<unsigned>(pattern.most - pattern.least + 1);
    int const length = pattern.least + static_cast<int>(random_bits(row) % choices);
    int const first = clamped(row - pattern.band / 2, 0, rows - pattern.band);
    int const gap = pattern.band / length;
    for (int i = 0; i < length; ++i) {
      auto const jitter =
          static_cast<int>(random_bits(std::ssize(columns)) % static_cast<unsigned>(gap));
      columns.push_back(first + i * gap + jitter);
    }
    offsets.push_back(static_cast<int>(columns.size()));
  }
  return CsrMatrix(rows, rows, upload<int>(space, workload_label, offsets),
                   upload<int>(space, workload_label, columns),
                   random_view<Real*>(space, columns.size()));
}

template <class Space, class Real>
Workload<Space> spmv_workload(int rows, RowPattern pattern) {
  return {plain_text("spmv ", bits_text<Real>(), ", ", rows, " rows of ", pattern.least, " to ",
                     pattern.most, " in a band of ", pattern.band),
          Index{rows} * (pattern.least + pattern.most) / 2 * Index{sizeof(Real) + 4},
          [=](tune::Tuner<Space>& tuner, Context<Space>& context) -> Launch {
            auto const matrix = banded_matrix<Real>(context.space(), rows, pattern);
            auto const x = random_view<Real*>(context.space(), rows);
            auto const y = random_view<Real*>(context.space(), rows);
            tuner.output(y);
            return [=, &context] { emmer::spmv(context, 1, matrix, x, 0, y); };
          }};
}

}  // namespace emmer::detail::tuning
