// Recordings, and the problems that refer to them, in a result file.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "analysis/score.hpp"
#include "h5/file.hpp"
#include "store/result.hpp"

namespace pendula::store {

/// Writes /recordings, and then problems that name its samples rather than copy them.
class ProblemWriter {
 public:
  /// `swings` must outlive the writer.
  ProblemWriter(const h5::Group& root, const std::vector<Swing>& swings);

  /// Adds the group `problem` to `parent`.
  void write(const h5::Group& parent, const problem::Problem& problem,
             const problem::Point& point) const;

 private:
  std::string path_of(const problem::Run& run) const;

  /// Each recording's samples and their path, by its name.
  std::map<std::string, std::pair<const recording::Series*, std::string>> stored_;
};

/// A problem and its point, from what was stored. Values go by their parameters' names, so that a
/// later release may reorder those, and a parameter that it has added keeps its own `value`. Throws
/// InputError if the parts do not fit together.
analysis::EarlierFit restore_problem(problem::Spec spec, std::vector<problem::Segment> segments,
                                     const std::vector<std::string>& names,
                                     const std::vector<double>& values);

/// Reads the group `problem` of `parent`. Holdouts are not part of it.
analysis::EarlierFit read_problem(const h5::Group& parent);

}  // namespace pendula::store
