// Hints for the code that NVRTC compiles too.
#pragma once

#ifdef __CUDA_ARCH__
#define PENDULA_PRAGMA(text) _Pragma(#text)
/// Unrolls the next loop up to so many times. A GPU keeps an array in registers only if every index
/// into it is a constant. On a CPU the loop stays rolled, to fit the cache of decoded instructions.
#define PENDULA_GPU_UNROLL(times) PENDULA_PRAGMA(unroll times)
/// Declares a table of the inner loop. A GPU spends two instructions on each literal double.
#define PENDULA_TABLE __constant__
#else
#define PENDULA_GPU_UNROLL(times) _Pragma("GCC unroll 1")
#define PENDULA_TABLE inline constexpr
#endif
