// Messages between rank 0 and the other ranks: the module's private access to MPI.
//
// No call here blocks inside MPI, whose waits spin and cannot be interrupted. One thread at a time
// may use them.
#pragma once

#include <chrono>
#include <optional>

#include "parallel/process.hpp"
#include "tasks/payload.hpp"

namespace pendula::parallel {

using Clock = std::chrono::steady_clock;

enum class Tag {
  report,     ///< to rank 0: a view, for agree_on_payload()
  broadcast,  ///< from rank 0: a broadcast, which also ends a stage
  ready,      ///< to rank 0: the sender has reached a stage
  tasks,      ///< from rank 0: tasks to run
  results,    ///< to rank 0
  shutdown    ///< either way: the last message, with an exit status
};

struct Message {
  int from = 0;
  Tag tag = Tag::broadcast;
  tasks::Payload body;
};

/// Without this, the process is rank 0 of 1.
void start_mpi();

/// Shuts down all ranks and MPI. Returns the job's end: rank 0's, or another rank's failure.
Exit finish_mpi(const Exit& own, const std::function<void(const Exit&)>& tell);

void send(int to, Tag tag, tasks::Payload body);
/// From rank 0 to every other rank, and from any other to rank 0.
void send_to_peers(Tag tag, tasks::Payload body);

/// The next message, if one has come. Throws Exit once another rank has ended the job.
std::optional<Message> receive();

/// Sleeps until a message with this tag comes, and drops any before it. Throws as receive() and
/// check_signals() do.
Message await(Tag tag);

/// How long to sleep between polls: little after a message, and more as the silence lasts.
class Backoff {
 public:
  void reset() { since_ = Clock::now(); }

  /// `patient`: no thread would idle for a message that is read a few milliseconds late.
  Clock::duration pause(bool patient = false) const;

 private:
  Clock::time_point since_ = Clock::now();
};

}  // namespace pendula::parallel
