#include "model/term_info.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <vector>

#include "model/terms.hpp"
#include "support/refusal.hpp"

namespace pendula::model {

std::span<const TermInfo> term_catalog() { return Terms::infos; }

int index_of(const TermInfo& term) { return static_cast<int>(&term - Terms::infos.data()); }

const TermInfo& find_term(std::string_view name, int links) {
  std::vector<std::string_view> choices;
  for (const TermInfo& term : term_catalog()) {
    if (!term.serves(links)) continue;
    if (term.name == name) return term;
    choices.push_back(term.name);
  }
  refuse("damping '{}' is not a term of {}; choose from {}", name,
         links == 1 ? "one link" : "two links", fmt::join(choices, ", "));
}

}  // namespace pendula::model
