// This process's GPU, through CUDA's driver.
#pragma once

#include <condition_variable>
#include <cstddef>
#include <future>
#include <map>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "integrate/cuda/arguments.hpp"
#include "integrate/cuda/compiler.hpp"

namespace pendula::integrate::cuda {

/// Safe to share between threads.
class Card {
 public:
  /// The ranks of a node take its cards in turn. Throws InputError if there is none that can be
  /// used.
  static Card& of_this_process();

 private:
  friend class Stream;

  Card();

  template <class... Argument>
  void call(const char* name, Argument... arguments) const {
    check(name, driver_.call(name, arguments...));
  }
  void check(const char* name, int status) const;

  /// Waits for the context, and makes it this thread's.
  void enter() const { call("cuCtxSetCurrent", context_.get()); }

  Library driver_{"libcuda.so.1"};
  std::optional<Compiler> compiler_;
  std::shared_future<void*> context_;
  std::mutex mutex_;
  std::map<std::string, void*> modules_;  ///< by their source
  std::vector<void*> idle_;               ///< streams; null until first used
  std::condition_variable returned_;
};

/// A queue of work with memory of its own, which one thread holds for a while. The card overlaps
/// one stream's copies with another's kernels.
class Stream {
 public:
  /// Uses this source, and waits until a stream is idle.
  explicit Stream(const std::string& source);
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  ~Stream();

  /// Later launches take their kernels from this source, which is compiled when first asked for.
  void use(const std::string& source);

  /// Numbers that are NaN until they are written.
  double* allocate(std::size_t count);

  template <class T>
  const T* upload(const std::vector<T>& values) {
    return static_cast<const T*>(upload(std::as_bytes(std::span(values))));
  }
  const void* upload(std::span<const std::byte> bytes);

  /// Runs so many threads, `rows` times over.
  void launch(const char* kernel, std::size_t threads, std::size_t rows, Arguments arguments) const;

  /// Waits for all that went before, and for the copy.
  void download(const double* from, std::span<double> to) const;

 private:
  void* allocate_bytes(std::size_t size);

  Card& card_ = Card::of_this_process();
  void* module_ = nullptr;
  void* stream_ = nullptr;
  std::vector<void*> memory_;
};

}  // namespace pendula::integrate::cuda
