#pragma once

// The interior is multiplied while the halo travels, and the boundary's sums are then added.

#include <Kokkos_Core.hpp>

#include "emmer/core/product.hpp"
#include "emmer/mpi/context.hpp"
#include "emmer/mpi/items/moves.hpp"
#include "emmer/mpi/sparse/matrix.hpp"
#include "emmer/primitives/divisor.hpp"
#include "emmer/spmv.hpp"

namespace emmer::detail::inline EMMER_ISA::distributed {

template <class Scalar>
struct AddBoundarySum {
  VectorSet<Scalar> vectors;
  Index const* rows;
  Scalar const* sums;

  KOKKOS_FUNCTION void operator()(Index i) const {
    Index row = i;
    Index const vector = take_digit(row, vectors.count);
    vectors.vector(vector).y[rows[row]] += sums[i];
  }
};

template <class Space, class Parts, class Alpha, class X, class Beta, class Y>
void multiply_across(Collective<Space> const& call, Alpha alpha, Parts const& parts, X const& x,
                     Beta beta, Y const& y) {
  using Memory = typename Space::memory_space;
  require(parts.ranks == call.ranks().size(), call.function(),
          "the matrix was not distributed on a Context of ", call.ranks().size(), " ranks");
  auto const vectors = checked_vectors(call.function(), parts.interior.rows(),
                                       parts.interior.cols(), alpha, x, beta, y);
  if (parts.sends.empty() && parts.receives.empty()) {
    emmer::spmv(call.local, alpha, parts.interior, x, beta, y);
    return;
  }
  HeldArrays held(call.local);
  PackedRows<X, Memory> const rows_sent(x, extent_of(parts.wanted));
  auto const sent = rows_sent.in(held);
  auto const halo = PackedRows<X, Memory>(x, parts.boundary.cols()).in(held);
  auto const sums = PackedRows<Y, Memory>(y, parts.boundary.rows()).in(held);
  emmer::gather(call.local, parts.wanted, x, sent);

  auto& exchange = call.new_exchange();
  for (auto const& [peer, elements] : parts.sends) {
    exchange.send(peer, sent.data() + elements.begin * vectors.count,
                  (elements.end - elements.begin) * rows_sent.row_bytes());
  }
  for (auto const& [peer, elements] : parts.receives) {
    exchange.receive(peer, halo.data() + elements.begin * vectors.count,
                     (elements.end - elements.begin) * rows_sent.row_bytes());
  }
  exchange.start(call.space());
  emmer::spmv(call.local, alpha, parts.interior, x, beta, y);
  exchange.finish(call.space());
  emmer::spmv(call.local, alpha, parts.boundary, halo, 0, sums);
  launch_elements(call.space(), "emmer::mpi::add_boundary", static_cast<Index>(sums.size()),
                  AddBoundarySum<ScalarOf<ElementOf<Y>>>{vectors, parts.boundary_rows.data(),
                                                         as_scalars(sums.data())});
}

}  // namespace emmer::detail::inline EMMER_ISA::distributed
