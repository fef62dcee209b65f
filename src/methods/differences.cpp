// Salamon et al., 4.1: the damping torque that the measured acceleration calls for.
#include <algorithm>
#include <cmath>
#include <numbers>

#include "methods/estimators.hpp"
#include "methods/measured.hpp"
#include "signal/derivatives.hpp"

namespace pendula::methods {
namespace {

using Samples = std::vector<double>;

constexpr int central_points = 25;
constexpr int one_sided_points = fewest_for_differences;
constexpr int averaged_points = 10;

Samples forward_average(std::span<const double> values) {
  return tabulated(values.size() + 1 - averaged_points,
                   [&](std::size_t i) { return mean_of(values.subspan(i, averaged_points)); });
}

/// The paper's schemes are least-squares parabolas, and its derivatives their forward averages.
signal::Derivatives differentiate(std::span<const double> time, std::span<const double> value) {
  signal::Derivatives d = signal::savitzky_golay(time, value, central_points, 2);
  for (std::size_t k = 0; k < central_points / 2; ++k) {
    for (const std::size_t i : {k, time.size() - 1 - k}) {
      const signal::Local end = signal::local_polynomial(time, value, time[i], one_sided_points, 2);
      d.rate[i] = end.rate;
      d.acceleration[i] = end.acceleration;
    }
  }
  return {{}, forward_average(d.rate), forward_average(d.acceleration)};
}

/// `value` as differentiate() would report it if it were an acceleration: delayed and weakened.
Samples filtered_alike(std::span<const double> time, const Samples& value) {
  Samples twice_integrated(time.size());
  double integral = 0;
  for (std::size_t i = 1; i < time.size(); ++i) {
    const double h = time[i] - time[i - 1];
    twice_integrated[i] =
        twice_integrated[i - 1] + h * integral + h * h * (2 * value[i - 1] + value[i]) / 6;
    integral += h * (value[i - 1] + value[i]) / 2;
  }
  return differentiate(time, twice_integrated).acceleration;
}

/// The samples of one stretch of a run.
struct Differences {
  Samples time;
  Eigen::VectorXd rate;
  Eigen::VectorXd acceleration;
  Eigen::VectorXd torque;        ///< what the free terms must supply
  Eigen::MatrixXd unit_torques;  ///< what each of them supplies with a coefficient of 1

