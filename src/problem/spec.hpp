// What is to be estimated, from which swings: plain data, to be copied and varied.
#pragma once

#include <array>
#include <cmath>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "integrate/options.hpp"
#include "model/family.hpp"
#include "model/rig.hpp"
#include "problem/parameter.hpp"
#include "recording/series.hpp"

namespace pendula::problem {

enum class Sharing { per_rig, per_run, per_unit_length, overall };
enum class InitialState { fit, first_sample };
enum class Objective { sum_of_distances, sum_of_squares };
enum class Loss { squared, huber, cauchy };

/// Parameters of one link for what is no damping. With t from the run's first sample, ω0 becomes
/// ω0 (1 + drift · t), and the sensor reads (scale − precession · t²) φ + offset + zero_drift · t.
enum Correction { drift, scale, zero_drift, precession };
inline constexpr std::array all_corrections{drift, scale, zero_drift, precession};
inline constexpr std::array<std::string_view, all_corrections.size()> correction_names{
    "drift", "scale", "zero_drift", "precession"};

/// What the user says of a parameter, in SI units.
struct Setting {
  std::optional<double> value;
  std::optional<double> min;
  std::optional<double> max;
  bool fixed = false;
};

/// By the parameter's name. Those of terms that the model lacks are ignored.
using Settings = std::map<std::string, Setting>;

struct Rig {
  model::Rig build;
  Settings settings;  ///< override those of the Spec
};

struct Run {
  std::string name;
  std::size_t rig = 0;
  recording::Series data;
};

struct Spec {
  std::string name;
  int links = 1;  ///< of a built-in pendulum; of a custom model, its outputs
  std::vector<std::string> damping{"viscous", "quadratic", "coulomb"};
  Sharing sharing = Sharing::per_rig;
  InitialState initial_state = InitialState::fit;
  Objective objective = Objective::sum_of_distances;
  Loss loss = Loss::squared;
  double segment = 1.0;         ///< the longest, in seconds, of a family without ω0
  bool allow_negative = false;  ///< damping without a `min` has no lower bound, in place of 0
  std::vector<std::string> corrections;  ///< in the model; so is any that has a setting
  bool choose_corrections = true;        ///< a fit may adopt one that the data call for
  bool own_frequencies = false;          ///< the runs of a rig each have their own ω0
  integrate::Options solver;
  Settings settings;
  std::vector<Rig> rigs;
  std::vector<Run> runs;
  std::vector<Run> holdouts;      ///< scored, and never fitted to
  std::vector<std::string> laws;  ///< of an overall fit; none leaves the choice to the data
  std::shared_ptr<const model::Family> written;  ///< in place of the built-in family

  const model::Family& family() const { return written ? *written : model::linkage(links); }

  /// Whether its runs are cut into segments, each with an initial state of its own.
  bool is_segmented() const { return !family().has_omega0 && std::isfinite(segment); }

  /// Whether the user asked for the plain model on every sample, with `corrections = "none"`.
  bool keeps_all_samples() const { return !choose_corrections && corrections.empty(); }

  bool is_overall() const {
    return sharing == Sharing::overall || sharing == Sharing::per_unit_length;
  }
};

/// One Spec for each set of coefficients, named after its rig, its run, or "overall".
std::vector<Spec> split(const Spec& whole);

/// How many numbers the runs hold: a sample has one for each link.
double residual_count(const Spec& spec);

/// That of the weighted residuals at this objective, if the runs' distances are alike.
double sum_of_squares(const Spec& spec, double objective);

/// The rig that a parameter belongs to; the first, if all share it.
inline std::size_t rig_of(const Spec& spec, const Parameter& parameter) {
  return parameter.run ? spec.runs[*parameter.run].rig : parameter.rig.value_or(0);
}

inline bool bears_on(const Spec& spec, const Parameter& parameter, std::size_t run) {
  const std::size_t rig = spec.runs[run].rig;
  return parameter.run.value_or(run) == run && parameter.rig.value_or(rig) == rig;
}

/// Every name that `settings` or a sweep's axis may use.
std::vector<std::string> parameter_names(const model::Family& family);

}  // namespace pendula::problem
