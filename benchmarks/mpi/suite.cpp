// Calls across a number of ranks that divides 128: beside FFTW-MPI and PETSc, and on one rank
// beside the local calls.

#include <string>

#include "peers.hpp"
#include "race.hpp"

namespace bench {
namespace {

void race_transforms(World const& world, Index side) {
  Index const planes = side / world.size();
  Index const first = planes * world.rank();
  Index const bins = side / 2 + 1;
  mpi::Grid<3> const slabs(world, {side, side, side},
                           {{first, 0, 0}, {first + planes, side, side}});
  mpi::Grid<3> const turned(world, {side, side, bins},
                            {{0, first, 0}, {side, first + planes, bins}});
  Field const signal("signal", planes, side, side);
  Field const solution("solution", planes, side, side);
  Spectrum const spectrum("spectrum", side, planes, bins);
  fill_random(signal.data(), planes * side * side, first * side * side);

  auto const transform = [&] {
    mpi::rfft(world, slabs, signal, turned, spectrum, {.axes = {0, 1, 2}});
  };
  auto const solve = [&] {
    mpi::spectral_multiply(world, slabs, signal, solution, InverseLaplacian{side},
                           {.axes = {0, 1, 2}});
  };
  std::string const size = std::to_string(side) + "^3";
  if (world.size() == 1) {
    Spectrum const local_spectrum("local_spectrum", side, side, bins);
    Field const local_solution("local_solution", side, side, side);
    race(world, "rfft/" + size, {transform, [&] { return are_close(spectrum, local_spectrum); }},
         "the local call",
         {[&] { emmer::rfft(world.local(), signal, local_spectrum, {.axes = {0, 1, 2}}); }, {}});
    auto const solve_locally = [&] {
      emmer::spectral_multiply(world.local(), signal, local_solution, InverseLaplacian{side},
                               {.axes = {0, 1, 2}});
    };
    race(world, "poisson/" + size, {solve, [&] { return are_close(solution, local_solution); }},
         "the local call", {solve_locally, {}});
    return;
  }
#ifdef EMMER_WITH_FFTW_MPI
  FftwSlabs const fftw(signal);
  race(world, "rfft/" + size, {transform, [&] { return are_close(spectrum, fftw.spectrum()); }},
       "FFTW-MPI", {[&] { fftw.transform(); }, {}});
  race(world, "poisson/" + size, {solve, [&] { return are_close(solution, fftw.solution()); }},
       "FFTW-MPI", {[&] { fftw.solve(); }, {}});
#endif
}

void race_sort(World const& world) {
  constexpr Index count = 4'000'000;
  auto const input = random_array<std::uint64_t>(count, count * world.rank());
  Array<std::uint64_t> const keys("keys", count);
  auto const restore = [&] { Kokkos::deep_copy(keys, input); };
  auto const is_sorted = [&] {
    auto const own = on_host(keys);
    std::uint64_t below = 0;
    MPI_Exscan(&own(count - 1), &below, 1, MPI_UINT64_T, MPI_MAX, MPI_COMM_WORLD);
    return std::is_sorted(own.data(), own.data() + count) && (world.rank() == 0 || below <= own(0));
  };
  race(world, "sort/u64", {[&] { mpi::sort(world, keys); }, is_sorted, restore},
       "a local sort on each", {[&] { emmer::sort(world.local(), keys); }, {}, restore});
}

template <class T>
Array<T> on_device(T const* first, Index count) {
  Array<T> const array("array", count);
  Kokkos::deep_copy(array, Kokkos::View<T const*, Kokkos::HostSpace>(first, count));
  return array;
}

void race_product(World const& world, std::string const& name, Pattern const& whole) {
  Index const count = whole.cols / world.size();
  std::vector<int> offsets(whole.offsets.begin() + count * world.rank(),
                           whole.offsets.begin() + count * (world.rank() + 1) + 1);
  int const first = offsets[0];
  for (int& offset : offsets) offset -= first;
  emmer::CsrMatrix const rows(count, whole.cols, on_device(offsets.data(), count + 1),
                              on_device(whole.columns.data() + first, offsets.back()),
                              random_array<double>(offsets.back(), first));
  auto const matrix = mpi::distribute(world, rows, count);
  auto const x = random_array<double>(count, count * world.rank());
  Array<double> const y("y", count);
  Array<double> const peers_y("peers_y", count);
  Timed const ours{[&] { mpi::spmv(world, 1, matrix, x, 0, y); },
                   [&] { return are_close(y, peers_y); }};
  if (world.size() == 1) {
    auto const local = emmer::optimize(world.local(), rows);
    race(world, name, ours, "the local call",
         {[&] { emmer::spmv(world.local(), 1, local, x, 0, peers_y); }, {}});
    return;
  }
#ifdef EMMER_WITH_PETSC
  PetscProduct const petsc(rows, x, peers_y);
  race(world, name, ours, "PETSc", {[&] { petsc.run(); }, {}});
#endif
}

int run_suite() {
  World const world(Space{}, MPI_COMM_WORLD);
  if (128 % world.size() != 0) {
    std::fprintf(stderr, "The number of ranks must divide 128.\n");
    return 1;
  }
  for (Index const side : {128, 256}) race_transforms(world, side);
  race_sort(world);
  race_product(world, "spmv/mesh", point_cloud(128));
  race_product(world, "spmv/stencil27", stencil(128, /*corners=*/true));
  return 0;
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  Kokkos::initialize(argc, argv);
  int const status = bench::run_suite();
  Kokkos::finalize();
  MPI_Finalize();
  return status;
}
