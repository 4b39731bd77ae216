#pragma once

#include <cstdint>

namespace emmer::mpi {

/// How data reaches MPI.
enum class Transport {
  automatic,  ///< Directly from host memory, and from a GPU's if the MPI says that it takes that.
  direct,
  staged  ///< Through page-locked buffers of emmer's own.
};

struct Settings {
  /// Ranks may differ in this.
  Transport transport = Transport::automatic;

  /// Longer messages are cut into pieces, whose staging overlaps: from 1 byte to 1 GiB, and the
  /// same on all ranks. The default, 0, takes 4 MiB on a GPU, and 1 GiB on a CPU.
  std::int64_t piece_bytes = 0;
};

}  // namespace emmer::mpi
