// init: a first study file.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cli/console.hpp"
#include "cli/program.hpp"
#include "study/tables.hpp"
#include "support/refusal.hpp"

namespace pendula::cli {

/// The studies of jobs/models, by name.
constexpr std::pair<std::string_view, std::string_view> ready_models[] = {
#include "ready_models.inc"
};

int init(Command& command) {
  std::vector<std::string> files;
  std::filesystem::path& out = command.request.out = "study.toml";
  std::string_view model;  // the text of a ready model
  std::vector<std::string_view> models;
  for (const auto& [name, text] : ready_models) models.push_back(name);
  command.app.add_option("FILE", files, "Recordings, or a folder of them");
  command.add_text("--out", "FILE.toml|DIR", "Where the study goes (study.toml)", out);
  command.add_value(
      "--model", fmt::to_string(fmt::join(models, "|")),
      "Start from a ready model with equations of its own",
      [&](const study::Value& value) { model = ready_models[value.choice(models)].second; });
  command.app.add_flag("--force", command.request.job.force, "Move a file of that name aside");
  command.add_keys("model", "Model");
  command.add_reading();
  command.parse();

  if (!parallel::is_root()) return 0;
  const std::filesystem::path file = out.extension() == ".toml" ? out : out / "study.toml";
  const std::filesystem::path folder = std::filesystem::absolute(file).parent_path();
  const study::Study study = files.empty()
                                 ? study::parse("[[rig]]", "pendulum", command.flags)
                                 : study::load({files.begin(), files.end()}, command.flags);
  if (!files.empty() && !study.file.empty()) {
    refuse("{}: init takes recordings, not a study", study.file.string());
  }
  if (!model.empty() && !command.flags.empty())
    refuse("--model writes a study to edit, and takes no other setting");
  // A ready model ends with its rig.
  const std::string text = model.empty()
                               ? driver::draft_study(study, folder, tell)
                               : std::string(model) + study::write_recordings(study, 0, folder);
  // A study is there to be edited, so it is the user's from the start.
  support::Destination destination = command.request.destination(file, study, "");
  destination.recorded = false;
  support::Outputs outputs(std::move(destination));
  outputs.write(file.filename(), text);
  outputs.commit();
  tell(fmt::format("Wrote {0}. {1} {0}", file.string(),
                   model.empty() ? "Add what you know of the pendulum, and run: pendula fit"
                                 : "Edit it to suit your rig, or try it with: pendula simulate"));
  return 0;
}

}  // namespace pendula::cli
