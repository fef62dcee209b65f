// What the copies of a Problem share, and what it asks of each segment. Private to this module.
#pragma once

#include <algorithm>

#include "integrate/cuda/objectives.hpp"
#include "problem/normal.hpp"
#include "problem/parameters/coefficients.hpp"

namespace pendula::problem {

/// One segment's inputs at several points, and perhaps their derivatives.
struct Inputs {
  std::size_t count = 0;
  int directions = 0;
  std::vector<double> values;
  std::vector<double> seeds;

  integrate::Batch batch() const { return {count, values.data(), directions, seeds.data()}; }
};

struct Problem::Data {
  Data(Spec&& its_spec, std::vector<Segment> its_segments)
      : spec(std::move(its_spec)), segments(std::move(its_segments)), layout(spec, segments) {
    const auto windows = transformed(segments, [&](const Segment& segment) {
      return integrate::Window{&spec.runs[segment.run].data, segment.first, segment.last};
    });
    std::ranges::move(prepare(windows), std::back_inserter(integrators));
  }

  std::vector<std::unique_ptr<integrate::Integrator>> prepare(
      std::span<const integrate::Window> windows) const {
    const auto damping = transformed(layout.terms, &Layout::Term::info);
    return integrate::prepare(family, damping, windows, spec.solver);
  }

  template <class T, class At>
  void fill(std::size_t segment, const At& at, T* out) const {
    const std::size_t rig = spec.runs[segments[segment].run].rig;
    fill_inputs(layout, family, layout.rigs[rig], spec.rigs[rig].build, layout.starts[segment], at,
                out);
  }

  Inputs inputs(std::size_t segment, std::span<const Point> points) const {
    const std::size_t size = family.constants();
    Inputs result{points.size(), 0, std::vector<double>(points.size() * size)};
    for (std::size_t n = 0; n < points.size(); ++n) {
      const auto at = [&](std::size_t index) { return points[n][index]; };
      fill(segment, at, &result.values[n * size]);
    }
    return result;
  }

  /// With a direction for each of the parameters `free`.
  Inputs seeded_inputs(std::size_t segment, std::span<const Point> points,
                       const std::vector<std::size_t>& free) const {
    using Number = model::Dual<double, 1>;
    Inputs result = inputs(segment, points);
    result.directions = static_cast<int>(free.size());
    result.seeds.resize(result.values.size() * free.size());
    std::vector<Number> row(family.constants());
    for (std::size_t n = 0; n < points.size(); ++n) {
      for (std::size_t d = 0; d < free.size(); ++d) {
        const auto at = [&](std::size_t index) {
          return Number(points[n][index], [&](int) { return index == free[d] ? 1.0 : 0.0; });
        };
        fill(segment, at, row.data());
        for (std::size_t i = 0; i < row.size(); ++i) {
          result.seeds[(n * row.size() + i) * free.size() + d] = row[i].slope[0];
        }
      }
    }
    return result;
  }

  const Layout::Rig& rig_of(std::size_t segment) const {
    return layout.rigs[spec.runs[segments[segment].run].rig];
  }

  /// The integrators sum the plain residuals. Corrected ones are taken from the recorded motion.
  bool is_corrected(std::size_t segment) const {
    return std::ranges::any_of(rig_of(segment).corrections, [](auto& index) { return !!index; });
  }

  Linearisation residuals(std::size_t segment, const Point& point, double level) const;
  Linearisation custom_residuals(std::size_t segment, const Point& point, double level) const;
  std::vector<NormalEquations::Block> blocks(std::size_t segment, std::span<const Point> points,
                                             double level, integrate::Device device = {}) const;
  /// Throws InputError if the segment has corrections, and they or its offset are axes.
  integrate::cuda::Segment gpu_segment(std::size_t index,
                                       std::span<const integrate::cuda::Formula> point,
                                       double level) const;

  Spec spec;
  const model::Family& family = spec.family();
  std::vector<Segment> segments;
  Layout layout;
  std::vector<std::shared_ptr<const integrate::Integrator>> integrators;
};

}  // namespace pendula::problem
