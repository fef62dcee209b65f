#include "integrate/cuda/objectives.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "integrate/cuda/card.hpp"
#include "support/refusal.hpp"

namespace pendula::integrate::cuda {
namespace {

/// The most rows that CUDA allows a grid of blocks.
constexpr std::size_t most_segments = 65535;

/// The formulas that Arguments points to, on the host.
struct Formulas {
  std::vector<std::size_t> starts{0};
  std::vector<Instruction> instructions;
  std::vector<double> tables;
  std::map<const void*, std::size_t> places;  ///< of the tables, which many formulas share

  void add(const Formula& formula) {
    for (const auto& [instruction, table] : formula.terms()) {
      instructions.push_back(instruction);
      if (!table) continue;
      const auto [place, is_new] = places.emplace(table.get(), tables.size());
      if (is_new) tables.insert(tables.end(), table->begin(), table->end());
      instructions.back().table = place->second;
    }
    starts.push_back(instructions.size());
  }
};

}  // namespace

void open_card() { Card::of_this_process(); }

void objectives(std::span<const Segment> segments, std::size_t nodes, bool sum_of_squares,
                std::span<double> out) {
  if (segments.size() > most_segments) {
    refuse(
        "--device gpu takes at most {} runs or segments, and this study has {}; use --device cpu",
        most_segments, segments.size());
  }
  // Sending all this with each call takes far less time than the kernel, and leaves no state.
  Stream stream(segments.front().integrator->gpu_source(0));
  const std::size_t inputs = segments.front().inputs.size();
  double* const points = stream.allocate(segments.size() * nodes * inputs);
  const std::size_t totals = 2 + segments.back().run;
  double* const results = stream.allocate((totals + segments.size()) * nodes);
  std::vector<Task> tasks;
  Formulas formulas;
  for (const Segment& segment : segments) {
    Task task = segment.integrator->gpu_task(stream, segment.level);
    task.run = segment.run;
    task.batch = {nodes, points + tasks.size() * nodes * inputs};
    task.sums = results + (totals + tasks.size()) * nodes;
    tasks.push_back(task);
    for (const Formula& input : segment.inputs) formulas.add(input);
  }
  const Arguments arguments{.tasks = stream.upload(tasks),
                            .task_count = tasks.size(),
                            .inputs = inputs,
                            .instructions = stream.upload(formulas.instructions),
                            .formulas = stream.upload(formulas.starts),
                            .tables = stream.upload(formulas.tables),
                            .results = results,
                            .sum_of_squares = sum_of_squares};
  stream.launch("make_inputs", nodes, tasks.size(), arguments);
  // Written equations have one system for runs of angles, and another for runs of rates.
  for (std::size_t first = 0, last = 0; first < tasks.size(); first = last) {
    while (last < tasks.size() && tasks[last].system.system == tasks[first].system.system) ++last;
    if (first > 0) stream.use(segments[first].integrator->gpu_source(0));
    stream.launch("integrate", nodes, last - first, {arguments.tasks + first, last - first});
  }
  stream.launch("sum_segments", nodes, 1, arguments);
  stream.download(arguments.results, out);
}

std::vector<double> sums(const Integrator& integrator, const Batch& batch, std::size_t inputs,
                         double level) {
  const std::size_t size = sums_size(batch.directions), directions = batch.directions;
  std::vector<double> out(batch.count * size);
  {
    Stream stream(integrator.gpu_source(batch.directions));
    const auto upload = [&](const double* values, std::size_t each) {
      return static_cast<const double*>(
          stream.upload(std::as_bytes(std::span(values, batch.count * each))));
    };
    Task task = integrator.gpu_task(stream, level);
    task.batch = {batch.count, upload(batch.inputs, inputs), batch.directions,
                  upload(batch.seeds, inputs * directions)};
    task.sums = stream.allocate(out.size());
    const bool tabulates = task.residuals > 0 && directions > 0;
    if (tabulates) task.table = stream.allocate(batch.count * task.residuals * (1 + directions));
    const Arguments arguments{stream.upload(std::vector{task}), 1};
    stream.launch("integrate", tabulates ? batch.count * (directions + 1) : batch.count, 1,
                  arguments);
    if (tabulates) stream.launch("sum_products", out.size(), 1, arguments);
    stream.download(task.sums, out);
  }
  for (std::size_t n = 0; n < batch.count; ++n) {
    const auto own = std::span(out).subspan(n * size, size);
    if (std::ranges::all_of(own, [](double sum) { return std::isfinite(sum); })) continue;
    const Batch one{1, batch.inputs + n * inputs, batch.directions,
                    batch.seeds + n * inputs * directions};
    std::ranges::copy(integrator.sums(one, level), own.begin());
  }
  return out;
}

}  // namespace pendula::integrate::cuda