  void serialize(auto& archive) { archive(time, rate, acceleration, torque, unit_torques); }
};

/// With weights that rise over the first fifth and fall over the last. Noise cancels from the
/// regression everywhere but at abrupt ends.
problem::Quadratic tapered_sums(const Differences& stretch, const Indices& indices) {
  problem::Linearisation rows{indices, -stretch.torque, stretch.unit_torques};
  const Eigen::Index count = stretch.torque.size();
  for (Eigen::Index i = 0; i < count; ++i) {
    const double inset =
        static_cast<double>(std::min(i + 1, count - i)) / static_cast<double>(count);
    const double weight = std::sin(std::numbers::pi / 2 * std::min(1.0, 5 * inset));
    rows.residuals[i] *= weight;
    rows.jacobian.row(i) *= weight;
  }
  return rows.sums(0, count);
}

double total_torque(const model::Mechanics& mechanics, double angle, double rate) {
  return sum_of(mechanics.resistances({{angle, 0}, {rate, 0}}), &model::Resistance::torque);
}

Differences differences_of(const search::Fit& held, std::size_t run, std::span<const double> time,
                           std::span<const double> angle, Average average) {
  const problem::Run& recorded = held.problem.spec().runs[run];
  const signal::Derivatives measured = differentiate(time, angle);
  const bool aligned = average == Average::aligned;
  const int window = aligned ? std::min(natural_window(recorded.data), 4 * central_points + 1) : 0;
  const Samples rate =
      aligned ? signal::savitzky_golay(time, angle, window, 5).rate : measured.rate;

  // A function of the angle and the rate, as it stands beside the measured acceleration.
  const auto term = [&](const std::function<double(double, double)>& function) -> Eigen::VectorXd {
    const Samples values =
        tabulated(rate.size(), [&](auto i) { return function(angle[i], rate[i]); });
    return as_vector(aligned ? filtered_alike(time, values) : values);
  };

  const Indices indices = free_losses(held.problem);
  const model::Mechanics rest =
      held.problem.mechanics(without(held.point, indices), recorded.rig, run);
  Differences d{aligned ? forward_average(time) : Samples(time.begin(), time.end()),
                term([](double, double omega) { return omega; }), as_vector(measured.acceleration)};
  const Eigen::VectorXd undamped = term([&](double phi, double omega) {
    return rest.accelerate({phi, 0}, {omega, 0})[0];
  });
  d.torque = rest.inertia * (1 + rest.added_inertia) * (d.acceleration - undamped);
  d.unit_torques.resize(d.torque.size(), std::ssize(indices));
  for (Eigen::Index k = 0; const problem::Point& unit : unit_points(held.point, indices)) {
    const model::Mechanics with = held.problem.mechanics(unit, recorded.rig, run);
    d.unit_torques.col(k++) = term([&](double phi, double omega) {
      return total_torque(with, phi, omega) - total_torque(rest, phi, omega);
    });
  }
  return d;
}

/// Q1 is what the other terms leave of the torque, and c1 is that over minus the rate.
problem::Table differences_table(const search::Fit& fit,
                                 const std::vector<std::vector<Differences>>& runs) {
  const bool si = fit.problem.mechanics(fit.point, 0).si;
  problem::Table table{"differences",
                       "The viscous torque and coefficient at each sample",
                       problem::Table::Reach::file,
                       {{"run"},
                        {"time", "s"},
                        {"rate", "rad/s"},
                        {"acceleration", "rad/s^2"},
                        {"Q1", si ? "N m" : "1/s^2"},
                        {"c1", si ? "N m s" : "1/s"}}};
  const std::vector<double> others = transformed(free_losses(fit.problem), [&](std::size_t i) {
    return fit.problem.parameters()[i].term->name == "viscous" ? 0 : fit.point[i];
  });
  for (std::size_t run = 0; run < runs.size(); ++run) {
    for (const Differences& d : runs[run]) {
      const Eigen::VectorXd viscous = d.torque - d.unit_torques.lazyProduct(as_vector(others));
      for (Eigen::Index i = 0; i < viscous.size(); ++i) {
        add_row(table, {fit.problem.spec().runs[run].name},
                {d.time[i], d.rate[i], d.acceleration[i], viscous[i],
                 d.rate[i] == 0 ? NAN : -viscous[i] / d.rate[i]});
      }
    }
  }
  return table;
}

}  // namespace

Fits fit_differences(const Fits& held, const Options& options, tasks::Runner& runner) {
  const auto of_run = [&](const search::Fit& fit, std::size_t run) {
    const recording::Series& data = fit.problem.spec().runs[run].data;
    const Samples angle = true_angles(fit, run).front();
    return transformed(stretches(data, fewest_for_differences), [&](const auto& stretch) {
      return differences_of(fit, run, stretch.of(data.time), stretch.of(angle), options.average);
    });
  };
  const auto results = for_each_run("differences", held, runner, of_run);
  return tabulated(held.size(), [&](std::size_t k) {
    const problem::Problem& problem = held[k].problem;
    problem::Quadratic sums;
    for (const std::vector<Differences>& run : results[k]) {
      for (const Differences& stretch : run) sums.add(tapered_sums(stretch, free_losses(problem)));
    }
    search::Fit fit{problem,
                    solve_within(sums, problem.parameters(), held[k].point, Optimiser::nnls)};
    fit.findings.tables.push_back(differences_table(fit, results[k]));
    return fit;
  });
}

}  // namespace pendula::methods
