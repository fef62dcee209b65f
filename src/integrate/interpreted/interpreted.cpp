#include "integrate/interpreted/interpreted.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <limits>

#include "integrate/cuda/card.hpp"
#include "integrate/cuda/source.hpp"
#include "integrate/lanes/kernel.hpp"
#include "integrate/tuned.hpp"
#include "model/written/link.hpp"
#include "support/refusal.hpp"

namespace pendula::integrate {
namespace {

/// A state at rest shows no error, and longer steps than this could pass over a push that comes.
constexpr double most_samples_a_step = 8;

/// At more steps than these, CVODE's implicit method is the cheaper, or the motion has run away.
constexpr double most_steps_a_second = 2e4;
constexpr double most_steps_a_sample = 30;

/// Looser steps than this get a smaller share of that budget, so that a wild start of a search
/// costs little. A model that needs more fails there, and is calibrated to tighter steps.
constexpr double tolerance_of_full_budget = 3e-7;

/// States far below 1, such as nanometres in SI, would all lie under the floor of the error control
/// and show no error. Each `levels_a_floor` that is added to a level lowers that floor by one
/// ratio.
constexpr double levels_a_floor = 100, floor_ratio = 1e-3;
constexpr int most_floors = 4;  // further levels are those of the faster method

int floors_in(double level) {
  constexpr double middle_level = 30;
  return static_cast<int>(std::lround((level - middle_level) / levels_a_floor));
}

struct Systems {
  model::System plain;
  model::System tangent;
};

/// What the segments of one run share.
struct RunData {
  std::shared_ptr<const Systems> systems;
  std::vector<Piece> pieces;
  std::vector<std::size_t> first_pieces{0};
  std::vector<double> scales;  ///< of the outputs: what the tolerance is a share of
  double interval = 1;         ///< between samples, on average
};

class InterpretedIntegrator final : public Integrator {
 public:
  InterpretedIntegrator(std::shared_ptr<const RunData> run, Samples samples, const Options& options,
                        std::unique_ptr<Integrator> tuned)
      : Integrator(std::move(samples), options), run_(std::move(run)), tuned_(std::move(tuned)) {
    for (std::size_t i = 0; i < times().size(); ++i) {
      for (std::size_t output = 0; output < samples_.value.size(); ++output)
        readings_.push_back({samples_.value[output][i], samples_.weight_of(output, i)});
    }
  }

  std::vector<double> sums(const Batch& batch, double level) const override {
    if (is_faster(level)) return tuned_->sums(batch, level - faster_levels);
    std::vector<double> numbers = solve(batch, times(), level, true, options_.solver).numbers;
    if (batch.directions == 0) return numbers;
    const auto rows = std::ssize(readings_);
    const Eigen::Index width = 1 + batch.directions;
    std::vector<double> all;
    for (std::size_t n = 0; n < batch.count; ++n) {
      const auto table = Eigen::MatrixXd::Map(&numbers[n * rows * width], width, rows);
      const Eigen::MatrixXd products = table * table.transpose();
      all.push_back(products(0, 0));
      for (const double sum : products.bottomRows(batch.directions).reshaped()) all.push_back(sum);
    }
    return all;
  }

  std::string gpu_source(int directions) const override {
    return cuda::source_of(directions > 0 ? run_->systems->tangent : run_->systems->plain);
  }

  cuda::Task gpu_task(cuda::Stream& stream, double level) const override {
    SystemTask task = task_for(times(), level);
    task.system = &run_->systems->plain;  // the kernel has its own copy
    task.pieces = stream.upload(run_->pieces);
    task.first_pieces = stream.upload(run_->first_pieces);
    task.readings = stream.upload(readings_);
    task.times = stream.upload(times());
    return {.system = task, .residuals = readings_.size()};
  }

  std::vector<double> record(const Batch& batch, std::span<const double> times,
                             double level) const override {
    if (!is_faster(level)) return solve(batch, times, level, false, options_.solver).numbers;
    if (batch.directions > 0) throw std::logic_error("these steps were found for values alone");
    return tuned_->record(batch, times, level - faster_levels);
  }

