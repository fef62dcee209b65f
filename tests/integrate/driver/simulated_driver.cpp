// Stands in for libcuda.so.1, and runs the libraries that simulated_compiler.cpp makes of the
// kernels. The environment shapes it:
//
//   SIMULATED_CARDS   how many cards there are (1)
//   SIMULATED_BYTES   the largest allocation that succeeds
//   SIMULATED_FAULT   if set, every sum of squares is wrong
#include <dlfcn.h>
#include <elf.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>

#include "integrate/cuda/arguments.hpp"

namespace {

namespace cuda = pendula::integrate::cuda;

enum Status {
  success = 0,
  invalid_value = 1,
  out_of_memory = 2,
  no_device = 100,
  no_context = 201
};

thread_local void* current_context = nullptr;

Status context_status() { return current_context != nullptr ? success : no_context; }

long setting(const char* name, long otherwise) {
  const char* const value = std::getenv(name);
  return value != nullptr ? std::atol(value) : otherwise;
}

struct Kernel {
  std::string name;
  void (*run)(cuda::Arguments);
  void (*place_thread)(unsigned block, unsigned row, unsigned thread);
};

Status copy(void* to, const void* from, std::size_t size) {
  std::memcpy(to, from, size);
  return context_status();
}

}  // namespace

extern "C" {

int cuInit(unsigned /*flags*/) { return setting("SIMULATED_CARDS", 1) > 0 ? success : no_device; }

int cuGetErrorString(int status, const char** text) {
  *text = status == no_device ? "no CUDA-capable device is detected" : nullptr;
  return success;
}

/// NVRTC asks the driver for this, to use the driver's own cache.
int cuGetExportTable(const void** /*table*/, const void* /*id*/) { return invalid_value; }

int cuDriverGetVersion(int* version) {
  *version = 13000;
  return success;
}

int cuDeviceGetCount(int* count) {
  *count = static_cast<int>(setting("SIMULATED_CARDS", 1));
  return success;
}

int cuDeviceGet(int* device, int number) {
  std::fprintf(stderr, "took simulated card %d\n", number);
  *device = number;
  return success;
}

/// An H100's compute capability is 9.0.
int cuDeviceGetAttribute(int* value, int attribute, int /*device*/) {
  constexpr int capability_major = 75;
  *value = attribute == capability_major ? 9 : 0;
  return success;
}

int cuDevicePrimaryCtxSetFlags_v2(int /*device*/, unsigned /*flags*/) { return success; }

int cuDevicePrimaryCtxRetain(void** context, int /*device*/) {
  static int the_context = 0;
  *context = &the_context;
  return success;
}

int cuCtxSetCurrent(void* context) {
  current_context = context;
  return success;
}

int cuModuleLoadData(void** module, const Elf64_Ehdr* library) {
  const auto size = library->e_shoff + std::size_t{library->e_shnum} * library->e_shentsize;
  const int file = memfd_create("kernels", 0);
  if (write(file, library, size) != static_cast<ssize_t>(size)) return invalid_value;
  *module = dlopen(("/proc/self/fd/" + std::to_string(file)).c_str(), RTLD_NOW);
  return *module != nullptr ? context_status() : invalid_value;
}

int cuModuleGetFunction(Kernel** kernel, void* module, const char* name) {
  thread_local Kernel found;
  found = {name, reinterpret_cast<decltype(found.run)>(dlsym(module, name)),
           reinterpret_cast<decltype(found.place_thread)>(dlsym(module, "place_thread"))};
  *kernel = &found;
  return found.run != nullptr ? context_status() : invalid_value;
}

int cuStreamCreate(void** stream, unsigned /*flags*/) {
  *stream = current_context;
  return context_status();
}

int cuStreamSynchronize(void* /*stream*/) { return context_status(); }

int cuDeviceGetDefaultMemPool(void** /*pool*/, int /*device*/) { return success; }

int cuMemPoolSetAttribute(void* /*pool*/, int /*attribute*/, void* /*value*/) { return success; }

int cuMemAllocAsync(void** memory, std::size_t size, void* /*stream*/) {
  if (static_cast<long>(size) > setting("SIMULATED_BYTES", 1L << 40)) return out_of_memory;
  *memory = std::malloc(size);
  return context_status();
}

int cuMemFreeAsync(void* memory, void* /*stream*/) {
  std::free(memory);
  return context_status();
}

int cuMemsetD8Async(void* memory, unsigned char byte, std::size_t size, void* /*stream*/) {
  std::memset(memory, byte, size);
  return context_status();
}

int cuMemcpyHtoDAsync_v2(void* to, const void* from, std::size_t size, void* /*stream*/) {
  return copy(to, from, size);
}

/// It tells of failures, which the CPU would otherwise mend unseen.
int cuMemcpyDtoHAsync_v2(void* to, const double* from, std::size_t size, void* /*stream*/) {
  const auto is_nan = [](double number) { return std::isnan(number); };
  if (std::any_of(from, from + size / sizeof *from, is_nan))
    std::fputs("simulated card gave NaN\n", stderr);
  return copy(to, from, size);
}

int cuLaunchKernel(const Kernel* kernel, unsigned blocks, unsigned rows, unsigned /*layers*/,
                   unsigned block_size, unsigned /*height*/, unsigned /*depth*/,
                   unsigned /*shared*/, void* /*stream*/, void** parameters, void** /*extra*/) {
  const auto& arguments = *static_cast<const cuda::Arguments*>(parameters[0]);
  if (kernel->name == "sum_segments" && setting("SIMULATED_FAULT", 0) != 0) {
    for (std::size_t node = 0; node < arguments.tasks->batch.count; ++node)
      arguments.tasks->sums[node] *= 1.01;
  }
  for (unsigned row = 0; row < rows; ++row) {
    for (unsigned thread = 0; thread < blocks * block_size; ++thread) {
      kernel->place_thread(thread / block_size, row, thread % block_size);
      kernel->run(arguments);
    }
  }
  return context_status();
}
}
