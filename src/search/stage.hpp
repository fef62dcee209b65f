// How searches describe their work, without running a thread or a rank themselves.
//
// Every rank runs the same code and meets the same stages in the same order. So whatever is costly
// belongs in a task, and whatever lies between stages must be deterministic.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

namespace pendula::search {

/// A task's result.
using Payload = std::vector<double>;

struct Stage {
  std::string name;  ///< shown with the progress; it may recur within a job
  std::size_t tasks = 0;
  /// Depends on the task's number alone, is called from several threads at once, and starts no
  /// stage.
  std::function<Payload(std::size_t)> run;
  bool wide = false;  ///< a job array splits the first wide stage
  double growth = 1;  ///< bytes that a stream's sink writes for each byte of the payloads
};

class Runner {
 public:
  using Sink = std::function<void(std::size_t task, const Payload& payload)>;

  virtual ~Runner() = default;

  /// Every task's result, in task order, on every rank.
  virtual std::vector<Payload> gather(const Stage& stage) = 0;

  /// For results larger than memory: hands them to `sink` in task order, on the first rank alone.
  virtual void stream(const Stage& stage, const Sink& sink) = 0;
};

/// Runs the tasks one after another, on the calling thread.
class SerialRunner final : public Runner {
 public:
  std::vector<Payload> gather(const Stage& stage) override {
    std::vector<Payload> results;
    stream(stage, [&](std::size_t, const Payload& payload) { results.push_back(payload); });
    return results;
  }

  void stream(const Stage& stage, const Sink& sink) override {
    for (std::size_t task = 0; task < stage.tasks; ++task) sink(task, stage.run(task));
  }
};

/// Passes stages on as not wide, for work that only prepares a job's main stage.
class NarrowRunner final : public Runner {
 public:
  explicit NarrowRunner(Runner& runner) : runner_(runner) {}

  std::vector<Payload> gather(const Stage& stage) override {
    return runner_.gather({stage.name, stage.tasks, stage.run});
  }

  void stream(const Stage& stage, const Sink& sink) override {
    runner_.stream({stage.name, stage.tasks, stage.run, false, stage.growth}, sink);
  }

 private:
  Runner& runner_;
};

}  // namespace pendula::search
