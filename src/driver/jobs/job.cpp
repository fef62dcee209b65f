#include "driver/jobs/job.hpp"

#include <algorithm>
#include <sstream>

#include "driver/jobs/resume.hpp"
#include "integrate/options.hpp"
#include "parallel/dispatch.hpp"
#include "parallel/launcher.hpp"
#include "support/refusal.hpp"

namespace pendula::driver {
namespace {

/// Checks that all ranks have one study, and chooses among the instruction sets that they all have.
/// Rank 0 alone has `checkpoints`.
std::string agree_on_simd(const JobOptions& options, Checkpoints* checkpoints) {
  const std::uint64_t study =
      store::shard_checksum(tasks::pack(options.identity), integrate::numerics_version);
  std::vector<std::string> common = integrate::simd_targets();
  const auto choose = [&](const std::vector<tasks::Payload>& views) {
    for (std::size_t rank = 0; rank < views.size(); ++rank) {
      const auto other = tasks::unpack<std::pair<std::uint64_t, decltype(common)>>(views[rank]);
      if (other.first != study) {
        refuse(
            "rank {} has another study, other recordings or another release than rank 0: all nodes "
            "must see the same files",
            rank);
      }
      std::erase_if(common, [&](auto& set) { return std::ranges::count(other.second, set) == 0; });
    }
    return tasks::pack(checkpoints->choose_simd(common));
  };
  return tasks::unpack<std::string>(parallel::agree_on_payload(tasks::pack(study, common), choose));
}

}  // namespace

Part parse_part(const std::string& text) {
  if (text.empty()) return {};
  if (text == "prepare") return {Part::Kind::prepare};
  if (text == "merge") return {Part::Kind::merge};
  if (text == "trial") return {Part::Kind::trial};
  std::istringstream words(text);
  std::size_t index = 0, count = 0;
  char slash = 0;
  words >> index >> slash >> count;
  if (slash != '/' || !words.eof() || index < 1 || index > count || count > 1'000'000) {
    refuse("--part: '{}' must be 'prepare', or I/N with I from 1 to N and N at most a million",
           text);
  }
  return {Part::Kind::share, index - 1, count};
}

void JobOptions::check_stop() const {
  parallel::check_signals();
  if (stop_requested && stop_requested()) throw parallel::Exit{parallel::status_stopped, "stopped"};
}

Job::Job(JobOptions options)
    : options_(std::move(options)), callers_simd_(integrate::simd_target()) {
  const auto [threads, warning] = parallel::choose_threads(options_.threads);
  if (parallel::is_root()) checkpoints_ = std::make_unique<Checkpoints>(options_);
  if (checkpoints_ && !warning.empty()) checkpoints_->warn(Code::threads, warning);
  const std::string simd = agree_on_simd(options_, checkpoints_.get());
  integrate::use_simd_target(simd);
  pool_.emplace(threads, [simd] { integrate::use_simd_target(simd); });
  if (checkpoints_ && options_.part.kind == Part::Kind::trial)
    estimate_ = {options_.folder, options_.name};
}

Job::~Job() {
  integrate::use_simd_target(callers_simd_);
  if (checkpoints_) checkpoints_->salvage();
}

std::optional<Estimate> Job::run(const std::function<void()>& command) {
  try {
    command();
  } catch (const Cancellation&) {
    return estimate_;
  }
  if (writes()) {
    checkpoints().shards().discard();
  } else if (checkpoints_ && !estimate_) {
    checkpoints().save();  // no wide stage was left, so this part has done all the rest
  }
  return estimate_;
}

}  // namespace pendula::driver
