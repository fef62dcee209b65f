#include "store/reader.hpp"

#include <cmath>

#include "store/problems.hpp"
#include "store/tables.hpp"
#include "store/writer.hpp"
#include "support/refusal.hpp"

namespace pendula::store {
namespace {

/// Whatever is wrong with a file that the user named is bad input, and the message names the file.
template <class Read>
auto reading(const std::filesystem::path& path, const Read& read) {
  try {
    return read();
  } catch (const h5::Error& error) {
    throw InputError(error.what());
  } catch (const InputError& error) {
    refuse("{}: {}", path.string(), error.what());
  } catch (const std::out_of_range&) {
    refuse("{}: it is damaged: a table lacks rows", path.string());
  }
}

h5::Group open_result(const std::filesystem::path& path) {
  std::error_code ignored;
  if (std::filesystem::is_directory(path, ignored)) {
    refuse("this is a folder; name a result in it, such as fit.h5 or sweep.h5");
  }
  if (!std::filesystem::exists(path, ignored)) refuse("there is no such file");
  h5::verify(path);
  h5::Group file = h5::open(path);
  if (!file.has_attribute("format_version") || !file.has_attribute("command")) {
    refuse("this is not a result of pendula");
  }
  if (file.integer("format_version") > result_format) {
    refuse("its format is {}, and this release reads up to {}: update pendula",
           file.integer("format_version"), result_format);
  }
  if (!file.has_attribute("complete") || file.integer("complete") == 0) {
    refuse("this result is not complete: run its command again");
  }
  return file;
}

/// The groups within `name`; none if there is no such group.
std::vector<h5::Group> members(const h5::Group& parent, const std::string& name) {
  if (!parent.has(name)) return {};
  const h5::Group all = parent.group(name);
  return transformed(all.names(), [&](const std::string& member) { return all.group(member); });
}

h5::Group sweep_group(const h5::Group& file) {
  if (file.has("sweep/surfaces")) return file.group("sweep");
  refuse("it holds no surface; `pendula sweep` writes one, as sweep.h5");
}

search::SweepSummary read_summary(const h5::Group& surface, std::size_t nodes) {
  const auto count = [&](const char* key) {
    return static_cast<std::size_t>(surface.integer(key));
  };
  return {.best_node = count("best_node"),
          .best_objective = surface.number("best_objective"),
          .failed = count("failed"),
          .inexact = count("inexact"),
          .solver_error = surface.number("solver_error"),
          .warnings = read_warnings(surface),
          .evaluated = surface.has_attribute("evaluated") ? count("evaluated") : nodes};
}

}  // namespace

ResultReader::ResultReader(std::filesystem::path path)
    : path_(std::move(path)), file_(reading(path_, [&] { return open_result(path_); })) {}

Provenance ResultReader::provenance() const {
  return reading(path_, [&] {
    Provenance found{.release = file_.text("version")};
    for (const auto& [name, text] : provenance_texts) found.*text = file_.text(name);
    if (!file_.has("inputs")) return found;
    const std::vector<std::string> checksums = file_.dataset("inputs/checksum").read_texts();
    for (const std::string& input : file_.dataset("inputs/path").read_texts()) {
      found.inputs.push_back({input, checksums.at(found.inputs.size())});
    }
    return found;
  });
}

std::vector<analysis::EarlierFit> ResultReader::fits() const {
  return reading(path_, [&] {
    std::vector<analysis::EarlierFit> found;
    for (const h5::Group& fit : members(file_, "fit")) {
      // A refused fit has no table of parameters.
      const bool stands = fit.has("parameters") && !std::isnan(fit.number("objective"));
      if (stands && fit.integer("chosen") != 0) found.push_back(read_problem(fit));
    }
    if (found.empty())
      refuse("it holds no fit, or only refused ones; `pendula fit` writes one, as fit.h5");
    return found;
  });
}

SweepResult ResultReader::sweep() const {
  return reading(path_, [&] {
    const h5::Group group = sweep_group(file_);
    SweepResult found;
    for (const std::string& name : group.names()) {  // the axes were created in their order
      if (group.is_dataset(name) && group.dataset(name).has_attribute("axis_index"))
        found.grid.axes.push_back({name, group.dataset(name).read()});
    }
    const auto listed = group.has("node") ? group.dataset("node").read() : std::vector<double>();
    for (const h5::Group& surface : members(group, "surfaces")) {
      const auto [problem, held] = read_problem(surface);
      found.surfaces.push_back({problem, held});
      found.surfaces.back().listed.assign(listed.begin(), listed.end());
      if (surface.has_attribute("others") && surface.text("others") == "fit")
        found.surfaces.back().others = search::Others::fit;
      found.summaries.push_back(read_summary(surface, found.grid.nodes()));
    }
    return found;
  });
}

methods::ReadDistances ResultReader::distances(std::size_t surface) const {
  return reading(path_, [&]() -> methods::ReadDistances {
    const h5::Group group = sweep_group(file_);
    if (!group.has("distance")) {
      refuse(
          "it holds no surface for each run; sweep again without `per_run = false` under [output]");
    }
    const std::vector<h5::Group> all = members(group, "surfaces");
    std::size_t first_run = 0;
    for (std::size_t i = 0; i < surface; ++i)
      first_run += all.at(i).dataset("problem/runs/run").size();
    const h5::Dataset dataset = group.dataset("distance");
    const std::size_t nodes = dataset.size() / group.dataset("run").size();
    return [=, path = path_](std::size_t run, std::size_t first, std::span<double> values) {
      reading(path, [&] { dataset.read((first_run + run) * nodes + first, values); });
    };
  });
}

}  // namespace pendula::store
