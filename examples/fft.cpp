// Finds the frequency of each of a batch of tones.

#include <algorithm>
#include <complex>
#include <cstdio>
#include <emmer/fft.hpp>
#include <emmer/views.hpp>
#include <numbers>
#include <vector>

#include "space.hpp"

int main(int argc, char** argv) {
  Kokkos::ScopeGuard const kokkos(argc, argv);
  constexpr std::size_t tones = 100;
  constexpr std::size_t length = 512;
  std::vector<std::complex<double>> samples(tones * length);
  auto const signals = emmer::view(samples, tones, length);
  for (std::size_t tone = 0; tone < tones; ++tone) {
    for (std::size_t n = 0; n < length; ++n) {
      signals(tone, n) =
          std::polar(1.0, 2 * std::numbers::pi * static_cast<double>(tone * n) / length);
    }
  }

  emmer::Context context{Space{}};
  auto const staged = emmer::stage(context, signals, emmer::Access::read_write);
  emmer::fft(context, staged.view(), staged.view(), {.norm = emmer::Norm::forward});
  staged.synchronize();

  std::size_t found = 0;
  for (std::size_t tone = 0; tone < tones; ++tone)
    found += std::abs(signals(tone, tone) - 1.0) < 1e-12 ? 1 : 0;
  std::printf("%zu of %zu tones have all their amplitude at their own frequency\n", found, tones);
  return found == tones ? 0 : 1;
}
