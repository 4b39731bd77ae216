// Calls across a number of ranks that divides 128: beside FFTW-MPI, heFFTe, KaDiS and PETSc, and on
// one rank beside the local calls. An argument picks the rows whose names contain it.

#include <optional>
#include <string>

#include "fft_peers.hpp"
#include "peers.hpp"
#include "race.hpp"

namespace bench {
namespace {

void race_transforms(World const& world, std::string const& name, Index side, int cut_axes) {
  mpi::Grid<3> const cube = split_cube(world, side, cut_axes);
  mpi::Grid<3> const modes = mpi::rfft_grid(world, cube, {0, 1, 2});
  Field const signal("signal", layout_of(cube));
  Field const solution("solution", layout_of(cube));
  Spectrum const spectrum("spectrum", layout_of(modes));
  fill_random(signal.data(), static_cast<Index>(signal.size()), world.rank() * signal.size());

  auto const transform = [&] {
    mpi::rfft(world, cube, signal, modes, spectrum, {.axes = {0, 1, 2}});
  };
  auto const solve = [&] {
    mpi::spectral_multiply(world, cube, signal, solution, InverseLaplacian{side},
                           {.axes = {0, 1, 2}});
  };
  auto const race_with = [&](char const* peer_name, auto&& peer) {
    race(world, name + "/rfft", {transform, [&] { return are_close(spectrum, peer.spectrum()); }},
         peer_name, {[&] { peer.transform(); }, {}});
    race(world, name + "/poisson", {solve, [&] { return are_close(solution, peer.solution()); }},
         peer_name, {[&] { peer.solve(); }, {}});
  };
  if (world.size() == 1) {
    race_with("the local call", LocalCalls(world, signal));
    return;
  }
#ifdef EMMER_WITH_FFTW_MPI
  if (cut_axes == 1) race_with("FFTW-MPI", FftwSlabs(signal));
#endif
#ifdef EMMER_WITH_HEFFTE
  race_with("heFFTe", HeffteBoxes(cube, signal, modes));
#endif
}

/// Each key loses from `least` to 63 of its bits, so that most keys are small and many tie.
struct Shorten {
  std::uint64_t* keys;
  std::uint64_t least;

  KOKKOS_FUNCTION void operator()(Index i) const {
    keys[i] = keys[i] >> 1U >> (least + keys[i] % (64 - least));
  }
};

void race_sort(World const& world, std::string const& name, std::optional<unsigned> lost_bits) {
  constexpr Index count = 4'000'000;
  auto const input = random_array<std::uint64_t>(count, count * world.rank());
  if (lost_bits)
    Kokkos::parallel_for("shorten", Range(0, count), Shorten{input.data(), *lost_bits});
  Array<std::uint64_t> const keys("keys", count);
  auto const restore = [&] { Kokkos::deep_copy(keys, input); };
  Timed const ours{[&] { mpi::sort(world, keys); }, [&] { return is_sorted_across(world, keys); },
                   restore};
  race(world, name, ours, "a local sort on each",
       {[&] { emmer::sort(world.local(), keys); }, {}, restore});
#ifdef EMMER_WITH_KADIS
  if (world.size() == 1) return;
  AmsSort peer(input);
  race(world, name, ours, "AMS-sort", {[&] { peer.run(); }, {}, [&] { peer.restore(); }});
#endif
}

void race_product(World const& world, std::string const& name, Pattern (*make)()) {
  Pattern const whole = make();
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

int run_suite(std::string const& filter) {
  World const world(Space{}, MPI_COMM_WORLD);
  if (128 % world.size() != 0) {
    std::fprintf(stderr, "The number of ranks must divide 128.\n");
    return 1;
  }
  auto const run = [&](std::string const& name, auto const& rows, auto... arguments) {
    if (name.find(filter) != std::string::npos) rows(world, name, arguments...);
  };
  for (Index const side : {128, 256}) {
    run("slabs/" + std::to_string(side), race_transforms, side, /*cut_axes=*/1);
    if (world.size() > 1)
      run("bricks/" + std::to_string(side), race_transforms, side, /*cut_axes=*/3);
  }
  run("sort/uniform", race_sort, std::nullopt);
  run("sort/skewed", race_sort, 0U);
  run("sort/equal", race_sort, 63U);
  run("spmv/mesh", race_product, [] { return point_cloud(128); });
  run("spmv/stencil27", race_product, [] { return stencil(128, /*corners=*/true); });
  return 0;
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  Kokkos::initialize(argc, argv);
  int const status = bench::run_suite(argc > 1 ? argv[1] : "");
  Kokkos::finalize();
  MPI_Finalize();
  return status;
}
