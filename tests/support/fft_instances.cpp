#include "support/fft_instances.hpp"

namespace emmer::detail::fourier {

EMMER_FFT_INSTANCES(, float);
EMMER_FFT_INSTANCES(, double);

}  // namespace emmer::detail::fourier
