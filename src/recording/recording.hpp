// From a lab's file to swings in SI units.
#pragma once

#include <array>
#include <functional>
#include <memory>

#include "recording/options.hpp"
#include "recording/series.hpp"
#include "support/diagnostics.hpp"

namespace pendula::recording {

/// Columns in memory, each under the heading that it would have in a file: "time (s)".
using Arrays = std::vector<std::pair<std::string, std::vector<double>>>;

/// An output or an input of a model, and the column that holds it.
struct Channel {
  std::string name;
  std::string column;
};

struct Source {
  Paths files;       ///< one, or one for each link
  std::string name;  ///< empty: the file's stem
  Options options;
  int links = 1;
  bool from_rest = false;  ///< an automatic window begins at the release; motion there is an error
  std::shared_ptr<const Arrays> arrays;  ///< if set, the one file is only their name in messages
  /// If set, `links` outputs and then the inputs. Their columns are taken as they are.
  std::vector<Channel> channels;
};

/// What rival readings are judged by. Without it, the reader asks wherever it is in doubt.
struct Model {
  /// Fits a free pendulum of one link, and returns the rms residual over the amplitude.
  std::function<double(const Series&)> misfit;
  std::optional<std::array<double, 4>> ratios;  ///< A/B, C/B, G1/B and G2/B of a rig of two links
};

/// One setting of a plan, in words.
struct Decision {
  std::string key;     ///< the option that overrides it
  std::string value;   ///< as that option would be written
  std::string reason;  ///< empty if the user gave it
};

/// Something about the data that the user should know.
struct Note {
  Code code = Code::unknown;
  std::string message;
};

struct Recording {
  std::string name;
  Series used;      ///< the samples to fit; times count from the file's first sample
  Series left_out;  ///< the samples before and after the window
  std::vector<Decision> decisions;  ///< what a result keeps of the plan
  std::vector<Note> notes;
  Options plan;                      ///< reads exactly this swing again from the source's files
  std::vector<std::string> outputs;  ///< the names of the values, if they are a model's channels
};

/// The swings in a source: usually one. Throws InputError where the file is bad or ambiguous.
std::vector<Recording> read(const Source& source, const Model& model = {});

/// How a recording was read, in a line or two.
std::string describe(const Recording& recording);

/// The files of a folder that may be recordings, sorted by name.
Paths list_folder(const std::filesystem::path& folder);

/// Whether a column in SI units may be an angle, by its unit, and jumps by whole turns.
bool is_wrapped_angle(const std::string& unit, const std::vector<double>& time,
                      const std::vector<double>& value);

}  // namespace pendula::recording
