// The keys of `[model]` in which a user writes terms or equations.
#include <fmt/format.h>

#include <algorithm>

#include "study/tables.hpp"
#include "support/refusal.hpp"

namespace pendula::study {
namespace {

const std::vector<std::string_view> interpolation_names{"hold", "linear", "cubic"};

model::Formula read_formula(const Value& value) { return {value.key, value.text(), value.place}; }

std::vector<model::Formula> read_formulas(const Value& table) {
  if (table.kind != Value::Kind::table)
    table.refuse("must be a table, as in { name = \"expression\" }");
  return transformed(table.children, read_formula);
}

/// `u = {}`, or only the name in a list, is a linear input.
std::vector<model::Input> read_inputs(const Value& inputs) {
  std::vector<model::Input> all;
  if (inputs.kind != Value::Kind::table) {
    for (const Value& word : inputs.words()) all.push_back({word.text()});
    return all;
  }
  for (const Value& table : inputs.children) {
    table.allow({"interpolation", "delay", "derivative", "smoothing"});
    model::Input& input = all.emplace_back(model::Input{table.key});
    if (const Value* how = table.find("interpolation")) {
      input.interpolation = static_cast<model::Interpolation>(how->choice(interpolation_names));
    }
    if (const Value* delay = table.find("delay")) input.delay = read_formula(*delay);
    if (const Value* order = table.find("derivative"))
      input.derivative = static_cast<int>(order->whole(0, 2));
    if (const Value* window = table.find("smoothing"))
      input.smoothing = window->number(Sign::nonnegative);
  }
  return all;
}

std::string write_input(const model::Input& input) {
  std::string text =
      fmt::format("{} = {{ interpolation = {}", input.name,
                  quote(interpolation_names.at(static_cast<std::size_t>(input.interpolation))));
  if (!input.delay.text.empty()) text += ", delay = " + quote(input.delay.text);
  if (input.derivative > 0) text += fmt::format(", derivative = {}", input.derivative);
  if (input.smoothing > 0) text += fmt::format(", smoothing = {}", input.smoothing);
  return text + " }";
}

/// Beside terms, the names of the pendulum's own parameters are taken. Those of a built-in term
/// that it lacks are not.
std::vector<std::string> taken_names(const problem::Spec& spec) {
  std::vector<std::string> names = problem::parameter_names(model::linkage(1));
  for (const model::TermInfo& term : model::term_catalog()) {
    if (!term.one_link || std::ranges::count(spec.damping, term.name) > 0) continue;
    std::erase(names, term.alpha);
    std::erase(names, term.si);
  }
  if (!spec.is_overall())
    std::erase_if(names, [](const std::string& name) { return name == "p1" || name == "p2"; });
  return names;
}

/// In the order of the file.
std::vector<std::string> declared_names(const Value& root, std::vector<std::string> taken) {
  std::vector<const Value*> tables{root.find("parameters"), root.find("sweep")};
  if (const Value* rigs = root.find("rig")) {
    if (rigs->kind == Value::Kind::table) tables.push_back(rigs->find("parameters"));
    for (const Value& rig : rigs->children) tables.push_back(rig.find("parameters"));
  }
  const auto first = std::ssize(taken);
  for (const Value* table : tables) {
    if (table == nullptr) continue;
    for (const Value& value : table->children) {
      if (std::ranges::count(taken, value.key) == 0) taken.push_back(value.key);
    }
  }
  return {taken.begin() + first, taken.end()};
}

}  // namespace

std::vector<std::string_view> definition_keys() {
  std::vector<std::string_view> keys{"coordinates", "inputs", "lagrangian"};
  for (const auto& [key, table] : model::formula_tables) keys.push_back(key);
  return keys;
}

std::string write_formulas(const std::vector<model::Formula>& formulas) {
  return write_inline(formulas, [](const model::Formula& formula) {
    const bool bare = model::can_be_defined(formula.name);
    return (bare ? formula.name : quote(formula.name)) + " = " + quote(formula.text);
  });
}

void read_definition(Study& study, const Value& root) {
  problem::Spec& spec = study.spec;
  const Value* table = root.find("model");
  const bool whole = !spec.family().is_pendulum();
  if (table == nullptr && whole)
    refuse("--kind custom needs a study; `pendula init --model driven` writes one");
  if (table == nullptr) return;
  model::Definition definition{.place = table->place};
  for (const std::string_view key : definition_keys()) {
    const Value* value = table->find(key);
    if (value == nullptr) continue;
    if (whole && key == "terms")
      value->refuse("terms join the built-in link; write these into the forces or accelerations");
    const bool serves_terms =
        key == "terms" || (table->find("terms") != nullptr && (key == "inputs" || key == "define"));
    if (!whole && !(serves_terms && spec.family().has_omega0)) {
      value->refuse(
          "this needs kind = \"custom\"; only one link takes terms, with inputs and define beside "
          "them");
    }
  }
  if (const Value* names = table->find("coordinates"))
    definition.coordinates = transformed(names->words(), &Value::text);
  if (const Value* inputs = table->find("inputs")) definition.inputs = read_inputs(*inputs);
  if (const Value* lagrangian = table->find("lagrangian"))
    definition.lagrangian = read_formula(*lagrangian);
  for (const auto& [key, member] : model::formula_tables) {
    if (const Value* formulas = table->find(key)) definition.*member = read_formulas(*formulas);
  }
  if (whole && !definition.is_whole_model())
    table->refuse("a custom model needs at least one coordinate");
  if (!whole && definition.terms.empty()) return;
  if (!whole) definition.reserved = taken_names(spec);
  definition.declared = declared_names(root, definition.reserved);
  spec.written = model::family_of(std::move(definition));
  spec.links = static_cast<int>(spec.written->outputs.size());
}

std::string write_definition(const model::Definition& definition) {
  std::string text = write_key("coordinates", write_list(definition.coordinates, quote)) +
                     write_key("inputs", write_inline(definition.inputs, write_input));
  if (!definition.lagrangian.text.empty())
    text += write_key("lagrangian", quote(definition.lagrangian.text));
  for (const auto& [key, member] : model::formula_tables)
    text += write_key(key, write_formulas(definition.*member));
  return text;
}

}  // namespace pendula::study
