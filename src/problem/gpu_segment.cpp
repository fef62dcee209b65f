#include "problem/gpu_segment.hpp"

#include <fmt/format.h>

#include "integrate/schedule.hpp"
#include "pendula/error.hpp"
#include "problem/parameters/coefficients.hpp"
#include "problem/parameters/corrections.hpp"

namespace pendula::problem {
namespace {

using integrate::cuda::Formula;

/// Samples whose plain residuals, with no offset, are the corrected residuals of `data`.
recording::Series corrected_samples(recording::Series data, const std::vector<double>& times,
                                    const Corrections& corrections, double offset) {
  data.time = corrections.model_times(times);
  data.weight.resize(1, std::vector(times.size(), 1.0));
  for (std::size_t i = 0; i < times.size(); ++i) {
    const bool rates = data.quantity == recording::Quantity::rate;
    const double gain = corrections.value[scale] * (rates ? corrections.pace(times[i]) : 1);
    data.value[0][i] = (data.value[0][i] - offset - corrections.reading(0, times[i])) / gain;
    data.weight[0][i] *= gain;
  }
  return data;
}

}  // namespace

integrate::cuda::Segment gpu_segment(const Spec& spec, const Layout& layout, std::size_t run,
                                     const Layout::Start& start,
                                     const integrate::TunedIntegrator& integrator, int level,
                                     std::span<const Formula> point) {
  const integrate::InputLayout places{spec.links};
  const Layout::Rig& rig = layout.rigs[spec.runs[run].rig];
  integrate::cuda::Segment segment{integrator.equations(), integrate::lane_step(level),
                                   integrator.schedule(level), run,
                                   std::vector<Formula>(places.size())};
  const auto at = [&](std::size_t index) { return point[index]; };
  fill_inputs(layout, spec.family(), rig, spec.rigs[spec.runs[run].rig].build, start, at,
              segment.inputs.data());
  if (rig.corrections == decltype(rig.corrections){}) return segment;

  // All nodes share the samples, so only what is held can be moved into them.
  Point held(point.size());
  const auto hold = [&](std::size_t index) {
    if (point[index].is_constant()) return held[index] = point[index].constant();
    throw InputError(fmt::format(
        "--device gpu: in a model with corrections, '{}' cannot be an axis; use --device cpu",
        layout.parameters[index].name));
  };
  for (const std::optional<std::size_t>& index : rig.corrections) {
    if (index) hold(*index);
  }
  const double offset = hold(start.offset[0]);
  const recording::Series samples =
      corrected_samples(spec.runs[run].data, integrator.times(), {rig, held}, offset);
  segment.schedule = std::make_shared<integrate::Schedule>(
      integrate::Samples(samples, 0, samples.time.size()), segment.equations, segment.step);
  segment.inputs[places.offset(0)] = 0.0;
  return segment;
}

}  // namespace pendula::problem
