// A command without physics, shaped like a sweep: a gathered stage, a wide streamed one that
// depends on it, and a check.
#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "search/stage.hpp"

namespace pendula::test {

struct Toy {
  std::size_t tiles = 40;
  std::size_t width = 8;
  double start = 1;
  std::function<void(std::string_view stage, std::size_t task)> on_task = [](auto, auto) {};

  /// Returns the tiles end to end, where they are streamed to.
  std::vector<double> run(search::Runner& runner) const {
    const auto seeds = runner.gather({"seed", 3, [&](std::size_t task) {
                                        on_task("seed", task);
                                        return search::Payload(task, start / 3);
                                      }});
    const auto tile = [&](std::size_t task) {
      on_task("tile", task);
      search::Payload values(width);
      for (std::size_t i = 0; i < width; ++i) {
        values[i] = static_cast<double>(task * width + i) / 7 / seeds[2][1];
      }
      return values;
    };
    std::vector<double> surface;
    runner.stream({"tile", tiles, tile, true}, [&](std::size_t, const search::Payload& values) {
      surface.insert(surface.end(), values.begin(), values.end());
    });
    runner.gather({"check", 1, [&](std::size_t task) {
                     on_task("check", task);
                     return search::Payload();
                   }});
    return surface;
  }

  std::vector<double> expected() const {
    search::SerialRunner serial;
    return Toy{tiles, width, start}.run(serial);
  }
};

}  // namespace pendula::test
