// The list of commands, and those of them that only hand their flags to the driver.
#include "cli/console.hpp"
#include "cli/program.hpp"

namespace pendula::cli {
namespace {

void add_estimation_flags(Command& command) {
  command.add_inputs();
  command.add_output();
  command.add_keys("model", "Model");
  command.add_keys("fit", "Search");
  command.add_reading();
  command.add_job();
}

int fit(Command& command) {
  std::string earlier;
  command.add_text("--parameters", "RESULT.h5",
                   "Hold the rig and the damping at an earlier fit, and fit only initial states",
                   earlier);
  add_estimation_flags(command);
  command.add_keys("map", "Search", {"device"});
  command.parse();
  return command.conclude(
      driver::fit(command.load_study(), command.flags, earlier, command.request));
}

int compare(Command& command) {
  auto by = analysis::By::damping;
  command.add_value("--by", "damping|solver|method|law",
                    "What to vary; damping, the default, tries every subset of the terms",
                    [&](const study::Value& value) {
                      by = static_cast<analysis::By>(
                          value.choice({analysis::by_names.begin(), analysis::by_names.end()}));
                    });
  add_estimation_flags(command);
  command.app.remove_option(command.app.get_option("--find-gravity"));
  command.parse();
  return command.conclude(driver::compare(command.load_study(), by, command.request));
}

int sweep(Command& command) {
  command.add_study();
  command.add_output();
  command.add_keys("model", "Model");
  command.add_keys("map", "Map");
  command.add_keys("fit", "The fit that comes first", {"starts", "seed", "accept_poor"});
  command.add_reading();
  command.add_job();
  command.parse();
  return command.conclude(driver::sweep(command.load_study(), command.request));
}

int valleys(Command& command) {
  std::string file, rig;
  std::vector<std::string> axes;
  command.app.add_option("RESULT", file, "The result of a sweep")->required();
  command.add_value(
      "--axes", "X,Y", "The plane (the first two axes); others are minimised over",
      [&](const study::Value& value) { axes = transformed(value.words(), &study::Value::text); });
  command.add_text("--rig", "NAME", "One rig's surface (all)", rig);
  command.add_output("beside the input");
  command.add_job();
  command.parse();
  return command.conclude(driver::valleys(file, axes, rig, command.request));
}

int plan(Command& command) {
  command.add_study();
  command.add_output();
  command.add_keys("simulate", "The swing", {"duration", "sample_rate", "noise"});
  command.add_keys(
      "model", "Model",
      {"damping", "laws", "coefficients", "initial_state", "solver", "tolerance", "step"});
  command.add_job();
  command.parse();
  return command.conclude(driver::plan(command.load_study(), command.request));
}

int inspect(Command& command) {
  bool align = false;
  command.add_inputs();
  command.app.add_flag(
      "--align", align,
      "Lay each recording over the first, and give the lag and the rms difference");
  command.add_output();
  command.add_keys("model", "Model", {"kind", "initial_state"});
  command.add_reading();
  command.parse();
  return command.conclude(driver::inspect(command.load_study(), align, command.request));
}

int simulate(Command& command) {
  command.add_study();
  command.add_output();
  command.add_keys("simulate", "The swings");
  command.add_keys("model", "Model", {"damping", "solver", "tolerance", "step"});
  // Accepted as by every other command, though a few swings are not worth a second thread.
  command.add_threads();
  command.parse();
  driver::Request& request = command.request;
  const driver::Outcome simulated = driver::simulate(command.load_study(), request);
  // The report of a simulation is that of its recordings, as `inspect` finds them.
  const bool reports = std::exchange(command.wants_report, false);
  const int status = command.conclude(simulated);
  if (!simulated || !reports) return status;
  request.out = simulated->file.parent_path();
  request.out_is_implied = true;
  const driver::Outcome inspected = driver::inspect(study::load({simulated->file}), false, request);
  return draw_report({inspected->file}, "", request.job.force, tell);
}

constexpr CommandEntry command_list[] = {
    {"fit", fit, "The best parameters, by multi-start gradient search",
     "pendula fit swing.csv\n"
     "pendula fit swing.csv --damping viscous,quadratic --angle-unit deg --report\n"
     "pendula fit lab/ --each\n"
     "mpirun -n 4 pendula fit study.toml --starts 1000"},
    {"sweep", sweep, "The objective over a grid",
     "pendula sweep study.toml --report\n"
     "pendula sweep study.toml --others fit --adaptive\n"
     "mpirun -n 4 --bind-to none pendula sweep study.toml --threads 8"},
    {"simulate", simulate, "Recordings from known parameters, and a study that fits them",
     "pendula simulate jobs/rods.toml\n"
     "pendula simulate results/drops/fitted.toml --release-angles 90,180 --out drop"},
    {"plan", plan, "Which lengths and releases would pin the coefficients down",
     "pendula plan jobs/plan.toml\n"
     "pendula plan jobs/plan.toml --duration 30 --noise 0.001 --report"},
    {"compare", compare, "The same recordings under several models, solvers or methods",
     "pendula compare swing.csv --by damping\n"
     "pendula compare study.toml --by solver --step 0.01"},
    {"valleys", valleys, "Each run's valley line, and where the lines cross",
     "pendula valleys results/study/sweep.h5\n"
     "pendula valleys results/study/sweep.h5 --axes alpha1,alpha2 --rig L100"},
    {"inspect", inspect, "How each recording was read, without fitting",
     "pendula inspect swing.csv\n"
     "pendula inspect encoder.csv --calibration turns/\n"
     "pendula inspect video.csv encoder.csv --align"},
    {"init", init, "A commented study file for your recordings",
     "pendula init swing.csv\n"
     "pendula init --model cart\n"
     "pendula init drops/ --kind double --out drops.toml"},
    {"report", report, "Figures, and one self-contained HTML page",
     "pendula report results/swing/fit.h5\n"
     "pendula report results/rods/fit.h5 results/rods/sweep.h5 --out paper/"},
    {"submit", submit, "Run fit, sweep, compare or plan as a SLURM job",
     "pendula submit sweep study.toml --nodes 4 --ranks 8 --threads 32 --time 12:00:00\n"
     "pendula submit fit study.toml --starts 4096 --array 16 --dry-run"},
    {"merge", merge, "Join a job array's shards, and compute any that are missing",
     "pendula merge results/study"},
    {"track", track, "Angles from a video", "pendula track swing.mp4 --out swing"},
    {"completion", completion, "The script with which bash completes commands and flags",
     "eval \"$(pendula completion)\""},
};

}  // namespace

std::span<const CommandEntry> commands() { return command_list; }

}  // namespace pendula::cli
