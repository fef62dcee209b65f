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
  struct Stored {
    const recording::Series* samples;
    std::string path;
  };

  std::string path_of(const problem::Run& run) const;

  std::multimap<std::string, Stored> stored_;  ///< by the recording's name
};

/// Reads the group `problem` of `parent`. Holdouts are not part of it.
analysis::EarlierFit read_problem(const h5::Group& parent);

}  // namespace pendula::store
