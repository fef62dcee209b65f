#include "integrate/cuda/card.hpp"

#include <fmt/format.h>

#include <cstdint>
#include <cstdlib>

#include "support/refusal.hpp"

namespace pendula::integrate::cuda {
namespace {

// The constants of the driver's interface, from cuda.h.
constexpr int error_out_of_memory = 2;
constexpr int attribute_capability_major = 75, attribute_capability_minor = 76;
constexpr unsigned context_sleeps_while_waiting = 4;
constexpr unsigned stream_is_independent = 1;
constexpr int pool_release_threshold = 4;

/// One computes, one fills the multiprocessors that it leaves as it ends, and two copy.
constexpr std::size_t stream_count = 4;

/// Among the ranks of this node. mpirun's variables come first: inside a job, all of its ranks
/// inherit the same SLURM_LOCALID.
unsigned long local_rank() {
  for (const char* name : {"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID", "SLURM_LOCALID"}) {
    if (const char* value = std::getenv(name)) return std::strtoul(value, nullptr, 10);
  }
  return 0;
}

std::string describe_status(const Library& driver, int status) {
  const char* text = nullptr;
  driver.call("cuGetErrorString", status, &text);
  return text != nullptr ? text : fmt::format("error {}", status);
}

InputError no_card(std::string_view reason) {
  return InputError(fmt::format(
      "--device gpu: this machine has no GPU that can be used ({}). Run where there is one, or use "
      "--device cpu",
      reason));
}

}  // namespace

Card& Card::of_this_process() {
  static Card card;
  return card;
}

Card::Card() : idle_(stream_count) {
  if (!driver_.is_loaded()) throw no_card("NVIDIA's driver, libcuda.so.1, was not found");
  if (const int status = driver_.call("cuInit", 0U))
    throw no_card(describe_status(driver_, status));
  int count = 0, device = 0, major = 0, minor = 0, driver_version = 0;
  call("cuDeviceGetCount", &count);
  if (count == 0) throw no_card("the driver lists none");
  call("cuDeviceGet", &device, static_cast<int>(local_rank() % count));
  call("cuDeviceGetAttribute", &major, attribute_capability_major, device);
  call("cuDeviceGetAttribute", &minor, attribute_capability_minor, device);
  call("cuDriverGetVersion", &driver_version);
  compiler_.emplace(10 * major + minor, driver_version / 1000);

  // The context is slow to make, and meanwhile the CPU can fit what is held and run CVODE's check.
  context_ = std::async(std::launch::async, [this, device] {
    void* context = nullptr;
    call("cuDevicePrimaryCtxSetFlags_v2", device, context_sleeps_while_waiting);
    call("cuDevicePrimaryCtxRetain", &context, device);
    // Memory that a stream frees stays in the pool, for the next to take at once.
    void* pool = nullptr;
    std::uint64_t kept = UINT64_MAX;
    call("cuDeviceGetDefaultMemPool", &pool, device);
    call("cuMemPoolSetAttribute", pool, pool_release_threshold, &kept);
    return context;
  });
}

void Card::check(const char* name, int status) const {
  if (status == 0) return;
  if (status == error_out_of_memory) {
    refuse(
        "--device gpu: the GPU has too little free memory. See with nvidia-smi what else uses it, "
        "or use --device cpu");
  }
  throw std::runtime_error(
      fmt::format("--device gpu: {} failed ({}). Try another card, or use --device cpu", name,
                  describe_status(driver_, status)));
}

Stream::Stream(const std::string& source) {
  use(source);
  std::unique_lock lock(card_.mutex_);
  card_.returned_.wait(lock, [&] { return !card_.idle_.empty(); });
  stream_ = card_.idle_.back();
  if (stream_ == nullptr) card_.call("cuStreamCreate", &stream_, stream_is_independent);
  card_.idle_.pop_back();
}

void Stream::use(const std::string& source) {
  const std::lock_guard lock(card_.mutex_);
  void*& module = card_.modules_[source];
  const std::string cubin = module == nullptr ? card_.compiler_->cubin(source) : "";
  card_.enter();
  if (module == nullptr) card_.call("cuModuleLoadData", &module, cubin.data());
  module_ = module;
}

Stream::~Stream() {
  for (void* const memory : memory_) card_.driver_.call("cuMemFreeAsync", memory, stream_);
  const std::lock_guard lock(card_.mutex_);
  card_.idle_.push_back(stream_);
  card_.returned_.notify_one();
}

void* Stream::allocate_bytes(std::size_t size) {
  void* memory = nullptr;
  card_.call("cuMemAllocAsync", &memory, size, stream_);
  return memory_.emplace_back(memory);
}

double* Stream::allocate(std::size_t count) {
  constexpr unsigned char all_bits = 0xff;
  void* const memory = allocate_bytes(count * sizeof(double));
  card_.call("cuMemsetD8Async", memory, all_bits, count * sizeof(double), stream_);
  return static_cast<double*>(memory);
}

const void* Stream::upload(std::span<const std::byte> bytes) {
  if (bytes.empty()) return nullptr;
  void* const memory = allocate_bytes(bytes.size());
  // The driver has read pageable memory by the time that this returns.
  card_.call("cuMemcpyHtoDAsync_v2", memory, bytes.data(), bytes.size(), stream_);
  return memory;
}

void Stream::launch(const char* kernel, std::size_t threads, std::size_t rows,
                    Arguments arguments) const {
  const auto blocks = static_cast<unsigned>((threads + block_size - 1) / block_size);
  constexpr unsigned shared_bytes = 0;
  void* function = nullptr;
  void* parameters = &arguments;
  card_.call("cuModuleGetFunction", &function, module_, kernel);
  card_.call("cuLaunchKernel", function, blocks, static_cast<unsigned>(rows), 1U, block_size, 1U,
             1U, shared_bytes, stream_, &parameters, static_cast<void**>(nullptr));
}

void Stream::download(const double* from, std::span<double> to) const {
  // A copy that waited for the kernels itself would keep the other streams' copies waiting too.
  card_.call("cuStreamSynchronize", stream_);
  card_.call("cuMemcpyDtoHAsync_v2", to.data(), from, to.size_bytes(), stream_);
  card_.call("cuStreamSynchronize", stream_);
}

}  // namespace pendula::integrate::cuda
