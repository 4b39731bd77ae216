#include "emmer/fft/compiled.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier {

EMMER_FFT_INSTANCES(, float);

}  // namespace emmer::detail::inline EMMER_ISA::fourier
