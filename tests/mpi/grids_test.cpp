// Transforms across ranks, against the local ones on the whole field.

#include <algorithm>
#include <array>
#include <cmath>

#include "mpi/ranks.hpp"
#include "support/contracts.hpp"

namespace test {
namespace {

using Complex = Kokkos::complex<double>;
using emmer::Basis;
using emmer::Norm;
using Grids = OnRanks;
template <int N>
using Extents = std::array<Index, N>;

enum class Cut { slabs, last_axis, bricks, uneven, on_one_rank };
constexpr Cut cuts[] = {Cut::slabs, Cut::last_axis, Cut::bricks, Cut::uneven, Cut::on_one_rank};

/// Bricks come from halving the ranks along each axis in turn, so they need not line up.
template <int N>
mpi::Grid<N> grid_of(World const& world, Extents<N> const& extents, Cut cut) {
  mpi::Box<N> box{{}, extents};
  if (cut == Cut::bricks) {
    for (int first = 0, count = world.size(), axis = 0; count > 1; axis = (axis + 1) % N) {
      Index const middle =
          box.begin[axis] + (box.end[axis] - box.begin[axis]) * (count / 2) / count;
      bool const is_low = world.rank() < first + count / 2;
      (is_low ? box.end : box.begin)[axis] = middle;
      first += is_low ? 0 : count / 2;
      count = is_low ? count / 2 : count - count / 2;
    }
  } else {
    int const axis = cut == Cut::last_axis ? N - 1 : static_cast<int>(cut == Cut::uneven);
    Deal const deal = cut == Cut::uneven ? Deal::uneven : Deal::even;
    Range const share =
        share_of(extents[axis], cut == Cut::on_one_rank ? Deal::on_last_rank : deal, world);
    box.begin[axis] = share.begin;
    box.end[axis] = share.end;
  }
  return {world, extents, box};
}

/// A batch of fields over a box, in one layout. As a View it has the batch's dimension or not.
template <class T, int N, class Layout = Kokkos::LayoutRight>
struct Fields {
  static constexpr bool left = std::is_same_v<Layout, Kokkos::LayoutLeft>;

  mpi::Box<N> box;
  Index count;
  Array<T> data{"fields", static_cast<std::size_t>(count* points())};

  Index extent(int axis) const { return box.end[axis] - box.begin[axis]; }
  Index points() const { return extent(0) * extent(1) * (N == 3 ? extent(N - 1) : 1); }

  template <int Rank = N + 1>
  auto view() const {
    Layout layout;
    for (int axis = 0; axis < N; ++axis)
      layout.dimension[axis + (Rank > N && !left ? 1 : 0)] = extent(axis);
    if (Rank > N) layout.dimension[left ? N : 0] = count;
    using Data = typename emmer::detail::distributed::WithRank<T, Rank>::type;
    return Kokkos::View<Data, Layout, Memory>(data.data(), layout);
  }

  static Fields random(Extents<N> const& extents, Index count) {
    Fields whole{{{}, extents}, count};
    Kokkos::deep_copy(whole.data, to_device(random_numbers<T>(std::ssize(whole.data), 1)));
    return whole;
  }

  Fields part(mpi::Grid<N> const& grid) const {
    Fields within{grid.box(), count};
    auto const all = to_host(data);
    std::vector<T> some(within.data.size());
    for (Index i = 0; i < std::ssize(some); ++i) {
      Index rest = i;
      Index place = 0;
      Index stride = 1;
      for (int k = 0; k < N; ++k) {
        int const axis = left ? k : N - 1 - k;
        place += (within.box.begin[axis] + rest % within.extent(axis)) * stride;
        rest /= within.extent(axis);
        stride *= extent(axis);
      }
      some[i] = all[place + rest * stride];
    }
    Kokkos::deep_copy(within.data, to_device(some));
    return within;
  }

