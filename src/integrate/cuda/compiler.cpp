#include "integrate/cuda/compiler.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <random>
#include <sstream>
#include <vector>

#include "pendula/version.hpp"
#include "support/refusal.hpp"

namespace pendula::integrate::cuda {
namespace {

namespace fs = std::filesystem;

struct Header {
  const char* name;
  const char* text;
};

/// kernel.hpp and all that it includes: see embed.cmake.
constexpr Header kernel_headers[] = {
#include "kernel_headers.inc"
};

/// The newest NVRTC whose code the driver runs.
Library find_nvrtc(int architecture, int driver_version) {
  constexpr int oldest_version = 12;     // the first with C++20
  constexpr int oldest_card_of_13 = 75;  // CUDA 13 dropped the V100
  if (driver_version < oldest_version) {
    refuse(
        "--device gpu needs a driver for CUDA {} or later, and this one is for {}. Update it, or "
        "use --device cpu",
        oldest_version, driver_version);
  }
  const int newest = architecture < oldest_card_of_13 ? oldest_version : driver_version;
  for (int major = newest; major >= oldest_version; --major) {
    const Library library(fmt::format("libnvrtc.so.{}", major));
    if (library.is_loaded()) return library;
  }
  refuse(
      "--device gpu needs CUDA's run-time compiler, and libnvrtc.so.{} was not found. Load the "
      "CUDA module or add its folder to LD_LIBRARY_PATH, or use --device cpu",
      newest);
}

std::string hash_of(std::string_view text) {
  return fmt::format("{:016x}", std::hash<std::string_view>()(text));
}

/// Empty if the user has no place for a cache.
fs::path cache_folder() {
  const char* const cache = std::getenv("XDG_CACHE_HOME");
  if (cache != nullptr && *cache == '/') return fs::path(cache) / "pendula";
  const char* const home = std::getenv("HOME");
  return home != nullptr && *home == '/' ? fs::path(home) / ".cache" / "pendula" : fs::path();
}

/// A file holds the hash of its cubin, and then the cubin: the driver trusts what it is given.
/// Returns nothing if the file is missing or damaged.
std::string read_cached(const fs::path& path) {
  std::ifstream file(path, std::ios::binary);
  std::string hash;
  std::getline(file, hash);
  std::string cubin = (std::ostringstream() << file.rdbuf()).str();
  return hash == hash_of(cubin) ? cubin : "";
}

/// Several ranks may write at once. A failure only costs the next run its time to compile.
void write_cached(const fs::path& path, const std::string& cubin) {
  std::error_code ignored;
  fs::create_directories(path.parent_path(), ignored);
  const fs::path draft = fmt::format("{}.{:08x}", path.native(), std::random_device()());
  std::ofstream(draft, std::ios::binary) << hash_of(cubin) << '\n' << cubin;
  fs::rename(draft, path, ignored);
  fs::remove(draft, ignored);
}

}  // namespace

Compiler::Compiler(int architecture, int driver_version)
    : architecture_(architecture), nvrtc_(find_nvrtc(architecture, driver_version)) {}

std::string Compiler::cubin(const std::string& source) const {
  const fs::path folder = cache_folder();
  if (folder.empty()) return compile(source);

  int major = 0, minor = 0;
  nvrtc_.call("nvrtcVersion", &major, &minor);
  std::string key = fmt::format("{} {}.{} {} {}", version, major, minor, architecture_, source);
  for (const Header& header : kernel_headers) key += header.text;
  const fs::path path = folder / (hash_of(key) + ".kernel");
  std::string code = read_cached(path);
  if (code.empty()) {
    code = compile(source);
    write_cached(path, code);
  }
  return code;
}

std::string Compiler::compile(const std::string& source) const {
  std::vector<const char*> names, texts;
  for (const Header& header : kernel_headers) {
    names.push_back(header.name);
    texts.push_back(header.text);
  }
  const std::string target = fmt::format("-arch=sm_{}", architecture_);
  const std::vector<const char*> options{"-std=c++20", "-default-device", "-w", target.c_str()};

  void* program = nullptr;
  nvrtc_.call("nvrtcCreateProgram", &program, source.c_str(), "pendula.cu",
              static_cast<int>(names.size()), texts.data(), names.data());
  const int status =
      nvrtc_.call("nvrtcCompileProgram", program, static_cast<int>(options.size()), options.data());
  std::size_t size = 0;
  nvrtc_.call(status == 0 ? "nvrtcGetCUBINSize" : "nvrtcGetProgramLogSize", program, &size);
  std::string output(size, '\0');
  nvrtc_.call(status == 0 ? "nvrtcGetCUBIN" : "nvrtcGetProgramLog", program, output.data());
  nvrtc_.call("nvrtcDestroyProgram", &program);
  if (status == 0) return output;
  throw std::runtime_error(
      fmt::format("NVRTC cannot compile the kernel for this GPU (sm_{}). Use a newer CUDA, or "
                  "--device cpu. It says: {}",
                  architecture_, output.c_str()));
}

}  // namespace pendula::integrate::cuda
