#pragma once

// Writes a tile from scratch, in the order of memory, where a thread's registers would make short
// runs.

#include <Kokkos_Core.hpp>

#include "emmer/backend/compiler.hpp"
#include "emmer/backend/memory.hpp"
#include "emmer/fft/gpu/load_store.hpp"
#include "emmer/fft/gpu/stockham/real_pairs.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier::gpu {

template <class Real>
KOKKOS_FORCEINLINE_FUNCTION void write_element(Line<Real> const& line, int position,
                                               Complex<Real> value, bool has_re = true,
                                               bool has_im = true) {
  if (!line.whole)
    return line.template write_parts<1>({position}, &value, has_re ? 1 : 0, has_im ? 1 : 0);
  if (has_re) line.write_one(position, value);
}

/// Calls write(transform's offsets, place) for each place of the tile that `writers` numbers.
template <class Team, class Write>
KOKKOS_FORCEINLINE_FUNCTION void for_written_places(Team const& team, int team_size,
                                                    Tiling const& tiling, Tile const& tile,
                                                    Write const& write) {
  int const width = tiling.writers.across ? tiling.width : tile.count;
  EMMER_NO_UNROLL
  for (int number = team.rank(); number < width * tiling.written_length; number += team_size) {
    Place const place = tiling.writers.place(number);
    if (place.transform < tile.count) write(tiling.offsets(tile, place.transform), place);
  }
}

template <class Team, class Real>
KOKKOS_FORCEINLINE_FUNCTION void write_staged(Team const& team, int team_size,
                                              StockhamPass<Real> const& pass, Tiling const& tiling,
                                              Tile const& tile) {
  Operand<Real> const& out = pass.out;
  auto const staged = [&](Place place) { return read_cell<Real>(team, tiling.cell(place)); };
  if (tiling.output_is_dense) {
    backend::StridedPointer addresses(out.data + tile.first.out + 2 * team.rank(), 2 * team_size);
    int const spare_cells = tiling.transform_pitch - tiling.written_length;
    for (int number = team.rank(); number < tile.count * tiling.written_length;
         number += team_size) {
      out.store(addresses.next(),
                read_cell<Real>(team, number + tiling.writers.run.quotient(number) * spare_cells));
    }
  } else if (pass.epilogue.postprocess.pairs == 0) {
    for_written_places(team, team_size, tiling, tile, [&](Offsets const& offsets, Place place) {
      write_element(out.moved(offsets.out), place.element, staged(place),
                    out.re.has(place.element, offsets.column),
                    out.im.has(place.element, offsets.column));
    });
  } else {
    for_written_places(team, team_size, tiling, tile, [&](Offsets const& offsets, Place place) {
      Real const scale = pass.epilogue.postprocess.scale;
      int const k = place.element;
      auto const pairs = static_cast<int>(pass.epilogue.postprocess.pairs);
      int const other = pairs - k;
      Complex<Real> const own = staged(place);
      Complex<Real> const mirror = staged({place.transform, k == 0 ? 0 : other});
      Complex<Real> const root = load_entry(pass.epilogue.postprocess.roots.fine + k) * scale;
      Line<Real> const line = out.moved(offsets.out);
      if (pass.epilogue.to_pair_filter) {
        Complex<Real> const factor = mirror_factor(own, mirror, root);
        line.write_one(k, own - factor);
        line.write_one(pairs + k, factor);
      } else {
        write_element(line, k, postprocess(own, mirror, root, scale));
        write_element(line, other, postprocess(mirror, own, mirrored(root), scale));
      }
    });
  }
}

}  // namespace emmer::detail::inline EMMER_ISA::fourier::gpu
