#include "parallel/team.hpp"

#include <gtest/gtest.h>

#include <atomic>
#include <latch>

#include "parallel/dispatch.hpp"
#include "parallel/process.hpp"
#include "pendula/error.hpp"

namespace pendula::parallel {
namespace {

using namespace std::chrono_literals;

std::vector<Result> harvest_all(Team& team, std::size_t count) {
  std::vector<Result> results;
  while (results.size() < count) {
    for (Result& result : team.harvest(1s)) results.push_back(std::move(result));
  }
  return results;
}

TEST(Team, RunsEachOfferedTaskOnce) {
  Team team(3);
  const Work work = [](std::size_t task) { return search::Payload{static_cast<double>(task)}; };
  team.begin(work);
  team.offer(500, 1000);
  team.offer(0, 400);
  std::vector<int> runs(1000);
  for (const Result& result : harvest_all(team, 900)) {
    EXPECT_EQ(result.payload, work(result.task));
    ++runs[result.task];
  }
  for (std::size_t task = 0; task < runs.size(); ++task) {
    EXPECT_EQ(runs[task], task >= 400 && task < 500 ? 0 : 1) << task;
  }
}

TEST(Team, RunsAsManyTasksAtOnceAsItHasThreads) {
  Team team(4);
  std::latch all_running(4);
  const Work work = [&](std::size_t) {
    all_running.arrive_and_wait();
    return search::Payload();
  };
  team.begin(work);
  team.offer(0, 4);
  EXPECT_EQ(harvest_all(team, 4).size(), 4U);
}

TEST(Team, BeginsNoTaskWhileTooManyResultsWait) {
  Team team(1);
  std::atomic<int> begun = 0;
  const Work work = [&](std::size_t) {
    ++begun;
    return search::Payload(1 << 19);  // 4 MB
  };
  team.begin(work);
  team.offer(0, 12);
  while (!team.is_full()) std::this_thread::sleep_for(1ms);
  ASSERT_TRUE(team.settle(10s));
  EXPECT_EQ(begun, 4);
  EXPECT_EQ(harvest_all(team, 12).size(), 12U);
}

TEST(Team, HandsATasksErrorToTheCallerAndBeginsNoMore) {
  Team team(1);
  const Work work = [](std::size_t task) {
    if (task == 3) throw InputError("three");
    return search::Payload();
  };
  team.begin(work);
  team.offer(0, 10);
  EXPECT_THROW(harvest_all(team, 10), InputError);
  EXPECT_EQ(team.queued(), 6U);
}

TEST(Exit, HasTheStatusOfItsCause) {
  EXPECT_EQ(exit_for(std::make_exception_ptr(InputError("bad"))).status, 2);
  EXPECT_EQ(exit_for(std::make_exception_ptr(std::runtime_error("broken"))).status, 1);
  EXPECT_EQ(exit_for(std::make_exception_ptr(Exit{3, "stopped"})).status, 3);
  EXPECT_EQ(exit_for(std::make_exception_ptr(std::bad_alloc())).message, "out of memory");
}

}  // namespace
}  // namespace pendula::parallel
