#include "integrate/cuda/source.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <bit>

#include "model/linkage.hpp"

namespace pendula::integrate::cuda {
namespace {

/// The headers' functions that a CPU calls out of line. A call would move the caller's state from
/// the GPU's registers into its memory, but derivatives do not fit there anyway.
std::string_view inlining(bool derivatives) {
  return derivatives ? "#define PENDULA_OUT_OF_LINE __noinline__\n"
                     : "#define PENDULA_OUT_OF_LINE __forceinline__\n";
}

/// Declares an array, and returns what initialises the std::vector of standard.hpp with it.
std::string declare(std::string& source, std::string_view type, std::string_view name,
                    const auto& items) {
  if (items.empty()) return "{}";
  source += fmt::format("constexpr {} {}[] = {{{}}};\n", type, name, fmt::join(items, ", "));
  return fmt::format("{{{}, {}}}", name, items.size());
}

/// It works on a copy of the slots, which the compiler keeps in registers, and stores only those
/// that last.
std::string code_of(const model::Program& program, const std::vector<std::uint32_t>& lasting) {
  std::string code;
  for (const auto& [operation, a, b, c, result] : program.code) {
    code += fmt::format("s[{}] = apply(Operation({}), s[{}], s[{}], s[{}]);\n", result,
                        static_cast<int>(operation), a, b, c);
  }
  for (const std::uint32_t slot : lasting) code += fmt::format("slots[{0}] = s[{0}];\n", slot);
  return code;
}

/// The function that takes the interpreter's place.
std::string execute_of(const model::Assembly& assembly) {
  std::string code = "void execute(const Program& program, double* slots) {\n";
  std::vector<std::string> copies;
  for (std::size_t i = 0; i < assembly.slots; ++i) copies.push_back(fmt::format("slots[{}]", i));
  std::vector<std::uint32_t> constants;
  for (const auto& [slot, number] : assembly.numbers) {
    copies[slot] = fmt::format("__longlong_as_double({:#x})", std::bit_cast<std::uint64_t>(number));
    constants.push_back(slot);
  }
  for (const model::Instruction& step : assembly.prologue.code) constants.push_back(step.result);
  code += fmt::format("double s[] = {{{}}};\n", fmt::join(copies, ", "));
  for (std::size_t i = 0; i < assembly.programs.size(); ++i) {
    code += fmt::format("if (&program == programs + {}) {{\n{}}} else ", i,
                        code_of(assembly.programs[i], assembly.programs[i].results));
  }
  return fmt::format("__noinline__ {}{{\n{}}}\n}}\n", code, code_of(assembly.prologue, constants));
}

}  // namespace

std::string source_of(const model::Equations& equations, int directions) {
  // More blocks on a multiprocessor hide more waiting, but leave each thread fewer registers.
  const int blocks = directions > 0 || !is_multistep(equations) ? 2 : equations.dry ? 4 : 6;
  const std::string number =
      directions == 0 ? "lanes::Lane" : fmt::format("model::Dual<lanes::Lane, {}>", directions);
  return fmt::format(R"({0}#include "integrate/cuda/kernel.hpp"
namespace pendula::integrate::cuda {{
extern "C" __global__ void __launch_bounds__(block_size, {1}) integrate(Arguments arguments) {{
  integrate_pendulum<model::Linkage<{2}, {3}>>(arguments.tasks[blockIdx.y], {{{2}, {4}, {5}}});
}}
}})",
                     inlining(directions > 0), blocks, equations.links, number, equations.dry,
                     equations.loaded);
}

std::string source_of(const model::System& system) {
  std::string tables;
  std::vector<std::string> switches, programs;
  for (const auto& [jumps, sticks] : system.switches)
    switches.push_back(fmt::format("{{{}, {}}}", jumps, sticks));
  for (const model::Program& program : system.assembly.programs) {
    const std::string name = fmt::format("results{}", programs.size());
    programs.push_back(
        fmt::format("{{{{}}, {}}}", declare(tables, "std::uint32_t", name, program.results)));
  }
  const std::string members = fmt::format(
      "{}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {{{}, {{}}, {{}}, {}}}", system.stated,
      system.order, system.size, system.constants, system.first_state, system.inputs,
      declare(tables, "System::Switch", "switches", switches),
      declare(tables, "std::size_t", "sensed", system.sensed_states), system.constant, system.mode,
      system.piece, system.assembly.slots, declare(tables, "Program", "programs", programs));

  // A solution that is given up leaves NaN.
  return fmt::format(R"({}#define PENDULA_SLOTS {}
#define PENDULA_STATES {}
#include "model/system.hpp"
namespace pendula::model {{
{}constexpr System the_system{{{}}};
{}}}
#include "integrate/cuda/kernel.hpp"
#include "integrate/lanes/dormand_prince.hpp"
namespace pendula::integrate::cuda {{
extern "C" __global__ void __launch_bounds__(block_size) integrate(Arguments arguments) {{
  const Task& task = arguments.tasks[blockIdx.y];
  SystemTask own = task.system;
  own.system = &model::the_system;
  own.batch = task.batch;
  own.out = own.sums() ? task.sums : task.table;
  if (this_thread() >= own.solutions()) return;
  Ending ending = Ending::done;
  lanes::DormandPrince<double>(own, this_thread(), &ending).run();
  if (ending != Ending::done && own.sums()) own.out[this_thread()] = std::nan("");
}}
}})",
                     inlining(false), system.assembly.slots,
                     system.size + system.switches.size() + system.inputs, tables, members,
                     execute_of(system.assembly));
}

}  // namespace pendula::integrate::cuda
