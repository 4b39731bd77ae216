#include "support/fft_instances.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier {

EMMER_FFT_INSTANCES(, float);
EMMER_FFT_INSTANCES(, double);

}  // namespace emmer::detail::inline EMMER_ISA::fourier
