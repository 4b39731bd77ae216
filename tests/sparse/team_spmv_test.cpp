#include <emmer/spmv.hpp>

#include "support/sparse_checks.hpp"

namespace test {
namespace {

using Policy = Kokkos::TeamPolicy<Space>;

/// Each team takes some of the rows, with its own copy of x in scratch.
template <class Scalar, class Matrix, class X, class Y>
struct MultiplyRows {
  using Scratch = Kokkos::View<Scalar*, Space::scratch_memory_space, Kokkos::MemoryUnmanaged>;

  Scalar alpha;
  Matrix matrix;
  X x;
  Scalar beta;
  Y y;
  bool gpu_form;

  KOKKOS_FUNCTION void operator()(Policy::member_type const& member) const {
    Scratch const copy(member.team_scratch(0), x.size());
    Kokkos::parallel_for(Kokkos::TeamVectorRange(member, matrix.cols()),
                         [&](Index i) { copy(i) = x(i); });
    auto const share =
        emmer::detail::even_share(matrix.rows(), member.league_size(), member.league_rank());
    Matrix const part(
        share.end - share.begin, matrix.cols(),
        Kokkos::subview(matrix.row_offsets(), Kokkos::pair(share.begin, share.end + 1)),
        matrix.columns(), matrix.values());
    auto const own = Kokkos::subview(y, Kokkos::pair(share.begin, share.end));
    if (!gpu_form) return emmer::team::spmv(member, alpha, part, copy, beta, own);
    member.team_barrier();
    emmer::detail::sparse::multiply_by_lanes(member, emmer::detail::sparse::arrays_of(part),
                                             emmer::detail::operands_of(alpha, copy, beta, own));
  }
};

template <class Scalar, class Source>
void check_teams(Source const& source) {
  constexpr bool on_gpu = emmer::detail::backend::is_gpu<Space>;
  auto const matrix = source.on_device();
  int const most_threads = on_gpu ? 32 : std::min(Space{}.concurrency(), 3);
  for (auto const& [threads, lanes] :
       std::vector<std::pair<int, int>>{{1, 1}, {most_threads, 1}, {most_threads, 4}}) {
    // The GPU's form runs on a CPU's teams too.
    for (int gpu_form = 0; gpu_form < (on_gpu ? 1 : 2); ++gpu_form) {
      SCOPED_TRACE(testing::Message()
                   << threads << " threads of " << lanes << " lanes, form " << gpu_form);
      Policy policy(3, threads, lanes);
      policy.set_scratch_size(0, Kokkos::PerTeam((source.cols + 1) * sizeof(Scalar)));
      check_product<Scalar>(
          source.rows, source.cols, source.entries(), {.stride = 2},
          [&](Scalar alpha, auto const& x, Scalar beta, auto const& y) {
            using Kernel = MultiplyRows<Scalar, std::remove_const_t<decltype(matrix)>,
                                        std::decay_t<decltype(x)>, std::decay_t<decltype(y)>>;
            Kokkos::parallel_for("multiply_rows", policy,
                                 Kernel{alpha, matrix, x, beta, y, gpu_form == 1});
          });
    }
  }
}

TEST(TeamSpmv, MultipliesRowsOfALargerMatrix) {
  check_teams<double>(RandomCsr<double>(row_lengths(200, 9), 150));
  check_teams<Kokkos::complex<float>>(RandomCsr<Kokkos::complex<float>>(row_lengths(200, 9), 150));
}

TEST(TeamSpmv, SharesLongRows) {
  auto lengths = row_lengths(90, 2);
  lengths[0] = lengths[30] = lengths[31] = lengths[89] = 700;
  check_teams<double>(RandomCsr<double>(lengths, 150));
}

TEST(TeamSpmv, TakesEmptyMatrices) {
  check_teams<double>(RandomCsr<double>(std::vector<Index>(2), 0));
  check_teams<double>(RandomCsr<double>(Pattern{}, 5));
}

}  // namespace
}  // namespace test
