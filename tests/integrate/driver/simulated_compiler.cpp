// Stands in for libnvrtc.so.13. It has the real NVRTC compile each program, and then compiles the
// same source for the host, as a library for simulated_driver.cpp. REAL_NVRTC names the real one.
#include <dlfcn.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>

namespace {

namespace fs = std::filesystem;

/// What NVRTC declares by itself.
constexpr const char* builtins = R"(
#define __CUDA_ARCH__ 900
#define __global__
#define __constant__ inline constexpr
#define __forceinline__
#define __noinline__ [[gnu::noinline]]
#define __launch_bounds__(...)
extern "C" double sin(double), cos(double), sqrt(double), fabs(double), exp(double), log(double),
    tanh(double), atan(double), atan2(double, double), pow(double, double), nan(const char*);
inline bool isfinite(double x) { return __builtin_isfinite(x); }
inline double __longlong_as_double(long long bits) { return __builtin_bit_cast(double, bits); }
static thread_local struct { unsigned x, y; } blockIdx, threadIdx;
extern "C" void place_thread(unsigned block, unsigned row, unsigned thread) {
  blockIdx = {block, row};
  threadIdx = {thread, 0};
}
)";

template <class... Argument>
int real(const char* name, Argument... arguments) {
  const char* const file = std::getenv("REAL_NVRTC");
  static void* const library = dlopen(file, RTLD_NOW);
  return reinterpret_cast<int (*)(Argument...)>(dlsym(library, name))(arguments...);
}

thread_local std::string library;  // of the last program

}  // namespace

extern "C" {

int nvrtcVersion(int* major, int* minor) { return real(__func__, major, minor); }

int nvrtcCreateProgram(void** program, const char* source, const char* name, int count,
                       const char* const* texts, const char* const* names) {
  std::string folder = fs::temp_directory_path() / "kernelXXXXXX";
  if (mkdtemp(folder.data()) == nullptr) std::abort();
  for (int i = 0; i < count; ++i) {
    fs::create_directories((fs::path(folder) / names[i]).parent_path());
    std::ofstream(fs::path(folder) / names[i]) << texts[i];
  }
  std::ofstream(folder + "/kernel.cpp") << builtins << source;
  const std::string command = "cd '" + folder +
                              "' && '" HOST_COMPILER
                              "' -std=c++20 -O1 -w -shared"
                              " -fPIC -nostdinc -I. kernel.cpp -o kernel.so";
  if (std::system(command.c_str()) != 0) std::abort();
  library = (std::ostringstream() << std::ifstream(folder + "/kernel.so").rdbuf()).str();
  fs::remove_all(folder);
  return real(__func__, program, source, name, count, texts, names);
}

int nvrtcCompileProgram(void* program, int count, const char* const* options) {
  return real(__func__, program, count, options);
}

int nvrtcGetProgramLogSize(void* program, std::size_t* size) {
  return real(__func__, program, size);
}

int nvrtcGetProgramLog(void* program, char* log) { return real(__func__, program, log); }

int nvrtcGetCUBINSize(void* /*program*/, std::size_t* size) {
  *size = library.size();
  return 0;
}

int nvrtcGetCUBIN(void* /*program*/, char* code) {
  library.copy(code, library.size());
  return 0;
}

int nvrtcDestroyProgram(void** program) { return real(__func__, program); }
}
