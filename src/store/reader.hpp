// Rebuilds problems from a result file alone, for `valleys` and `--parameters`.
#pragma once

#include <filesystem>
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

  /// Of a comparison, only the fits that it chose. Failed fits are left out.
  std::vector<analysis::EarlierFit> fits() const;

  /// Each surface is named by its problem's Spec, and its `fit` stays empty.
  SweepResult sweep() const;

  /// Reads the runs of one of its surfaces, for methods::find_valleys(). It outlives the reader.
  methods::ReadDistances distances(std::size_t surface) const;

 private:
  std::filesystem::path path_;
  h5::Group file_;
};

}  // namespace pendula::store
