#include "parallel/dispatch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <map>
#include <utility>

#include "parallel/mail.hpp"
#include "search/payload.hpp"

namespace pendula::parallel {
namespace {

/// Counts the stages that this rank has begun, so that a late letter is known as such.
std::size_t stage_number = 0;

/// What rank 0 knows of another rank within a stage.
struct Follower {
  std::size_t threads = 0;
  std::size_t held = 0;  ///< tasks dealt and not yet returned
  bool hungry = false;
};

class Deal {
 public:
  Deal(Team& team, std::uint64_t stage) : team_(team), stage_(stage), threads_(team.threads()) {}

  /// Reads a letter and deals what tasks it can. False if no letter had come.
  bool step() {
    const std::optional<Letter> letter = team_.is_full() ? std::nullopt : receive();
    if (letter && letter->tag == Tag::ready) greet(*letter);
    if (letter && letter->tag == Tag::results) accept(*letter);
    while (!hungry_.empty() && feed(hungry_.front())) hungry_.pop_front();
    return letter.has_value();
  }

  /// True while every rank has tasks in reserve.
  bool is_ahead() const {
    return ahead_ && followers_.size() + 1 == static_cast<std::size_t>(ranks());
  }

 private:
  void greet(const Letter& letter) {
    std::size_t number = 0;
    std::uint64_t stage = 0;
    std::size_t threads = 0;
    search::Unpacker(letter.body)(number, stage, threads);
    if (number != stage_number) return;
    if (stage != stage_) {
      throw std::runtime_error(fmt::format(
          "rank {} has other work than rank 0: do all nodes run the same build?", letter.from));
    }
    followers_[letter.from].threads = threads;
    threads_ += threads;
    enlist(letter.from);
  }

  /// Reads what return_results() wrote.
  void accept(const Letter& letter) {
    for (auto at = letter.body.begin(); at != letter.body.end();) {
      const auto end = at + 3 + static_cast<std::ptrdiff_t>(at[2]);
      Result result{static_cast<std::size_t>(at[0]), at[1], {at + 3, end}};
      at = end;
      results_ += 1;
      seconds_ += result.seconds;
      bytes_ += static_cast<double>(result.payload.size() * sizeof(double));
      --followers_[letter.from].held;
      team_.deliver(std::move(result));
    }
    enlist(letter.from);
  }

  void enlist(int rank) {
    if (!std::exchange(followers_[rank].hungry, true)) hungry_.push_back(rank);
  }

  /// Tasks for a rank to hold in reserve, so that its threads never wait for the mail. Long tasks
  /// and the last ones get no reserve: there it would leave one rank working while others idle.
  std::size_t reserve(std::size_t threads) const {
    constexpr double cover_seconds = 0.03;
    constexpr double long_task_seconds = 1;
    constexpr double most_bytes = 16e6;
    if (results_ == 0 || seconds_ > long_task_seconds * results_) return 0;
    const double each = static_cast<double>(threads);
    const double to_cover = std::ceil(each * cover_seconds * results_ / (seconds_ + 1e-9));
    const double fair = each * static_cast<double>(team_.queued()) / (2.0 * threads_);
    return static_cast<std::size_t>(
        std::min({to_cover, fair, most_bytes * results_ / (bytes_ + 1)}));
  }

  /// False if the queue ran out first.
  bool feed(int rank) {
    Follower& follower = followers_[rank];
    const std::size_t wanted = follower.threads + reserve(follower.threads);
    ahead_ = wanted >= 2 * follower.threads;
    if (follower.held < wanted) {
      const std::vector<std::size_t> tasks = team_.take(wanted - follower.held);
      if (!tasks.empty()) send(rank, Tag::tasks, search::Payload(tasks.begin(), tasks.end()));
      follower.held += tasks.size();
    }
    follower.hungry = follower.held < wanted;
    return !follower.hungry;
  }

  Team& team_;
  std::uint64_t stage_;
  std::size_t threads_;  ///< of all ranks that have reached the stage
  std::map<int, Follower> followers_;
  std::deque<int> hungry_;
  bool ahead_ = false;
  double results_ = 0, seconds_ = 0, bytes_ = 0;  ///< sums over what has been returned
};

void deal_until_stopped(const std::stop_token& stop, Team& team, std::uint64_t stage) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any alarm;
  try {
    Deal deal(team, stage);
    for (Backoff backoff; !stop.stop_requested();) {
      if (deal.step()) {
        backoff.reset();
      } else {
        alarm.wait_for(lock, stop, backoff.pause(deal.is_ahead()), [] { return false; });
      }
    }
  } catch (...) {
    team.fail(std::current_exception());
  }
}

void return_results(const std::vector<Result>& results) {
  search::Payload body;
  body.reserve(results.size() * (3 + results.front().payload.size()));
  for (const Result& result : results) {
    body.insert(body.end(), {static_cast<double>(result.task), result.seconds,
                             static_cast<double>(result.payload.size())});
    body.insert(body.end(), result.payload.begin(), result.payload.end());
  }
  send(0, Tag::results, std::move(body));
}

search::Payload run_what_is_dealt(Team& team) {
  for (Backoff backoff;;) {
    check_signals();
    while (std::optional<Letter> letter = receive()) {
      if (letter->tag == Tag::news) return std::move(letter->body);
      for (const double task : letter->body) {
        team.offer(static_cast<std::size_t>(task), static_cast<std::size_t>(task) + 1);
      }
    }
    const std::vector<Result> results = team.harvest(backoff.pause(team.queued() > 0));
    if (results.empty()) continue;
    return_results(results);
    backoff.reset();
  }
}

}  // namespace

Dealer::Dealer(Team& team, std::uint64_t stage) {
  if (ranks() == 1) return;
  ++stage_number;
  thread_ = std::jthread(deal_until_stopped, std::ref(team), stage);
}

search::Payload follow(Team& team, std::uint64_t stage, const Work& work) {
  team.begin(work);
  send(0, Tag::ready, search::pack(++stage_number, stage, team.threads()));
  try {
    return run_what_is_dealt(team);
  } catch (...) {
    abandon(team, std::current_exception());
  }
}

void announce(search::Payload news) { send_to_all(Tag::news, std::move(news)); }

search::Payload agree(
    search::Payload view,
    const std::function<search::Payload(const std::vector<search::Payload>&)>& decide) {
  if (!is_root()) {
    send(0, Tag::report, std::move(view));
    return await(Tag::news).body;
  }
  std::vector<search::Payload> views(ranks());
  views.front() = std::move(view);
  for (int others = ranks() - 1; others > 0; --others) {
    Letter letter = await(Tag::report);
    views[letter.from] = std::move(letter.body);
  }
  search::Payload decision = decide(views);
  announce(decision);
  return decision;
}

void abandon(Team& team, const std::exception_ptr& error) {
  team.cancel();
  // A task cannot be interrupted, and one on CVODE may take a minute.
  while (!team.settle(std::chrono::milliseconds(500))) exit_now(exit_for(error));
  if (ranks() > 1) throw exit_for(error);
  std::rethrow_exception(error);
}

}  // namespace pendula::parallel
