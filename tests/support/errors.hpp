#pragma once

#include <gtest/gtest.h>

#include <initializer_list>
#include <string_view>

#include "pendula/error.hpp"

namespace pendula::test {

/// Succeeds if `action` throws an InputError whose message holds each of `words`.
template <class Action>
testing::AssertionResult refuses(const Action& action,
                                 std::initializer_list<std::string_view> words) {
  try {
    action();
  } catch (const InputError& error) {
    for (const std::string_view word : words) {
      if (std::string_view(error.what()).find(word) == std::string_view::npos) {
        return testing::AssertionFailure() << "no '" << word << "' in: " << error.what();
      }
    }
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << "the input was accepted";
}

}  // namespace pendula::test
