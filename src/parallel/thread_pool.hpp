// The threads of one rank, with the tasks that wait for them and the results that they leave.
#pragma once

#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <exception>
#include <functional>
#include <map>
#include <mutex>
#include <thread>
#include <vector>

#include "tasks/stage.hpp"

namespace pendula::parallel {

using Work = std::function<tasks::Payload(std::size_t task)>;

struct Result {
  std::size_t task = 0;
  double seconds = 0;  ///< on its thread's CPU clock
  tasks::Payload payload;

  void serialize(auto& archive) { archive(task, seconds, payload); }
};

/// The threads are OpenMP's, and sleep between tasks. The caller's thread is not among them: it
/// stays free to pass results on, however long a task takes. Any thread may call any function.
class ThreadPool {
 public:
  /// Each thread calls `on_start` before its first task.
  explicit ThreadPool(
      int threads, const std::function<void()>& on_start = [] {});

  int threads() const { return threads_; }

  /// What the tasks offered from now on do. It must outlive them.
  void begin(const Work& work);

  /// Queues the tasks from `first` to before `last`. The lowest task in the queue runs first.
  void offer(std::size_t first, std::size_t last);
  std::size_t queued() const;

  /// Takes up to `most` tasks off the queue, to be run elsewhere, and puts back what came of them.
  std::vector<std::size_t> take(std::size_t most);
  void deliver(Result result);
  void fail(const std::exception_ptr& error);

  /// True while so many results wait that no task is begun: this is what bounds the memory.
  bool is_full() const;

  /// The results so far, after waiting up to `timeout` for one. Rethrows what a task threw.
  std::vector<Result> take_results(std::chrono::steady_clock::duration timeout);

  /// Empties the queue.
  void withdraw();

  /// Empties the queue, and returns the results so far even if a task has failed.
  std::vector<Result> cancel();

  /// True once no task runs, false if one still does after `timeout`.
  bool wait_until_idle(std::chrono::steady_clock::duration timeout);

 private:
  void serve(const std::stop_token& stop);
  std::size_t pop();
  std::vector<Result> hand_over();

  int threads_;
  mutable std::mutex mutex_;
  std::condition_variable_any work_to_do_;
  std::condition_variable work_done_;
  const Work* work_ = nullptr;
  std::map<std::size_t, std::size_t> queue_;  ///< ranges, as first and last
  std::size_t queued_ = 0;
  int running_ = 0;
  std::vector<Result> results_;
  std::size_t result_bytes_ = 0;
  std::exception_ptr error_;
  std::jthread master_;  ///< last, so that the threads end while the other members still exist
};

}  // namespace pendula::parallel
