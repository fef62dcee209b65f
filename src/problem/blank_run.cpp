#include "problem/blank_run.hpp"

#include <fmt/format.h>

#include <cmath>

#include "support/refusal.hpp"

namespace pendula::problem {

recording::Series blank_run(const model::Family& family, const std::vector<model::Formula>& inputs,
                            double sample_rate, std::size_t first, std::size_t last) {
  std::vector<double> times;
  for (std::size_t i = first; i < last; ++i) times.push_back(static_cast<double>(i) / sample_rate);
  return blank_run(family, inputs, times);
}

recording::Series blank_run(const model::Family& family, const std::vector<model::Formula>& inputs,
                            const std::vector<double>& times) {
  if (inputs.size() != family.inputs.size()) {
    refuse("[simulate] needs the model's inputs, such as inputs = {{ {} = \"sin(3 * t)\" }}",
           family.inputs.front().name);
  }
  recording::Series data{
      .time = times,
      .value = std::vector(family.outputs.size(), std::vector<double>(times.size()))};
  for (const model::Formula& formula : inputs) {
    model::Graph graph(false);
    const model::Expression time = graph.symbol(true);
    const model::Expression input =
        parse(formula, [&](const std::string& name, std::size_t offset) {
          if (name != "t") formula.refuse(offset, "an input can depend only on t");
          return time;
        });
    const model::Assembly assembly = assemble(graph, {time}, {{input}});
    std::vector<double>& values = data.input.emplace_back();
    for (const double t : data.time) {
      values.push_back(assembly.evaluate(assembly.programs.front(), {t}).front());
      if (!std::isfinite(values.back()))
        formula.refuse(0, fmt::format("there is no finite value at t = {:g}", t));
    }
    data.input_time = data.time;
  }
  return data;
}

}  // namespace pendula::problem
