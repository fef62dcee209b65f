// Rebuilds problems from a result file alone, for `valleys` and `--parameters`.
#pragma once

#include <filesystem>
#include <span>
#include <vector>

#include "analysis/score.hpp"
#include "h5/file.hpp"
#include "store/result.hpp"

namespace pendula::store {

/// Throws InputError for a file that is missing, damaged, not a result, of a later format, or
/// without the part that is asked for.
class ResultReader {
 public:
  explicit ResultReader(std::filesystem::path path);

  Provenance provenance() const;

  /// The release that wrote the file.
  std::string version() const;

  /// Of a comparison, only the fits that it chose. Failed fits are left out.
  std::vector<analysis::EarlierFit> fits() const;

  search::Grid grid() const;

  /// Each is named by its problem's Spec. Their `fit` stays empty.
  std::vector<search::Surface> surfaces() const;

  /// One for each of surfaces().
  std::vector<search::SweepSummary> summaries() const;

  /// Reads the runs of one of surfaces(), for methods::find_valleys(). It outlives the reader.
  methods::ReadDistances distances(std::size_t surface) const;

 private:
  h5::Group sweep() const;

  std::filesystem::path path_;
  h5::Group file_;
};

}  // namespace pendula::store
