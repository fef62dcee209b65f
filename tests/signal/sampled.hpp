#pragma once

#include <cmath>
#include <random>
#include <vector>

namespace pendula::test {

struct Sampled {
  std::vector<double> time;
  std::vector<double> value;
};

/// `function` over `duration` seconds, with seeded noise, and jitter as a share of the interval.
template <class Function>
Sampled sample(const Function& function, double duration, double rate, double noise = 0,
               double jitter = 0) {
  std::mt19937 random(1);
  std::normal_distribution<double> normal;
  std::uniform_real_distribution<double> uniform(-jitter, jitter);
  Sampled sampled;
  for (int i = 0; i <= std::lround(duration * rate); ++i) {
    sampled.time.push_back((i + uniform(random)) / rate);
    sampled.value.push_back(function(sampled.time.back()) + noise * normal(random));
  }
  return sampled;
}

inline Sampled without(const Sampled& all, double from, double to) {
  Sampled rest;
  for (std::size_t i = 0; i < all.time.size(); ++i) {
    if (all.time[i] > from && all.time[i] < to) continue;
    rest.time.push_back(all.time[i]);
    rest.value.push_back(all.value[i]);
  }
  return rest;
}

}  // namespace pendula::test
