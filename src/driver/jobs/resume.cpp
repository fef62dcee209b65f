#include "driver/jobs/resume.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "integrate/options.hpp"
#include "pendula/version.hpp"
#include "support/refusal.hpp"

namespace pendula::driver {
namespace {

/// What tells the shards' study from this one, in words.
std::string identity_difference(const Identity& then, const Identity& now) {
  const std::map<std::string, std::string> before(then.begin(), then.end());
  const std::map<std::string, std::string> after(now.begin(), now.end());
  std::vector<std::string> reasons;
  for (const auto& [what, value] : after) {
    if (!before.contains(what)) {
      reasons.push_back(what + " is new");
    } else if (before.at(what) != value) {
      reasons.push_back(what + " has changed");
    }
  }
  for (const auto& [what, value] : before) {
    if (!after.contains(what)) reasons.push_back(what + " is gone");
  }
  if (reasons.empty()) return "its inputs have changed or are in another order";
  constexpr std::size_t most = 4;
  if (reasons.size() > most) {
    reasons[most - 1] = fmt::format("{} more differences", reasons.size() - most + 1);
    reasons.resize(most);
  }
  return fmt::format("{}", fmt::join(reasons, ", "));
}

/// The part of an identity that holds across releases. A recording's value also covers how it was
/// read, which another release may put in other words. Only its tiles are used, and they are
/// checked against the study as it is now. A plan's tasks are never used.
Identity across_releases(Identity identity) {
  for (auto& [what, value] : identity) {
    if (what.starts_with("recording ") || what == "[simulate]") value.clear();
  }
  return identity;
}

void require_same_study(const std::filesystem::path& folder, const Identity& then,
                        const Identity& now) {
  if (then == now) return;
  refuse(
      "{}: these shards belong to another study: {}. Choose another folder with --out, "
      "or discard them with --force",
      folder.native(), identity_difference(then, now));
}

}  // namespace

Checkpoints::Checkpoints(const JobOptions& options)
    : options_(options),
      shards_(options.folder.empty() ? "" : store::shard_folder(options.folder, options.name),
              options.notify),
      origin_{.release = version,
              .numerics = integrate::numerics_version,
              .identity = options.identity,
              .directory = std::filesystem::current_path(),
              .arguments = options.arguments},
      // A merge repeats the array's flags, and its --force was meant for what came before the
      // array.
      force_(options.force && options.part.kind != Part::Kind::merge) {
  if (std::filesystem::is_regular_file(shards_.folder())) {
    refuse(
        "{}: this is a file, where the folder of shards must be. Choose another folder with --out",
        shards_.folder().native());
  }
  try {
    shards_.load();
    for (const store::Origin& origin : shards_.origins()) {
      const bool same = origin.release == origin_.release && origin.numerics == origin_.numerics &&
                        origin.format == origin_.format;
      require_same_study(shards_.folder(),
                         same ? origin.identity : across_releases(origin.identity),
                         same ? origin_.identity : across_releases(origin_.identity));
    }
  } catch (const InputError&) {
    if (!force_) throw;
    forget();
  }
  if (shards_.loaded() == 0 || !options.part.is_whole()) return;
  options.notify(fmt::format("resuming from {} saved tasks in {}", shards_.loaded(),
                             shards_.folder().native()));
  if (shards_.duplicates() > 0) {
    warn(Code::duplicate_tasks,
         fmt::format("{} tasks were saved more than once; one copy of each is used",
                     shards_.duplicates()));
  }
}

void Checkpoints::forget() {
  if (options_.part.kind == Part::Kind::trial) {
    shards_ = store::ShardSet("", options_.notify);
  } else {
    shards_.discard();
  }
}

void Checkpoints::reject_saved_tiles() {
  for (const store::Origin& origin : shards_.origins()) {
    if (force_ && origin.identity != origin_.identity) return forget();
    require_same_study(shards_.folder(), origin.identity, origin_.identity);
  }
  warn(Code::stale_tiles,
       "saved tiles differ from what this release computes, and are computed again");
}

std::string Checkpoints::choose_simd(const std::vector<std::string>& available) {
  const std::vector<store::Origin>& saved = shards_.origins();
  const bool same = !saved.empty() && std::ranges::count(available, saved.front().simd) > 0;
  origin_.simd = same ? saved.front().simd : available.front();
  std::set<std::string> sets{origin_.simd};
  for (const store::Origin& origin : saved) sets.insert(origin.simd);
  if (sets.size() > 1) {
    warn(Code::mixed_simd,
         fmt::format(
             "the tasks of this job run on several instruction sets ({}), and so agree to the "
             "tolerance and not bit for bit; PENDULA_SIMD names one that all nodes have",
             fmt::join(sets, "+")));
  }
  return origin_.simd;
}

void Checkpoints::save() {
  // Even with no task, a job's first shard tells an array's elements which instruction set to use.
  const bool worthwhile = shards_.has_unsaved() || shards_.bytes_on_disk() == 0;
  if (!worthwhile) return;
  try {
    shards_.save(origin_);
  } catch (const h5::Error& error) {
    throw std::runtime_error(fmt::format(
        "{}. What was saved before is kept: run the same command again once that is mended",
        error.what()));
  }
  last_save_ = std::chrono::steady_clock::now();
}

void Checkpoints::save_if_due(double seconds) {
  const bool late =
      std::chrono::steady_clock::now() - last_save_ >= std::chrono::duration<double>(seconds);
  if (shards_.has_unsaved() && (late || shards_.is_batch_full())) save();
}

void Checkpoints::salvage() noexcept {
  try {
    if (shards_.has_unsaved() && shards_.bytes_on_disk() > 0) save();
  } catch (const std::exception&) {
    return;
  }
}

}  // namespace pendula::driver
