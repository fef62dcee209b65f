// The built-in pendulums, on the steppers that are compiled for them.
#pragma once

#include <map>
#include <mutex>

#include "integrate/integrator.hpp"
#include "integrate/schedule.hpp"

namespace pendula::integrate {

class TunedIntegrator final : public Integrator {
 public:
  /// With a `family` of terms, it gives only values, and only by the lanes.
  TunedIntegrator(const Equations& equations, Samples samples, const Options& options,
                  const model::Family* family = nullptr);

  std::vector<double> sums(const Batch& batch, double level) const override;
  std::string gpu_source(int directions) const override;
  cuda::Task gpu_task(cuda::Stream& stream, double level) const override;
  std::vector<double> record(const Batch& batch, std::span<const double> times,
                             double level) const override;
  std::vector<double> probe(const Batch& batch, std::span<const double> times, double level,
                            bool by_cvode) const override;
  LevelRange lane_levels(const Batch& batch, double tolerance) const override;
  double least_steps(const Batch& batch) const override;

 private:
  const Schedule& schedule(double level) const;
  std::vector<double> record_by(Solver solver, const Batch& batch, std::span<const double> times,
                                double level, bool with_rates) const;
  double textbook_step() const;

  Equations equations_;
  const model::Assembly* terms_ = nullptr;
  std::size_t term_inputs_ = 0;
  mutable std::mutex mutex_;
  mutable std::map<double, Schedule> schedules_;
};

}  // namespace pendula::integrate
