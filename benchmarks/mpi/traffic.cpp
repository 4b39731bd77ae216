// Counts what a rank gives to MPI in each warm call, and checks the results. It takes no times, so
// simulated ranks serve as well as real ones.

#include <array>
#include <string>
#include <vector>

#include "cube.hpp"
#include "race.hpp"

namespace bench {
namespace {

struct Traffic {
  double messages = 0;
  double bytes = 0;
  double collectives = 0;
  double collective_bytes = 0;  ///< Of their results on this rank.
} traffic;

void count_collective(MPI_Comm comm, int count, MPI_Datatype type, bool is_for_each_rank) {
  int bytes = 0;
  int ranks = 1;
  MPI_Type_size(type, &bytes);
  if (is_for_each_rank) MPI_Comm_size(comm, &ranks);
  ++traffic.collectives;
  traffic.collective_bytes += static_cast<double>(count) * bytes * ranks;
}

/// Prints the most that any rank has, with its bytes as a multiple of `own_bytes`.
void report(World const& world, std::string const& name, Index own_bytes, Timed const& call) {
  for (int turn = 0; turn < 2; ++turn) {
    call.restore();
    traffic = {};
    call.run();
  }
  Traffic const own = traffic;
  bool const is_correct = over_ranks(MPI_MIN, call.is_correct() ? 1 : 0) == 1;
  std::array most{own.messages, own.bytes / static_cast<double>(own_bytes), own.collectives,
                  own.collective_bytes};
  for (double& figure : most) figure = over_ranks(MPI_MAX, figure);
  if (world.rank() != 0) return;
  std::printf("%-24s %5.0f messages %6.3f of its data %3.0f collectives of %7.0f bytes\n",
              name.c_str(), most[0], most[1], most[2], most[3]);
  if (is_correct) return;
  std::fprintf(stderr, "%s: the result is wrong\n", name.c_str());
  MPI_Abort(MPI_COMM_WORLD, 1);
}

void count_sort(World const& world, Index count) {
  auto const input = random_array<std::uint64_t>(count, count * world.rank());
  Array<std::uint64_t> const keys("keys", count);
  report(world, "sort/" + std::to_string(count), 8 * count,
         {[&] { mpi::sort(world, keys); }, [&] { return is_sorted_across(world, keys); },
          [&] { Kokkos::deep_copy(keys, input); }});
}

struct One {
  KOKKOS_FUNCTION double operator()(Index /*i*/, Index /*j*/, Index /*k*/) const { return 1; }
};

void count_transforms(World const& world, std::string const& name, Index side, int cut_axes) {
  mpi::Grid<3> const cube = split_cube(world, side, cut_axes);
  mpi::Grid<3> const modes = mpi::rfft_grid(world, cube, {0, 1, 2});
  Field const signal("signal", layout_of(cube));
  Field const back("back", layout_of(cube));
  Spectrum const spectrum("spectrum", layout_of(modes));
  fill_random(signal.data(), static_cast<Index>(signal.size()), world.rank() * signal.size());
  Index const share = 8 * side * side * side / world.size();
  auto const comes_back = [&] {
    mpi::irfft(world, modes, spectrum, cube, back, {.axes = {0, 1, 2}});
    return are_close(back, signal);
  };
  report(
      world, name + "/rfft", share,
      {[&] { mpi::rfft(world, cube, signal, modes, spectrum, {.axes = {0, 1, 2}}); }, comes_back});
  report(world, name + "/multiply", share,
         {[&] { mpi::spectral_multiply(world, cube, signal, back, One{}, {.axes = {0, 1, 2}}); },
          [&] { return are_close(back, signal); }, [&] { Kokkos::deep_copy(back, 0); }});
}

/// The periodic 27-point stencil of ones, on points that are numbered a brick at a time.
void count_product(World const& world, int side) {
  std::array<int, 3> parts{};
  MPI_Dims_create(world.size(), 3, parts.data());
  int const rows = side * side * side;
  auto const column_of = [&](int row, int neighbour) {
    int rank = world.rank();
    int column = 0;
    for (int axis = 0, ranks = 1, points = 1; axis < 3; ranks *= parts[axis++], points *= side) {
      int const extent = side * parts[axis];
      int const at = (rank % parts[axis] * side + row % side + neighbour % 3 - 1 + extent) % extent;
      column += at / side * ranks * rows + at % side * points;
      rank /= parts[axis];
      row /= side;
      neighbour /= 3;
    }
    return column;
  };
  std::vector<int> offsets{0};
  std::vector<int> columns;
  for (int row = 0; row < rows; ++row) {
    for (int neighbour = 0; neighbour < 27; ++neighbour)
      columns.push_back(column_of(row, neighbour));
    offsets.push_back(static_cast<int>(columns.size()));
  }
  Array<double> const ones("ones", columns.size());
  Kokkos::deep_copy(ones, 1);
  emmer::CsrMatrix const own(rows, Index{rows} * world.size(), on_device(offsets.data(), rows + 1),
                             on_device(columns.data(), std::ssize(columns)), ones);
  auto const matrix = mpi::distribute(world, own, rows);
  auto const x = random_array<double>(rows, Index{rows} * world.rank());
  std::vector<double> sums(rows);
  for (Index entry = 0; entry < std::ssize(columns); ++entry)
    sums[entry / 27] += random_value<double>(columns[entry]);
  Array<double> const y("y", rows);
  report(world, "spmv/" + std::to_string(side) + "^3 a rank", Index{8} * rows,
         {[&] { mpi::spmv(world, 1, matrix, x, 0, y); },
          [&] { return are_close(y, on_device(sums.data(), rows)); }});
}

void count_all() {
  World const world(Space{}, MPI_COMM_WORLD);
  for (Index const count : {4096, 262'144}) count_sort(world, count);
  count_transforms(world, "slabs/64", 64, 1);
  count_transforms(world, "slabs/256", 256, 1);
  count_transforms(world, "pencils/256", 256, 2);
  count_transforms(world, "bricks/256", 256, 3);
  count_product(world, 16);
}

}  // namespace
}  // namespace bench

// MPI's profiling interface lets a program stand in front of any call.

int MPI_Isend(void const* buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm,
              MPI_Request* request) {
  ++bench::traffic.messages;
  bench::traffic.bytes += count;
  return PMPI_Isend(buf, count, datatype, dest, tag, comm, request);
}

int MPI_Allreduce(void const* sendbuf, void* recvbuf, int count, MPI_Datatype datatype, MPI_Op op,
                  MPI_Comm comm) {
  bench::count_collective(comm, count, datatype, /*is_for_each_rank=*/false);
  return PMPI_Allreduce(sendbuf, recvbuf, count, datatype, op, comm);
}

// The steps of a scan count as one collective: the first has the nearest rank.
int MPI_Sendrecv(void const* sendbuf, int sendcount, MPI_Datatype sendtype, int dest, int sendtag,
                 void* recvbuf, int recvcount, MPI_Datatype recvtype, int source, int recvtag,
                 MPI_Comm comm, MPI_Status* status) {
  int rank = 0;
  MPI_Comm_rank(comm, &rank);
  if (dest == rank + 1)
    bench::count_collective(comm, recvcount, recvtype, /*is_for_each_rank=*/false);
  return PMPI_Sendrecv(sendbuf, sendcount, sendtype, dest, sendtag, recvbuf, recvcount, recvtype,
                       source, recvtag, comm, status);
}

int MPI_Allgather(void const* sendbuf, int sendcount, MPI_Datatype sendtype, void* recvbuf,
                  int recvcount, MPI_Datatype recvtype, MPI_Comm comm) {
  bench::count_collective(comm, recvcount, recvtype, /*is_for_each_rank=*/true);
  return PMPI_Allgather(sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, comm);
}

int MPI_Alltoall(void const* sendbuf, int sendcount, MPI_Datatype sendtype, void* recvbuf,
                 int recvcount, MPI_Datatype recvtype, MPI_Comm comm) {
  bench::count_collective(comm, recvcount, recvtype, /*is_for_each_rank=*/true);
  return PMPI_Alltoall(sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, comm);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  Kokkos::initialize(argc, argv);
  bench::count_all();
  Kokkos::finalize();
  MPI_Finalize();
  return 0;
}
