// From the public arguments to the driver's.
#pragma once

#include "driver/commands.hpp"
#include "parallel/process.hpp"
#include "pendula/pendula.hpp"

namespace pendula::api {

/// One task's numbers, and the largest error in an angle that was estimated for them.
using Part = std::pair<std::vector<double>, double>;

struct Call {
  Call(const Study& given, const Settings& settings);

  /// Passes a warning on to Settings::notify.
  void warn(const problem::Warning& warning) const;

  /// Runs the tasks on the call's threads, and joins their numbers. Warns if they are inexact.
  std::vector<double> join(const tasks::Stage<Part>& stage) const;

  study::Flags flags;
  study::Study study;
  driver::Request request;
};

/// Runs `action`, in which a request to stop must not end the caller's process.
template <class Action>
auto stoppable(const Action& action) {
  try {
    return action();
  } catch (const parallel::Exit& exit) {
    throw Stopped(exit.message);
  }
}

}  // namespace pendula::api
