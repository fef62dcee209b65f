#include "analysis/timing.hpp"

#include <ctime>

namespace pendula::analysis {
namespace {

double thread_seconds() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return static_cast<double>(now.tv_sec) + 1e-9 * static_cast<double>(now.tv_nsec);
}

search::Stage with_time_appended(search::Stage stage) {
  stage.run = [run = stage.run](std::size_t task) {
    const double start = thread_seconds();
    search::Payload payload = run(task);
    payload.push_back(thread_seconds() - start);
    return payload;
  };
  return stage;
}

}  // namespace

TimedRunner::TimedRunner(search::Runner& inner) : inner_(inner), resumed_(thread_seconds()) {}

std::vector<search::Payload> TimedRunner::gather(const search::Stage& stage) {
  seconds_ = seconds();
  std::vector<search::Payload> payloads = inner_.gather(with_time_appended(stage));
  for (search::Payload& payload : payloads) {
    seconds_ += payload.back();
    payload.pop_back();
  }
  resumed_ = thread_seconds();
  return payloads;
}

void TimedRunner::stream(const search::Stage& stage, const Sink& sink) {
  seconds_ = seconds();
  inner_.stream(with_time_appended(stage), [&](std::size_t task, search::Payload payload) {
    seconds_ += payload.back();
    payload.pop_back();
    sink(task, payload);
  });
  resumed_ = thread_seconds();
}

double TimedRunner::seconds() const { return seconds_ + thread_seconds() - resumed_; }

}  // namespace pendula::analysis
