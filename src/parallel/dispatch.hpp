// One stage of numbered tasks over all ranks. Rank 0 leads it, and receives every result; the other
// ranks follow.
#pragma once

#include <cstdint>
#include <exception>
#include <thread>
#include <vector>

#include "parallel/thread_pool.hpp"

namespace pendula::parallel {

/// While the returned thread lives, the other ranks take tasks from the queue of rank 0's pool, and
/// their results join that pool's. So neither rank 0's tasks nor its writing keep them waiting.
/// `stage` tells stages apart, and is below 2^53.
[[nodiscard]] std::jthread start_scheduler(ThreadPool& pool, std::uint64_t stage);

/// On the other ranks: runs the tasks that are assigned, until rank 0 ends the stage by
/// broadcast(). Returns what was broadcast.
tasks::Payload follow(ThreadPool& pool, std::uint64_t stage, const Work& work);

/// On rank 0: sends `body` to every other rank, which waits for it in follow() or agree().
void broadcast(tasks::Payload body);

/// Rank 0 hands every rank's `view`, in the order of the ranks, to `decide`. Its answer is returned
/// on every rank.
tasks::Payload agree_on_payload(
    tasks::Payload view,
    const std::function<tasks::Payload(const std::vector<tasks::Payload>&)>& decide);

/// Runs `decide` on rank 0 alone, and returns its answer on every rank.
template <class Decide, class T = std::invoke_result_t<Decide>>
T agree(const Decide& decide) {
  return tasks::unpack<T>(agree_on_payload({}, [&](const auto&) { return tasks::pack(decide()); }));
}

/// Leaves a stage by `error`, once the pool's running tasks have ended. If they take too long, it
/// ends the process instead. With several ranks the error becomes an Exit, since no rank could
/// recover from it alone.
[[noreturn]] void abandon(ThreadPool& pool, const std::exception_ptr& error);

}  // namespace pendula::parallel
