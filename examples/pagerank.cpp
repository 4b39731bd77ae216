// Ranks the pages of a web from a Matrix Market file, where entry (i, j) is a link from i to j,
// whatever its value. Rank flows along the links, which is a product with the transpose.

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <emmer/matrix_market.hpp>
#include <emmer/spmv.hpp>
#include <emmer/views.hpp>
#include <stdexcept>
#include <vector>

#include "space.hpp"

namespace {

using Matrix = emmer::CsrMatrix<double, Space::memory_space>;
using Vector = Kokkos::View<double*, Space::memory_space>;
using Pages = Kokkos::RangePolicy<Space>;

/// The chance that a reader follows a link, and does not jump to a random page.
constexpr double damping = 0.85;

void share_evenly(Matrix const& links) {
  Kokkos::parallel_for(
      "share_evenly", Pages(0, links.rows()), KOKKOS_LAMBDA(int page) {
        int const begin = links.row_offsets()(page);
        int const end = links.row_offsets()(page + 1);
        for (int k = begin; k < end; ++k) links.values()(k) = 1.0 / (end - begin);
      });
}

Vector rank_pages(emmer::Context<Space>& context, Matrix const& links) {
  auto const incoming = emmer::optimize(context, emmer::transposed(links));
  Pages const pages(0, links.rows());
  auto const count = static_cast<double>(links.rows());
  Vector ranks("ranks", links.rows());
  Vector const inflow("inflow", links.rows());
  Kokkos::deep_copy(ranks, 1 / count);

  // The change shrinks by `damping` each step, or faster.
  double change = 1;
  for (int step = 0; step < 200 && change > 1e-12; ++step) {
    emmer::spmv(context, damping, incoming, ranks, 0, inflow);
    double followed = 0;
    Kokkos::parallel_reduce(
        "followed", pages, KOKKOS_LAMBDA(int page, double& sum) { sum += inflow(page); }, followed);
    // The others jump, as do all who are on a page without links.
    Kokkos::parallel_reduce(
        "jump", pages,
        KOKKOS_LAMBDA(int page, double& sum) {
          double const rank = inflow(page) + (1 - followed) / count;
          sum += Kokkos::abs(rank - ranks(page));
          ranks(page) = rank;
        },
        change);
  }
  return ranks;
}

template <class View>
auto on_host(View const& view) {
  std::vector<typename View::non_const_value_type> copy(view.size());
  Kokkos::deep_copy(emmer::view(copy),
                    Kokkos::View<typename View::const_value_type*, Space::memory_space>(view));
  return copy;
}

/// How far the ranks are from satisfying their definition, by a plain loop on the host.
double defect_of(std::vector<double> const& ranks, Matrix const& links) {
  auto const offsets = on_host(links.row_offsets());
  auto const targets = on_host(links.columns());
  std::vector<double> inflow(ranks.size());
  double jumping = 1 - damping;
  for (std::size_t page = 0; page < ranks.size(); ++page) {
    int const count = offsets[page + 1] - offsets[page];
    if (count == 0) jumping += damping * ranks[page];
    for (int k = offsets[page]; k < offsets[page + 1]; ++k)
      inflow[targets[k]] += damping * ranks[page] / count;
  }
  double defect = 0;
  for (std::size_t page = 0; page < ranks.size(); ++page)
    defect += std::abs(inflow[page] + jumping / static_cast<double>(ranks.size()) - ranks[page]);
  return defect;
}

bool rank_and_check(char const* path) {
  emmer::Context context{Space{}};
  Matrix const links = emmer::read_matrix_market<double>(context, path);
  if (links.rows() != links.cols() || links.rows() == 0)
    throw std::runtime_error("the matrix must be square, and not empty");
  share_evenly(links);

  auto const ranks = on_host(rank_pages(context, links));
  auto const best = std::ranges::max_element(ranks);
  double const defect = defect_of(ranks, links);
  std::printf("page %td of %zu leads with a rank of %.3g; the defect is %.1e\n",
              best - ranks.begin() + 1, ranks.size(), *best, defect);
  return defect < 1e-9;
}

}  // namespace

int main(int argc, char** argv) try {
  Kokkos::ScopeGuard const kokkos(argc, argv);
  if (argc != 2) throw std::runtime_error("usage: example_pagerank FILE.mtx");
  return rank_and_check(argv[1]) ? 0 : 1;
} catch (std::exception const& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
