// Letters between rank 0 and the other ranks: the module's private access to MPI.
//
// No call here blocks inside MPI, whose waits spin and cannot be interrupted. One thread at a time
// may use them.
#pragma once

#include <chrono>
#include <optional>

#include "parallel/process.hpp"
#include "search/stage.hpp"

namespace pendula::parallel {

using Clock = std::chrono::steady_clock;

enum class Tag {
  report,   ///< to rank 0: a part of collect()
  news,     ///< from rank 0: a broadcast, which also ends a stage
  ready,    ///< to rank 0: the sender has reached a stage
  tasks,    ///< from rank 0: tasks to run
  results,  ///< to rank 0
  farewell  ///< either way: the last letter, with an exit status
};

struct Letter {
  int from = 0;
  Tag tag = Tag::news;
  search::Payload body;
};

/// Starts MPI, if a launcher started this process.
void open_mail();

/// Exchanges farewells and ends MPI. Returns the job's end: rank 0's, or another rank's failure.
Exit close_mail(const Exit& own, const std::function<void(const Exit&)>& tell);

void send(int to, Tag tag, search::Payload body);
void send_to_all(Tag tag, search::Payload body);

/// The next letter, if one has come. Throws Exit once another rank has ended the job.
std::optional<Letter> receive();

/// Sleeps until a letter with this tag comes, and drops any before it. Throws as receive() and
/// check_signals() do.
Letter await(Tag tag);

/// How long to sleep between looks for mail: little after a letter, and more as the silence lasts.
class Backoff {
 public:
  void reset() { since_ = Clock::now(); }

  /// `patient`: no thread would idle for a letter that is read a few milliseconds late.
  Clock::duration pause(bool patient = false) const;

 private:
  Clock::time_point since_ = Clock::now();
};

}  // namespace pendula::parallel
