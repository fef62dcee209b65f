#include "parallel/thread_pool.hpp"

#include <omp.h>

#include <utility>

#include "parallel/launcher.hpp"

namespace pendula::parallel {
namespace {

constexpr std::size_t most_result_bytes = std::size_t{16} << 20;

}  // namespace

// One parallel region lasts as long as the pool, so that a stage costs a wake-up and no barrier.
ThreadPool::ThreadPool(int threads, const std::function<void()>& on_start) : threads_(threads) {
  master_ = std::jthread([this, on_start](const std::stop_token& stop) {
    omp_set_dynamic(0);
#pragma omp parallel num_threads(threads_)
    {
      unbind_from_shared_core();
      on_start();
      serve(stop);
    }
  });
}

void ThreadPool::begin(const Work& work) {
  const std::lock_guard lock(mutex_);
  work_ = &work;
  error_ = nullptr;
  hand_over();
}

void ThreadPool::offer(std::size_t first, std::size_t last) {
  if (first == last) return;
  {
    const std::lock_guard lock(mutex_);
    queue_.emplace(first, last);
    queued_ += last - first;
  }
  work_to_do_.notify_one();
}

std::size_t ThreadPool::queued() const {
  const std::lock_guard lock(mutex_);
  return queued_;
}

std::vector<std::size_t> ThreadPool::take(std::size_t most) {
  const std::lock_guard lock(mutex_);
  std::vector<std::size_t> tasks;
  while (queued_ > 0 && tasks.size() < most) tasks.push_back(pop());
  return tasks;
}

void ThreadPool::deliver(Result result) {
  const std::lock_guard lock(mutex_);
  result_bytes_ += sizeof(Result) + result.payload.size() * sizeof(double);
  results_.push_back(std::move(result));
  work_done_.notify_all();
}

void ThreadPool::fail(const std::exception_ptr& error) {
  const std::lock_guard lock(mutex_);
  if (!error_) error_ = error;
  work_done_.notify_all();
}

bool ThreadPool::is_full() const {
  const std::lock_guard lock(mutex_);
  return result_bytes_ >= most_result_bytes;
}

std::vector<Result> ThreadPool::take_results(std::chrono::steady_clock::duration timeout) {
  std::unique_lock lock(mutex_);
  work_done_.wait_for(lock, timeout, [&] { return error_ || !results_.empty(); });
  if (error_) std::rethrow_exception(error_);
  return hand_over();
}

void ThreadPool::withdraw() {
  const std::lock_guard lock(mutex_);
  queue_.clear();
  queued_ = 0;
}

std::vector<Result> ThreadPool::cancel() {
  withdraw();
  const std::lock_guard lock(mutex_);
  return hand_over();
}

bool ThreadPool::wait_until_idle(std::chrono::steady_clock::duration timeout) {
  std::unique_lock lock(mutex_);
  return work_done_.wait_for(lock, timeout, [&] { return running_ == 0; });
}

void ThreadPool::serve(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  const auto can_begin = [&] {
    return queued_ > 0 && !error_ && result_bytes_ < most_result_bytes;
  };
  while (work_to_do_.wait(lock, stop, can_begin) && !stop.stop_requested()) {
    Result result{pop()};
    const Work& work = *work_;
    ++running_;
    // Each thread wakes the next, so that a stage of three tasks wakes three threads.
    if (queued_ > 0) work_to_do_.notify_one();
    lock.unlock();
    try {
      const double start = tasks::thread_seconds();
      result.payload = work(result.task);
      result.seconds = tasks::thread_seconds() - start;
      deliver(std::move(result));
    } catch (...) {
      fail(std::current_exception());
    }
    lock.lock();
    if (--running_ == 0) work_done_.notify_all();
  }
}

std::size_t ThreadPool::pop() {
  auto range = queue_.extract(queue_.begin());
  const std::size_t task = range.key()++;
  if (range.key() < range.mapped()) queue_.insert(std::move(range));
  --queued_;
  return task;
}

std::vector<Result> ThreadPool::hand_over() {
  if (std::exchange(result_bytes_, 0) >= most_result_bytes) work_to_do_.notify_one();
  return std::exchange(results_, {});
}

}  // namespace pendula::parallel
