#pragma once

#include "search/stage.hpp"

namespace pendula::analysis {

/// Passes stages on to another runner, and adds up the CPU time of their tasks wherever they ran.
/// Each task's time travels with its result, so a resumed job still counts it.
class TimedRunner final : public search::Runner {
 public:
  explicit TimedRunner(search::Runner& inner);

  std::vector<search::Payload> gather(const search::Stage& stage) override;
  void stream(const search::Stage& stage, const Sink& sink) override;

  /// The tasks' time, and the calling thread's between the stages.
  double seconds() const;

 private:
  search::Runner& inner_;
  double seconds_ = 0;
  double resumed_;  ///< the calling thread's clock when the last stage ended
};

}  // namespace pendula::analysis
