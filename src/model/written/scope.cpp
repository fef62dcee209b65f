#include "model/written/scope.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "support/refusal.hpp"
#include "support/suggestion.hpp"

namespace pendula::model {

void Scope::bind(const std::string& name, const Expression& value) {
  if (!can_be_defined(name)) {
    refuse(
        "{}: '{}' cannot be a name in a model. A name has letters, digits and _, begins with no "
        "digit, and is not t, pi or a function",
        definition_.place, name);
  }
  const bool defined = std::ranges::count(definition_.define, name, &Formula::name) > 0;
  if (defined || !values_.emplace(name, value).second) {
    refuse("{}: the name '{}' stands for two things; rename one of them", definition_.place, name);
  }
}

void Scope::bind_time(Symbols& symbols) {
  values_["t"] = symbols.clock + symbols.origin;
  for (std::size_t i = 0; i < definition_.inputs.size(); ++i) {
    const Input& input = definition_.inputs[i];
    const Expression delay = input.delay.text.empty() ? 0.0 : evaluate(input.delay);
    if (symbols.graph.nodes()[symbols.graph.node_of(delay)].varies) {
      input.delay.refuse(0, "only numbers and parameters may be used");
    }
    bind(input.name, symbols.input(i, input.interpolation, delay));
  }
}

Expression Scope::evaluate(const Formula& formula) {
  return parse(formula, [&](const std::string& name, std::size_t offset) {
    return resolve(formula, name, offset);
  });
}

Expression Scope::resolve(const Formula& user, const std::string& name, std::size_t offset) {
  used_.insert(name);
  if (const auto known = values_.find(name); known != values_.end()) return known->second;
  const auto defined = std::ranges::find(definition_.define, name, &Formula::name);
  if (defined == definition_.define.end()) {
    if (std::ranges::count(definition_.reserved, name) > 0) {
      user.refuse(
          offset,
          fmt::format("'{}' is a parameter of the built-in pendulum; give yours another name",
                      name));
    }
    std::set<std::string_view> names;
    for (const auto& [other, value] : values_) names.insert(other);
    for (const Formula& other : definition_.define) names.insert(other.name);
    user.refuse(offset, fmt::format("'{}' is unknown, and a parameter needs a key under "
                                    "[parameters]; {}",
                                    name, support::suggest(name, {names.begin(), names.end()})));
  }
  if (const auto again = std::ranges::find(open_, name); again != open_.end()) {
    user.refuse(offset, fmt::format("the definitions form a cycle: {} needs {}",
                                    fmt::join(again, open_.end(), " needs "), name));
  }
  open_.push_back(name);
  const Expression value = evaluate(*defined);
  open_.pop_back();
  return values_[name] = value;
}

}  // namespace pendula::model