  std::vector<double> probe(const Batch& batch, std::span<const double> times, double level,
                            bool by_cvode) const override {
    const std::vector<double> all = by_cvode
                                        ? solve(batch, times, level, false, Solver::cvode).numbers
                                        : record(batch, times, level);
    const std::size_t width = recorded_width();
    const std::size_t first = has_outputs() ? run_->systems->plain.stated : 0;
    std::vector<double> outputs;
    for (std::size_t row = 0; row < all.size(); row += width) {
      for (std::size_t i = 0; i < run_->scales.size(); ++i)
        outputs.push_back(all[row + first + i] / run_->scales[i]);
    }
    return outputs;
  }

  LevelRange lane_levels(const Batch& /*batch*/, double tolerance) const override {
    constexpr double tightest = 52;  // 1e-13, which leaves the reference above rounding
    const double level = std::trunc(-4 * std::log10(tolerance));
    const double first = std::min(level + 8, tightest);
    return {std::min(level, first), first, std::min(first + 16, tightest), 1.8};
  }

  double level_offset(const Batch& batch, std::optional<double> in_use) const override {
    if (!has_outputs()) return 0;  // the built-in link's tolerance is in rad
    if (in_use) return levels_a_floor * floors_in(*in_use);
    // Under too high a floor small states may blow up, but only to the tolerance of this level.
    constexpr double pilot_level = 24;
    for (int floors = 0;; ++floors) {
      const double offset = levels_a_floor * floors;
      const double next_floor = std::pow(floor_ratio, floors + 1);
      if (floors == most_floors || largest_initial_state(batch) >= next_floor) return offset;
      const double largest = largest_state(batch, offset + pilot_level);
      if (largest == 0 || largest >= next_floor) return offset;
    }
  }

  const Integrator* faster(const Batch& batch) const override {
    const bool serves =
        tuned_ && tuned_->least_steps(batch) <= most_steps_a_second * times().back();
    return serves ? tuned_.get() : nullptr;
  }

  double least_steps(const Batch& /*batch*/) const override {
    return times().back() / run_->interval / most_samples_a_step;
  }

  bool is_stiff(const Batch& batch, double level) const override {
    return !is_faster(level) && solve(batch, times(), level, true, options_.solver).stiff;
  }

 private:
  struct Solved {
    std::vector<double> numbers;
    bool stiff = false;
  };

  /// A custom model records its outputs after its states. The built-in link has only its states.
  bool has_outputs() const { return recorded_width() > run_->systems->plain.stated; }
  std::size_t recorded_width() const { return run_->systems->plain.recorded().results.size(); }

  double largest_initial_state(const Batch& batch) const {
    const model::System& system = run_->systems->plain;
    return largest_of({batch.inputs, batch.count * system.constants}, system.constants,
                      system.first_state);
  }

  double largest_state(const Batch& batch, double level) const {
    return largest_of(record(batch, times(), level), recorded_width(), 0);
  }

  /// Over rows of so many numbers, whose states begin at `first`. NaN counts for nothing.
  double largest_of(std::span<const double> rows, std::size_t width, std::size_t first) const {
    double largest = 0;
    for (std::size_t row = first; row < rows.size(); row += width) {
      for (const double state : rows.subspan(row, run_->systems->plain.stated))
        largest = std::fmax(largest, std::abs(state));
    }
    return largest;
  }

  /// It lacks the system, the readings and the batch.
  SystemTask task_for(std::span<const double> times, double level) const {
    const int floors = floors_in(level);
    const double tolerance = step_tolerance(level - levels_a_floor * floors);
    return {
        .pieces = run_->pieces.data(),
        .first_pieces = run_->first_pieces.data(),
        .origin = samples_.origin,
        .times = times.data(),
        .count = times.size(),
        .tolerance = tolerance,
        .floor = std::pow(floor_ratio, floors),
        .longest_step = most_samples_a_step * run_->interval,
        .steps_per_second = std::max(most_steps_a_second, most_steps_a_sample / run_->interval) *
                            std::min(1.0, std::sqrt(tolerance_of_full_budget / tolerance))};
  }

