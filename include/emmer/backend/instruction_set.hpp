#pragma once

// The width of the CPU's vectors follows each file's flags, and a linker keeps one copy of a
// template. So the functions and kernels lie in a namespace that is named for the instruction set,
// EMMER_ISA, and the types that users pass from file to file lie outside it.

#if defined(__AVX512F__) && defined(__AVX512BW__)
#define EMMER_ISA avx512
#elif defined(__AVX512F__)
#define EMMER_ISA avx512f
#elif defined(__AVX2__)
#define EMMER_ISA avx2
#elif defined(__AVX__)
#define EMMER_ISA avx
#else
#define EMMER_ISA baseline
#endif
