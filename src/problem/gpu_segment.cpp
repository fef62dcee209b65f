// A segment as the GPU takes it, with its inputs as formulas of the node.

#include "problem/data.hpp"
#include "problem/parameters/corrections.hpp"
#include "support/refusal.hpp"

namespace pendula::problem {
namespace {

using integrate::cuda::Formula;

/// Samples whose plain residuals, with no offset, are the corrected residuals of `data`.
recording::Series corrected_samples(recording::Series data, const std::vector<double>& times,
                                    const Corrections& corrections, double offset) {
  const double origin = data.time.front();
  data.time = corrections.model_times(times);
  for (double& time : data.time) time += origin;
  data.fill_weights();
  for (std::size_t i = 0; i < times.size(); ++i) {
    const bool rates = data.quantity == recording::Quantity::rate;
    const double gain = corrections.gain(times[i]) * (rates ? corrections.pace(times[i]) : 1);
    data.value[0][i] = (data.value[0][i] - offset - corrections.reading(0, times[i])) / gain;
    data.weight[0][i] *= gain;
  }
  return data;
}

}  // namespace

integrate::cuda::Segment Problem::Data::gpu_segment(std::size_t index,
                                                    std::span<const Formula> point,
                                                    double level) const {
  const std::size_t run = segments[index].run;
  integrate::cuda::Segment segment{integrators[index], level, run,
                                   std::vector<Formula>(family.constants())};
  fill(
      index, [&](std::size_t parameter) { return point[parameter]; }, segment.inputs.data());
  if (!is_corrected(index)) return segment;

  // All nodes share the samples, so only what is held can be moved into them.
  Point held(point.size());
  const auto hold = [&](std::size_t parameter) {
    if (point[parameter].is_constant()) return held[parameter] = point[parameter].constant();
    refuse("--device gpu: in a model with corrections, '{}' cannot be an axis; use --device cpu",
           layout.parameters[parameter].name);
  };
  for (const std::optional<std::size_t>& parameter : rig_of(index).corrections) {
    if (parameter) hold(*parameter);
  }
  const double offset = hold(layout.starts[index].offset[0]);
  struct Corrected {
    recording::Series samples;
    std::unique_ptr<integrate::Integrator> integrator;
  };
  const auto own = std::make_shared<Corrected>();
  own->samples = corrected_samples(spec.runs[run].data, integrators[index]->times(),
                                   {rig_of(index), held}, offset);
  const integrate::Window whole{&own->samples, 0, own->samples.time.size()};
  own->integrator = std::move(prepare({&whole, 1}).front());
  segment.integrator = {own, own->integrator.get()};
  segment.inputs[integrate::InputLayout{1}.offset(0)] = 0.0;
  return segment;
}

}  // namespace pendula::problem
