#include "parallel/dispatch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <map>
#include <utility>

#include "parallel/messages.hpp"

namespace pendula::parallel {
namespace {

/// Counts the stages that this rank has begun, so that a late message is known as such.
std::size_t stage_number = 0;

/// What rank 0 knows of another rank within a stage.
struct Follower {
  std::size_t threads = 0;
  std::size_t held = 0;  ///< tasks assigned and not yet returned
  bool waiting = false;
};

class Assignment {
 public:
  Assignment(ThreadPool& pool, std::uint64_t stage)
      : pool_(pool), stage_(stage), threads_(pool.threads()) {}

  /// Reads a message and assigns what tasks it can. False if no message had come.
  bool step() {
    const std::optional<Message> message = pool_.is_full() ? std::nullopt : receive();
    if (message && message->tag == Tag::ready) add_follower(*message);
    if (message && message->tag == Tag::results) accept(*message);
    while (!waiting_.empty() && assign(waiting_.front())) waiting_.pop_front();
    return message.has_value();
  }

  /// True while every rank has tasks in reserve.
  bool is_ahead() const {
    return ahead_ && followers_.size() + 1 == static_cast<std::size_t>(ranks());
  }

 private:
  void add_follower(const Message& message) {
    std::size_t number = 0;
    std::uint64_t stage = 0;
    std::size_t threads = 0;
    tasks::Unpacker(message.body)(number, stage, threads);
    if (number != stage_number) return;
    if (stage != stage_) {
      throw std::runtime_error(fmt::format(
          "rank {} has other work than rank 0: do all nodes run the same build?", message.from));
    }
    followers_[message.from].threads = threads;
    threads_ += threads;
    mark_waiting(message.from);
  }

  void accept(const Message& message) {
    for (Result& result : tasks::unpack<std::vector<Result>>(message.body)) {
      results_ += 1;
      seconds_ += result.seconds;
      bytes_ += static_cast<double>(result.payload.size() * sizeof(double));
      --followers_[message.from].held;
      pool_.deliver(std::move(result));
    }
    mark_waiting(message.from);
  }

  void mark_waiting(int rank) {
    if (!std::exchange(followers_[rank].waiting, true)) waiting_.push_back(rank);
  }

  /// Tasks for a rank to hold in reserve, so that its threads never wait for a message. Long tasks
  /// and the last ones get no reserve: there it would leave one rank working while others idle.
  std::size_t reserve(std::size_t threads) const {
    constexpr double cover_seconds = 0.03;
    constexpr double long_task_seconds = 1;
    constexpr double most_bytes = 16e6;
    if (results_ == 0 || seconds_ > long_task_seconds * results_) return 0;
    const double each = static_cast<double>(threads);
    const double to_cover = std::ceil(each * cover_seconds * results_ / (seconds_ + 1e-9));
    const double fair = each * static_cast<double>(pool_.queued()) / (2.0 * threads_);
    return static_cast<std::size_t>(
        std::min({to_cover, fair, most_bytes * results_ / (bytes_ + 1)}));
  }

  /// False if the queue ran out first.
  bool assign(int rank) {
    Follower& follower = followers_[rank];
    const std::size_t wanted = follower.threads + reserve(follower.threads);
    ahead_ = wanted >= 2 * follower.threads;
    if (follower.held < wanted) {
      const std::vector<std::size_t> tasks = pool_.take(wanted - follower.held);
      if (!tasks.empty()) send(rank, Tag::tasks, tasks::pack(tasks));
      follower.held += tasks.size();
    }
    follower.waiting = follower.held < wanted;
    return !follower.waiting;
  }

  ThreadPool& pool_;
  std::uint64_t stage_;
  std::size_t threads_;  ///< of all ranks that have reached the stage
  std::map<int, Follower> followers_;
  std::deque<int> waiting_;
  bool ahead_ = false;
  double results_ = 0, seconds_ = 0, bytes_ = 0;  ///< sums over what has been returned
};

void assign_until_stopped(const std::stop_token& stop, ThreadPool& pool, std::uint64_t stage) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any alarm;
  try {
    Assignment assignment(pool, stage);
    for (Backoff backoff; !stop.stop_requested();) {
      if (assignment.step()) {
        backoff.reset();
      } else {
        alarm.wait_for(lock, stop, backoff.pause(assignment.is_ahead()), [] { return false; });
      }
    }
  } catch (...) {
    pool.fail(std::current_exception());
  }
}

tasks::Payload run_assigned_tasks(ThreadPool& pool) {
  for (Backoff backoff;;) {
    check_signals();
    while (std::optional<Message> message = receive()) {
      if (message->tag == Tag::broadcast) return std::move(message->body);
      for (const std::size_t task : tasks::unpack<std::vector<std::size_t>>(message->body)) {
        pool.offer(task, task + 1);
      }
    }
    const std::vector<Result> results = pool.take_results(backoff.pause(pool.queued() > 0));
    if (results.empty()) continue;
    send(0, Tag::results, tasks::pack(results));
    backoff.reset();
  }
}

}  // namespace

std::jthread start_scheduler(ThreadPool& pool, std::uint64_t stage) {
  if (ranks() == 1) return {};
  ++stage_number;
  return std::jthread(assign_until_stopped, std::ref(pool), stage);
}

tasks::Payload follow(ThreadPool& pool, std::uint64_t stage, const Work& work) {
  pool.begin(work);
  send(0, Tag::ready, tasks::pack(++stage_number, stage, pool.threads()));
  try {
    return run_assigned_tasks(pool);
  } catch (...) {
    abandon(pool, std::current_exception());
  }
}

void broadcast(tasks::Payload body) { send_to_peers(Tag::broadcast, std::move(body)); }

tasks::Payload agree_on_payload(
    tasks::Payload view,
    const std::function<tasks::Payload(const std::vector<tasks::Payload>&)>& decide) {
  if (!is_root()) {
    send(0, Tag::report, std::move(view));
    return await(Tag::broadcast).body;
  }
  std::vector<tasks::Payload> views(ranks());
  views.front() = std::move(view);
  for (int others = ranks() - 1; others > 0; --others) {
    Message message = await(Tag::report);
    views[message.from] = std::move(message.body);
  }
  tasks::Payload decision = decide(views);
  broadcast(decision);
  return decision;
}

void abandon(ThreadPool& pool, const std::exception_ptr& error) {
  pool.cancel();
  // A task cannot be interrupted, and one on CVODE may take a minute.
  while (!pool.wait_until_idle(std::chrono::milliseconds(500))) exit_now(exit_for(error));
  if (ranks() > 1) throw exit_for(error);
  std::rethrow_exception(error);
}

}  // namespace pendula::parallel
