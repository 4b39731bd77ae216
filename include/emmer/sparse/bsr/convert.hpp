#pragma once

// Makes the blocks of a snapshot, from a BSR matrix or from a CSR one.

#include <Kokkos_Core.hpp>

#include "emmer/core/workspace.hpp"
#include "emmer/primitives/copy.hpp"
#include "emmer/sparse/bsr/copy_values.hpp"
#include "emmer/sparse/bsr/detect.hpp"
#include "emmer/sparse/storage.hpp"

namespace emmer::detail::inline EMMER_ISA::sparse {

/// A Storage whose block offsets hold the rows' lengths, and which has no other array yet.
template <class Stored>
struct BlockPlan {
  Stored storage;
  Index blocks = 0;
  double bytes = std::numeric_limits<double>::max();
};

/// It has no blocks unless they would take fewer bytes than `csr` does. Waits.
template <class Space, class Csr>
BlockPlan<StorageFor<Space, Csr>> plan_blocks(Space const& space, Csr const& csr) {
  BlockPlan<StorageFor<Space, Csr>> plan{
      StorageFor<Space, Csr>::of_size(csr.rows, csr.cols, csr.nnz)};
  if (csr.nnz == 0) return plan;
  double const csr_bytes = sizeof(typename Csr::Entry) + sizeof(typename Csr::Ordinal);
  int const size = likely_block_size(space, csr, csr_bytes);
  if (size == 0) return plan;
  auto& blocks = plan.storage.blocks;
  blocks.size = size;
  blocks.rows = csr.rows / size;
  blocks.cols = csr.cols / size;
  blocks.offsets =
      zeros<typename Csr::Offset>(space, "emmer::sparse::block_offsets", blocks.rows + 1);
  BlockCounts const counts = count_blocks(space, csr, size, blocks.rows, blocks.offsets.data());
  if (double const bytes = bytes_an_entry<Csr>(counts, size); bytes < csr_bytes) {
    plan.blocks = counts.blocks;
    plan.bytes = bytes * static_cast<double>(csr.nnz);
  }
  return plan;
}

/// Waits, so that the matrix may end.
template <class Space, class Entry, class Ordinal, class Offset, class Stored>
Stored filled(Space const& space, CsrArrays<Entry, Ordinal, Offset> const& csr,
              BlockPlan<Stored> const& plan) {
  Stored storage = plan.storage;
  auto& blocks = storage.blocks;
  Index const slots = plan.blocks * blocks.size * blocks.size;
  allocate_array(space, "emmer::sparse::block_columns", blocks.columns, plan.blocks);
  if (slots > csr.nnz) {
    allocate_array(space, "emmer::sparse::block_masks", blocks.masks, plan.blocks * blocks.size);
    blocks.values = zeros<Entry>(space, "emmer::sparse::block_values", slots);
  } else {
    allocate_array(space, "emmer::sparse::block_values", blocks.values, slots);
  }
  Kokkos::parallel_scan("emmer::sparse::place_blocks", range_policy(space, blocks.rows + 1),
                        LengthsToOffsets<Offset>{blocks.offsets.data()});
  launch_elements(
      space, "emmer::sparse::fill_block_pattern", blocks.rows,
      FillBlockPattern<CsrArrays<Entry, Ordinal, Offset>>{
          csr, blocks.size, blocks.offsets.data(), blocks.columns.data(), blocks.masks.data()});
  auto const values = copy_rows_to_blocks<CopyMode::copy, Space>(csr, storage);
  launch_elements(space, "emmer::sparse::fill_blocks", values.tasks(), values);
  space.fence("emmer::sparse::convert");
  return storage;
}

/// Waits, so that the matrix may end.
template <class Space, class Entry, class Ordinal, class Offset>
auto copied_blocks(Space const& space, BsrArrays<Entry, Ordinal, Offset> const& bsr) {
  using Stored = StorageFor<Space, BsrArrays<Entry, Ordinal, Offset>>;
  auto storage = Stored::of_size(bsr.rows(), bsr.cols(), bsr.slots());
  auto& blocks = storage.blocks;
  blocks.size = bsr.size;
  blocks.rows = bsr.blocks.rows;
  blocks.cols = bsr.blocks.cols;
  auto const copy = [&](char const* label, auto& to, auto from, Index count) {
    allocate_array(space, label, to, count);
    launch_element_copy(space, "emmer::sparse::copy_blocks", {to.data()}, from, count);
  };
  copy("emmer::sparse::block_offsets", blocks.offsets, bsr.blocks.offsets,
       blocks.rows > 0 ? blocks.rows + 1 : 0);
  copy("emmer::sparse::block_columns", blocks.columns, bsr.blocks.columns, bsr.blocks.nnz);
  copy("emmer::sparse::block_values", blocks.values, bsr.blocks.values, bsr.slots());
  space.fence("emmer::sparse::convert");
  return storage;
}

}  // namespace emmer::detail::inline EMMER_ISA::sparse
