// All that a command found. The result file, the tables, the JSON and the CSV are views of it.
#pragma once

#include <span>
#include <string>
#include <variant>
#include <vector>

#include "analysis/planning/plan.hpp"
#include "analysis/report.hpp"
#include "methods/valleys/valleys.hpp"
#include "recording/recording.hpp"
#include "search/sweep/sweep.hpp"

namespace pendula::store {

struct Input {
  std::string path;
  std::string checksum;
};

/// Where a result came from.
struct Provenance {
  std::string command;         ///< fit, sweep, compare, valleys, plan or inspect
  std::string command_line;    ///< as typed
  std::string name;            ///< the study's
  std::string identity;        ///< equal for studies that give the same answer
  std::string study;           ///< the study file's text; empty without one
  std::string resolved_study;  ///< as TOML, with the flags and the automatic decisions applied
  std::vector<Input> inputs;
  std::string release;  ///< of a result that was read: the version that wrote it
};

/// For each recording::Quantity, what the JSON and the result file call its samples.
inline constexpr std::array<const char*, 3> quantity_names{"angle", "rate", "output"};

/// A recording and its place in the study. A run is matched to it by its name and its rig's.
struct Swing {
  recording::Recording recording;
  std::string rig;
  bool holdout = false;
};

/// A recording that `--each` or `inspect` could not use.
struct Failure {
  std::string name;
  std::string message;
};

/// The valleys of one surface.
struct SurfaceValleys {
  std::string surface;  ///< the name of its Spec
  methods::Valleys valleys;
};

struct CompareResult {
  std::string by;
  std::string best;  ///< empty if no fit could be chosen
};

struct SweepResult {
  search::Grid grid;
  std::vector<search::Surface> surfaces;
  std::vector<search::SweepSummary> summaries;  ///< one for each surface
};

struct ValleysResult {
  std::string sweep_file;  ///< the name of the file that was read, which lies beside this result
  std::string sweep_identity;
  std::vector<SurfaceValleys> surfaces;
};

struct PlanResult {
  search::Grid grid;
  analysis::Plan plan;
};

struct Result {
  Provenance provenance;
  std::vector<Swing> recordings;
  std::vector<Failure> failures;
  bool each = false;  ///< every recording is its own rig: one table, with a row for each

  std::vector<search::Fit> fits;             ///< of a sweep, those at which it holds parameters
  std::vector<analysis::FitReport> reports;  ///< one for each fit

  /// What belongs to no one fit: a comparison's findings, an alignment, the study's warnings.
  problem::Findings findings;

  /// What only one command has. The pointer is null for the result of another command.
  std::variant<std::monostate, CompareResult, SweepResult, ValleysResult, PlanResult> own;
  template <class Own>
  const Own* as() const {
    return std::get_if<Own>(&own);
  }
};

/// Every warning in the result, once each. The recordings' notes are among them.
std::vector<problem::Warning> all_warnings(const Result& result);

/// The unit of an axis of these surfaces or, without any, of a plan.
std::string axis_unit(std::span<const search::Surface> surfaces, const std::string& axis);

/// A row for each estimate: parameter, value, sigma, scatter, unit and state.
problem::Table parameter_table(const analysis::FitReport& fit);

/// That of rms, avg and a run's distance: rad, or rad/s if rates were measured.
std::string residual_unit(const problem::Spec& spec);
std::string objective_unit(const problem::Spec& spec);

/// False for the fits that a comparison passed over.
bool is_chosen(const Result& result, const analysis::FitReport& fit);

/// The value of each axis at a surface's best node; nothing if every node failed.
std::vector<problem::Measure> best_node(const SweepResult& result, std::size_t surface);

/// The names of the free parameters that are no axes: a slice holds them, and a profile fits them.
std::vector<std::string> free_others(const search::Surface& surface);

/// What a surface holds still, of its rigs and its damping.
std::vector<problem::Measure> held_parameters(const search::Surface& surface,
                                              const search::Grid& grid);

}  // namespace pendula::store
