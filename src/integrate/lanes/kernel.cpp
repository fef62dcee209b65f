// The kernel itself, compiled once for each instruction set.
#include "integrate/lanes/kernel.hpp"

#include "integrate/lanes/dormand_prince.hpp"
#include "integrate/lanes/pack.hpp"
#include "integrate/lanes/trajectory.hpp"
#include "model/written/link.hpp"

namespace pendula::integrate::lanes {
namespace {

/// The trajectories [first, first + count) of a batch, which share the lanes of a V.
template <class V>
struct Group {
  std::size_t first;
  std::size_t count;

  Group(const Batch& batch, std::size_t its_first)
      : first(its_first), count(batch.count - first < V::lanes ? batch.count - first : V::lanes) {}

  /// Idle lanes repeat the last trajectory.
  V gather(const double* values, std::size_t stride) const {
    return V::of_lanes([&](std::size_t lane) {
      return values[(first + (lane < count ? lane : count - 1)) * stride];
    });
  }

  void scatter(const V& value, double* values, std::size_t stride) const {
    double buffer[V::lanes];
    value.store(buffer);
    for (std::size_t lane = 0; lane < count; ++lane) values[(first + lane) * stride] = buffer[lane];
  }
};

template <class Model, class V>
[[gnu::noinline]] InitialValueProblem<Model> initial_value_problem(const TimeGrid& grid,
                                                                   const Batch& batch,
                                                                   const Group<V>& group) {
  using T = typename Model::Number;
  const std::size_t size = InputLayout{Model::links}.size() + grid.term_inputs;
  const int n = batch.directions;
  const auto read = [&](int input) {
    const V value = group.gather(batch.inputs + input, size);
    if constexpr (model::directions<T> == 0) {
      return value;
    } else if constexpr (V::lanes == 1) {
      const double* seeds = batch.seeds + (group.first * size + input) * n;
      const auto seed = [&](int i) { return i < n ? seeds[i] : 0; };
      return T(value,
               [&](int) { return Pack<model::directions<T> / Vector::size>::of_lanes(seed); });
    } else {
      return T(value, [&](int i) {
        return i < n ? group.gather(batch.seeds + input * n + i, size * n) : V(0.0);
      });
    }
  };
  InitialValueProblem<Model> start(grid.equations, read);
  if constexpr (requires { start.model.bind(*grid.terms, 0, read); }) {
    start.model.bind(*grid.terms, grid.term_inputs,
                     [&](int i) { return read(size - grid.term_inputs + i); });
  }
  return start;
}

template <class Model>
[[gnu::noinline, gnu::flatten]] void accumulate(const TimeGrid& grid, const Batch& batch,
                                                const Rows& rows, double* out) {
  using T = typename Model::Number;
  using V = model::Value<T>;
  const std::size_t size = sums_size(batch.directions);
  for (std::size_t first = 0; first < batch.count; first += V::lanes) {
    const Group<V> group(batch, first);
    const Sums<T> sums =
        sum_residuals(grid, initial_value_problem<Model>(grid, batch, group), rows);
    sums.report(batch.directions, [&](int i, const V& sum) { group.scatter(sum, out + i, size); });
  }
}

template <class Model>
[[gnu::noinline, gnu::flatten]] void sample(const TimeGrid& grid, const Batch& batch,
                                            const Times& times, double* out) {
  using T = typename Model::Number;
  using V = model::Value<T>;
  const std::size_t width = 1 + batch.directions;
  const std::size_t quantities = times.with_rates ? 2 : 1;
  const std::size_t size = times.count * Model::links * quantities * width;
  const double per_step = 1 / grid.step;
  for (std::size_t first = 0; first < batch.count; first += V::lanes) {
    const Group<V> group(batch, first);
    const auto write = [&](const T& number, double* entry) {
      group.scatter(model::value_of(number), entry, size);
      if constexpr (model::directions<T> != 0) {
        for (int i = 0; i < batch.directions; ++i)
          group.scatter(number.along(i), entry + 1 + i, size);
      }
    };
    std::size_t next = 0;
    const auto observe = [&]<std::size_t N>(std::size_t n, const Jets<Model, N>& before,
                                            const Jets<Model, N>& after) {
      constexpr double steps = steps_between_knots(N);
      for (; next < times.count; ++next) {
        const double u = times.values[next] * (per_step / steps) - static_cast<double>(n);
        if (u >= 1 && n + 1 < grid.intervals) break;
        for (const bool rate : {false, true}) {
          if (rate && !times.with_rates) break;
          const auto basis = hermite_basis<N>(u, rate, steps);
          for (int link = 0; link < Model::links; ++link) {
            // From the change of angle, so that rounding leaves a link at rest as it is.
            T sum = basis[N] * (after[link][0] - before[link][0]);
            for (std::size_t k = 1; k < N; ++k)
              sum = sum + basis[k] * before[link][k] + basis[N + k] * after[link][k];
            write(rate ? per_step * sum : before[link][0] + sum,
                  out + ((next * Model::links + link) * quantities + rate) * width);
          }
        }
      }
    };
    integrate(grid, initial_value_problem<Model>(grid, batch, group), observe);
  }
}

/// The multistep method has registers for four vectors, and its derivatives are few enough to leave
/// the lanes to the starts. Those of two links fill the lanes themselves.
template <int Links>
constexpr bool is_light = model::Linkage<Links, double>::suits_multistep;
template <int Links>
using Values = model::Linkage<Links, Pack<is_light<Links> ? 4 : 2>>;
template <int Links, int Directions = max_directions(Links)>
using Slopes = model::Linkage<
    Links,
    std::conditional_t<is_light<Links>, model::Dual<Pack<1>, Directions>,
                       model::Dual<Lane, 1, Pack<(Directions + Vector::size - 1) / Vector::size>>>>;

void sums(const TimeGrid& grid, const Batch& batch, const Rows& rows, double* out) {
  if (grid.terms != nullptr) return accumulate<model::WrittenLink<Pack<4>>>(grid, batch, rows, out);
  model::for_links(grid.equations.links, [&]<int Links>() {
    constexpr int few = is_light<Links> ? 3 : 16;  // two links then have three terms at each joint
    if (batch.directions == 0) return accumulate<Values<Links>>(grid, batch, rows, out);
    if (batch.directions <= few) return accumulate<Slopes<Links, few>>(grid, batch, rows, out);
    if constexpr (is_light<Links>) {  // a profile fits ω0, the initial state and the offset
      if (batch.directions == 4) return accumulate<Slopes<Links, 4>>(grid, batch, rows, out);
    }
    accumulate<Slopes<Links>>(grid, batch, rows, out);
  });
}

void record(const TimeGrid& grid, const Batch& batch, const Times& times, double* out) {
  if (grid.terms != nullptr) return sample<model::WrittenLink<Pack<4>>>(grid, batch, times, out);
  model::for_links(grid.equations.links, [&]<int Links>() {
    if (batch.directions == 0) return sample<Values<Links>>(grid, batch, times, out);
    sample<Slopes<Links>>(grid, batch, times, out);
  });
}

/// Wide blocks share the cost of each instruction's dispatch, and narrow ones waste fewer lanes.
void interpret(const SystemTask& task, Ending* endings) {
  std::size_t first = 0;
  for (; first + 2 * Pack<2>::lanes < task.solutions(); first += Pack<8>::lanes) {
    DormandPrince<Pack<8>>(task, first, endings + first).run();
  }
  for (; first < task.solutions(); first += Pack<2>::lanes)
    DormandPrince<Pack<2>>(task, first, endings + first).run();
}

}  // namespace

// The build names the instruction set.
const Kernel PENDULA_KERNEL{sums, record, interpret};

}  // namespace pendula::integrate::lanes
