// Compiles the kernels with NVRTC, which needs no card, and keeps the results on the disk.
#pragma once

#include <string>

#include "integrate/cuda/library.hpp"

namespace pendula::integrate::cuda {

class Compiler {
 public:
  /// For a card of this compute capability, as in 90, under a driver of this major version of CUDA.
  /// Throws InputError if no NVRTC that suits both is installed.
  Compiler(int architecture, int driver_version);

  /// The machine code of what source.hpp gives.
  std::string cubin(const std::string& source) const;

 private:
  std::string compile(const std::string& source) const;

  int architecture_;
  Library nvrtc_;
};

}  // namespace pendula::integrate::cuda