  Solved solve(const Batch& batch, std::span<const double> times, double level, bool residuals,
               Solver solver) const {
    const Systems& systems = *run_->systems;
    SystemTask task = task_for(times, level);
    task.system = batch.directions > 0 ? &systems.tangent : &systems.plain;
    task.readings = residuals ? readings_.data() : nullptr;
    task.batch = batch;
    const std::size_t rows = residuals ? readings_.size() : times.size() * recorded_width();
    const std::size_t size = task.sums() ? 1 : rows * (1 + batch.directions);
    Solved solved{std::vector<double>(batch.count * size)};
    task.out = solved.numbers.data();
    std::vector<Ending> endings(task.solutions());
    if (solver == Solver::simd) lanes::current_kernel().interpret(task, endings.data());
    for (std::size_t i = 0; i < endings.size(); ++i) {
      if (solver == Solver::cvode && solve_by_cvode(task, i, false) != Ending::done)
        endings[i] = Ending::stiff;
      if (endings[i] == Ending::stiff) {
        endings[i] = solve_by_cvode(task, i, true);
        solved.stiff |= endings[i] == Ending::done;
      }
      if (endings[i] == Ending::done) continue;
      const std::size_t trajectory = i / task.per_trajectory();
      std::fill_n(&solved.numbers[trajectory * size], size,
                  std::numeric_limits<double>::quiet_NaN());
      i = (trajectory + 1) * task.per_trajectory() - 1;
    }
    return solved;
  }

  std::shared_ptr<const RunData> run_;
  std::unique_ptr<Integrator> tuned_;
  std::vector<Reading> readings_;
};

RunData run_data(const model::Family& family, const recording::Series& series) {
  RunData data;
  for (std::size_t i = 0; i < family.inputs.size(); ++i) {
    std::ranges::copy(interpolate(family.inputs[i], series.input_time, series.input.at(i)),
                      std::back_inserter(data.pieces));
    data.first_pieces.push_back(data.pieces.size());
  }
  for (const std::vector<double>& output : series.value)
    data.scales.push_back(error_scale(family, output));
  if (series.time.size() > 1)
    data.interval = (series.time.back() - series.time.front()) / (series.time.size() - 1.0);
  return data;
}

}  // namespace

std::vector<std::unique_ptr<Integrator>> prepare_interpreted(
    const model::Family& family, const std::vector<const model::TermInfo*>& damping,
    const Equations& equations, std::span<const Window> windows, const Options& options) {
  if (!is_refined(options.solver)) {
    refuse("--solver {} serves only the built-in equations; use simd or cvode",
           name(options.solver));
  }
  const bool tunable = family.torques && family.torques->slots <= model::most_term_slots &&
                       options.solver == Solver::simd;
  std::array<std::shared_ptr<const Systems>, 2> systems;  // for sensors of angles, and of rates
  std::map<const recording::Series*, std::shared_ptr<RunData>> runs;
  std::vector<std::unique_ptr<Integrator>> integrators;
  for (const auto& [series, first, last] : windows) {
    std::shared_ptr<RunData>& run = runs[series];
    if (!run) {
      const bool rates = series->quantity == recording::Quantity::rate;
      if (!systems[rates]) {
        systems[rates] = std::make_shared<Systems>(Systems{
            system_of(family, damping, rates, false), system_of(family, damping, rates, true)});
      }
      run = std::make_shared<RunData>(run_data(family, *series));
      run->systems = systems[rates];
    }
    const Samples samples(*series, first, last);
    integrators.push_back(std::make_unique<InterpretedIntegrator>(
        run, samples, options,
        tunable ? std::make_unique<TunedIntegrator>(equations, samples, options, &family)
                : nullptr));
  }
  return integrators;
}

}  // namespace pendula::integrate