  void expect_part(mpi::Grid<N> const& grid, Fields const& found) const {
    auto const expected = to_host(part(grid).data);
    auto const got = to_host(found.data);
    long double scale = 0;
    for (T const& value : to_host(data)) scale = std::max(scale, std::abs(exact(value)));
    for (std::size_t i = 0; i < got.size(); ++i) {
      if (std::abs(exact(got[i]) - exact(expected[i])) <=
          100 * std::numeric_limits<emmer::detail::RealOf<T>>::epsilon() * scale)
        continue;
      ADD_FAILURE() << "element " << i << " is " << exact(got[i]) << ", not " << exact(expected[i]);
      return;
    }
  }
};

/// The same axes in a View of a batch.
template <class Options>
Options for_batch(Options options, bool left) {
  std::vector<int> axes(options.axes.begin(), options.axes.end());
  for (int& axis : axes) axis += left ? 0 : 1;
  options.axes = emmer::Axes(axes);
  return options;
}

/// Compares across(from, in, to, out, options) with local(in, out, options) on the whole.
template <class In, class Out, class Layout, int Rank, int N, class Options, class Across,
          class Local>
void compare(mpi::Grid<N> const& from, mpi::Grid<N> const& to, Options const& options,
             Across const& across, Local const& local) {
  Index const count = Rank > N ? 3 : 1;
  auto const whole = Fields<In, N, Layout>::random(from.extents(), count);
  Fields<Out, N, Layout> const expected{{{}, to.extents()}, count};
  local(whole.view(), expected.view(), for_batch(options, whole.left));
  auto const in = whole.part(from);
  Fields<Out, N, Layout> const out{to.box(), count};
  Kokkos::deep_copy(out.data, not_a_number<Out>());
  across(from, in.template view<Rank>(), to, out.template view<Rank>(), options);
  expected.expect_part(to, out);
  EXPECT_TRUE(same_bits(to_host(in.data), to_host(whole.part(from).data))) << "the input changed";
}

#define COMPARE(call, In, Out, from, to)                                            \
  compare<In, Out, Layout, Rank>(                                                   \
      from, to, options, [&](auto const&... given) { mpi::call(world, given...); }, \
      [&](auto const&... given) { emmer::call(world.local(), given...); })

template <class Layout = Kokkos::LayoutRight, int Rank = 3, class Real = double, int N>
void check_real(World const& world, mpi::Grid<N> const& signal, mpi::Grid<N> const& spectrum,
                emmer::FftOptions const& options) {
  COMPARE(rfft, Real, Kokkos::complex<Real>, signal, spectrum);
  COMPARE(irfft, Kokkos::complex<Real>, Real, spectrum, signal);
}

template <class Layout = Kokkos::LayoutRight, int Rank = 3, int N>
void check_complex(World const& world, mpi::Grid<N> const& signal, mpi::Grid<N> const& spectrum,
                   emmer::FftOptions const& options) {
  COMPARE(fft, Complex, Complex, signal, spectrum);
  COMPARE(ifft, Complex, Complex, spectrum, signal);
}

TEST_F(Grids, TransformBetweenAnyTwo) {
  for (Cut const from : cuts) {
    for (Cut const to : cuts) {
      SCOPED_TRACE(testing::Message() << static_cast<int>(from) << " to " << static_cast<int>(to));
      auto const signal = grid_of<3>(world, {5, 13, 11}, from);
      check_real(world, signal, grid_of<3>(world, {5, 13, 6}, to), {.axes = {0, 1, 2}});
      check_complex(world, signal, grid_of<3>(world, {5, 13, 11}, to),
                    {.axes = {0, 1, 2}, .norm = Norm::ortho});
    }
  }
}

TEST_F(Grids, TransformSomeAxesInEachLayoutAndRank) {
  using Kokkos::LayoutLeft, Kokkos::LayoutRight;
  for (Cut const cut : cuts) {
    auto const box = grid_of<3>(staged, {12, 10, 9}, cut);
    for (emmer::Axes const& axes : std::vector<emmer::Axes>{{2, 1, 0}, {0, 2, 1}, {2, 0}, {1}}) {
      auto const spectrum = mpi::rfft_grid(staged, box, axes);
      check_real<LayoutLeft, 4>(staged, box, spectrum, {.axes = axes, .norm = Norm::forward});
      check_real<LayoutRight, 4>(staged, box, spectrum, {.axes = axes});
    }
    auto const plane = grid_of<2>(world, {17, 6}, cut);
    check_real<LayoutRight, 2, float>(world, plane, mpi::rfft_grid(world, plane, {0, 1}),
                                      {.axes = {0, 1}});
    check_complex<LayoutLeft, 3>(world, plane, mpi::fft_grid(world, plane, {0, 1}),
                                 {.axes = {0, 1}});
  }
}

TEST_F(Grids, Truncate) {
  emmer::FftOptions const options{.axes = {0, 1, 2}, .truncate = true};
  for (Cut const cut : cuts) {
    auto const fine = grid_of<3>(world, {12, 9, 12}, cut);
    check_real(world, fine, mpi::rfft_grid(world, fine, {0, 1, 2}, {8, 5, 4}), options);
    check_complex(world, fine, grid_of<3>(world, {8, 9, 3}, Cut::bricks), options);
  }
}

TEST_F(Grids, GoInRoundsWhenLarge) {
  for (Cut const cut : {Cut::slabs, Cut::bricks}) {
    auto const box = grid_of<3>(world, {40, 140, 128}, cut);
    auto const spectrum = mpi::rfft_grid(world, box, {0, 1, 2});
    world.local().release();
    Fields<double, 3> const in{box.box(), 1};
    Fields<Complex, 3> const out{spectrum.box(), 1};
    auto const there_and_back = [&] {
      mpi::rfft(world, box, in.view<3>(), spectrum, out.view<3>(), {.axes = {0, 1, 2}});
      mpi::irfft(world, spectrum, out.view<3>(), box, in.view<3>(), {.axes = {0, 1, 2}});
    };
    there_and_back();
    EXPECT_LE(world.local().workspace_bytes(),
              1.5 * 3 * 16 * 40 * 140 * 65 / world.size() + (1 << 20));
    {
      Recorder const recorder;
      there_and_back();
      EXPECT_EQ(Recorder::allocations, std::vector<std::string>{});
      expect_labelled_work();
    }
    check_real(world, box, spectrum, {.axes = {0, 1, 2}});
  }
}

TEST_F(Grids, SendEachPointOfASlabOnceAndShareMessagesInABatch) {
  Index const side = Index{2} * world.size();
  auto const slabs = grid_of<3>(world, {side, side, 4}, Cut::slabs);
  auto const spectrum = mpi::fft_grid(world, slabs, {0, 1, 2});
  for (Index const count : {1, 5}) {
    Fields<Complex, 3> const in{slabs.box(), count};
    Fields<Complex, 3> const out{spectrum.box(), count};
    sent.clear();
    mpi::fft(world, slabs, in.view(), spectrum, out.view(), {.axes = {0, 1, 2}});
    EXPECT_EQ(std::ssize(sent), world.size() - 1);
    EXPECT_EQ(bytes_sent(), 16 * count * in.points() / world.size() * (world.size() - 1));
  }
}

TEST_F(Grids, TransformInPlace) {
  for (Cut const cut : cuts) {
    auto const grid = grid_of<3>(world, {40, 64, 33}, cut);
    auto const whole = Fields<Complex, 3>::random(grid.extents(), 1);
    auto const own = whole.part(grid);
    for (int const axis : {0, 2}) {
      mpi::fft(world, grid, own.view<3>(), grid, own.view<3>(), {.axes = {1, axis}});
      emmer::fft(world.local(), whole.view<3>(), whole.view<3>(), {.axes = {1, axis}});
      whole.expect_part(grid, own);
    }
  }
}

TEST_F(Grids, TakeCosinesAndSines) {
  using Layout = Kokkos::LayoutRight;
  constexpr int Rank = 3;  // NOLINT(readability-identifier-naming): COMPARE's parameter.
  for (int type = 1; type <= 4; ++type) {
    auto const from = grid_of<3>(world, {7, 10, 6}, cuts[type]);
    auto const to = grid_of<3>(world, {7, 10, 6}, cuts[type - 1]);
    emmer::DctOptions const options{type, {0, 1, 2}, type % 2 == 0 ? Norm::ortho : Norm::backward};
    COMPARE(dct, double, double, from, to);
    COMPARE(idct, double, double, from, to);
    COMPARE(dst, Complex, Complex, from, to);
    COMPARE(idst, double, double, from, to);
  }
}

/// It has no symmetry, and takes the field's index first.
struct Uneven {
  KOKKOS_FUNCTION double operator()(Index field, Index i, Index j, Index k) const {
    return 1 / static_cast<double>(1 + field + 2 * i + 3 * j + 5 * k);
  }
};

template <class T>
void check_multiply(World const& world, mpi::Grid<3> const& grid,
                    emmer::SpectralOptions const& options) {
  compare<T, T, Kokkos::LayoutRight, 4>(
      grid, grid, options,
      [&](auto const&, auto const& in, auto const&, auto const& out, auto const& given) {
        mpi::spectral_multiply(world, grid, in, out, Uneven{}, given);
      },
      [&](auto const& in, auto const& out, auto const& given) {
        emmer::spectral_multiply(world.local(), in, out, Uneven{}, given);
      });
}

TEST_F(Grids, MultiplySpectraInEachBasis) {
  for (Cut const cut : cuts) {
    auto const grid = grid_of<3>(world, {8, 9, 10}, cut);
    for (emmer::Bases const& bases :
         std::vector<emmer::Bases>{{},
                                   {Basis::fourier, Basis::dct2, Basis::fourier},
                                   {Basis::dst1, Basis::fourier, Basis::dct4},
                                   {Basis::fourier, Basis::dst3, Basis::dct1},
                                   {Basis::dct3, Basis::dst2, Basis::dst4}}) {
      check_multiply<double>(world, grid, {{0, 1, 2}, bases});
      check_multiply<Complex>(world, grid, {{0, 1, 2}, bases});
    }
    check_multiply<double>(world, grid, {.axes = {2, 0}});
  }
}

struct ByColumn {
  KOKKOS_FUNCTION Complex operator()(Index i, Index j) const {
    return {1, static_cast<double>(i - 2 * j)};
  }
};

TEST_F(Grids, MultiplyInPlaceInLayoutLeft) {
  auto const grid = grid_of<2>(world, {12, 14}, Cut::bricks);
  auto const whole = Fields<double, 2, Kokkos::LayoutLeft>::random(grid.extents(), 1);
  auto const own = whole.part(grid);
  mpi::spectral_multiply(world, grid, own.view(), own.view(), ByColumn{}, {.axes = {1, 0}});
  emmer::spectral_multiply(world.local(), whole.view<2>(), whole.view<2>(), ByColumn{},
                           {.axes = {1, 0}});
  whole.expect_part(grid, own);
}

TEST_F(Grids, RedistributeAnyTypeAndStrides) {
  using Odd = std::array<char, 3>;
  for (Cut const cut : cuts) {
    auto const from = grid_of<2>(world, {19, 23}, cut);
    auto const to = grid_of<2>(world, {19, 23}, Cut::bricks);
    auto const elements = [](mpi::Box<2> const& box) {
      std::vector<Odd> all;
      for (Index i = box.begin[0]; i < box.end[0]; ++i) {
        for (Index j = box.begin[1]; j < box.end[1]; ++j)
          all.push_back({static_cast<char>(i), static_cast<char>(j), 1});
      }
      return all;
    };
    auto const plane = [](Guarded<Odd> const& array, mpi::Box<2> const& box) {
      Index const step = array.view().stride(0);
      Index const cols = box.end[1] - box.begin[1];
      return Kokkos::View<Odd**, Kokkos::LayoutStride, Memory>(
          array.view().data(),
          Kokkos::LayoutStride(box.end[0] - box.begin[0], cols * step, cols, step));
    };
    Guarded<Odd> const in(elements(from.box()), {1, 2}, Odd{});
    Guarded<Odd> const out(std::vector<Odd>(elements(to.box()).size()), {2, 3}, Odd{});
    mpi::redistribute(staged, from, plane(in, from.box()), to, plane(out, to.box()));
    EXPECT_EQ(out.elements(), elements(to.box()));
  }
}

TEST_F(Grids, MayHaveNoPoints) {
  auto const none = grid_of<3>(world, {4, 0, 4}, Cut::slabs);
  auto const spectrum = mpi::rfft_grid(world, none, {0, 1, 2});
  EXPECT_EQ(spectrum.extents(), (Extents<3>{4, 0, 3}));
  check_real(world, none, spectrum, {.axes = {0, 1, 2}});
}

TEST_F(Grids, ThrowOnAllRanksForBoxesThatDoNotTile) {
  Index const rank = world.rank();
  Index const size = world.size();
  auto const fault = [&](Extents<2> const& extents, mpi::Box<2> const& last) {
    return message_of([&] {
      mpi::Grid<2>(world, is_last() ? extents : Extents<2>{size, 4},
                   is_last() ? last : mpi::Box<2>{{rank, 0}, {rank + 1, 4}});
    });
  };
  EXPECT_TRUE(contains(fault({size, 4}, {{size - 1, 0}, {size, 3}}),
                       "emmer::mpi::Grid: the boxes leave a gap"));
  EXPECT_TRUE(
      contains(fault({size, 4}, {{size - 1, 0}, {size, 5}}), "x [0, 5) does not lie within"));
  EXPECT_TRUE(contains(fault({size, 4}, {{size - 1, 4}, {size, 0}}), "does not lie within"));
  auto const grid = grid_of<2>(world, {8, 8}, Cut::slabs);
  EXPECT_TRUE(contains(message_of([&] { mpi::rfft_grid(world, grid, {0, 1}, {8, 6}); }),
                       "needs from 1 to 5 there"));
  EXPECT_TRUE(contains(message_of([&] { mpi::fft_grid(world, grid, {0, is_last() ? 2 : 1}); }),
                       "emmer::mpi::fft_grid: "));
  if (size == 1) return;
  EXPECT_TRUE(contains(fault({size, 4}, {{size - 2, 0}, {size - 1, 4}}), "overlaps that of rank"));
  EXPECT_TRUE(contains(fault({size, 5}, {{size - 1, 0}, {size, 5}}),
                       "the ranks disagree on the extent of axis 1: some have 4 and some 5"));
  EXPECT_TRUE(contains(message_of([&] { mpi::fft_grid(world, grid, {is_last() ? 0 : 1}); }),
                       "the ranks disagree"));
}

// CTest runs each of these alone, and looks for its message.

TEST_F(Grids, DISABLED_AbortOnOtherAxes) {
  auto const grid = grid_of<2>(world, {8, 8}, Cut::slabs);
  Fields<Complex, 2> const own{grid.box(), 1};
  mpi::fft(world, grid, own.view<2>(), grid, own.view<2>(), {.axes = {is_last() ? 0 : 1}});
}

TEST_F(Grids, DISABLED_AbortOnAViewThatIsNotTheBox) {
  auto const grid = grid_of<2>(world, {8, 8}, Cut::slabs);
  Fields<Complex, 2> const own{is_last() ? mpi::Box<2>{{}, {8, 8}} : grid.box(), 1};
  mpi::fft(world, grid, own.view<2>(), grid, own.view<2>(), {.axes = {0, 1}});
}

}  // namespace
}  // namespace test
