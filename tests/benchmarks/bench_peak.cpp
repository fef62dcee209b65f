// The most fused multiply-adds that one core does in a microsecond, in the vectors of each
// instruction set: alone, and with a store for every four of them, as in the step of two links.
#include <algorithm>
#include <cstdio>
#include <ctime>

namespace {

constexpr int chains = 12;  // enough to hide the latency, and few enough for 16 registers
constexpr long rounds = 20'000'000;

template <int Lanes, int Stores>
[[gnu::always_inline]] inline double peak_of(double factor) {
  using Vector [[gnu::vector_size(8 * Lanes)]] = double;
  Vector sums[chains];
  [[maybe_unused]] volatile Vector stored[chains];
  for (int i = 0; i < chains; ++i) sums[i] = Vector{} + i * factor;
  const std::clock_t start = std::clock();
  for (long round = 0; round < rounds; ++round) {
#pragma GCC unroll 12
    for (Vector& sum : sums) sum = sum * factor + factor;
#pragma GCC unroll 12
    for (int i = 0; i < Stores; ++i) stored[i] = sums[i];
  }
  Vector total{};
#pragma GCC unroll 12
  for (const Vector& sum : sums) total += sum;
  [[maybe_unused]] volatile const Vector kept = total;
  const double microseconds = 1e6 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
  return static_cast<double>(rounds * chains * Lanes) / microseconds;
}

#ifdef __x86_64__
template <int Stores>
[[gnu::target("avx512f,fma")]] double peak_avx512(double factor) {
  return peak_of<8, Stores>(factor);
}
template <int Stores>
[[gnu::target("avx2,fma")]] double peak_avx2(double factor) {
  return peak_of<4, Stores>(factor);
}
#endif

using Peak = double (*)(double factor);

void report(const char* target, Peak alone, Peak with_stores, double factor) {
  double best = 0, best_with_stores = 0;
  for (int run = 0; run < 9; ++run) {
    best = std::max(best, alone(factor));
    best_with_stores = std::max(best_with_stores, with_stores(factor));
  }
  std::printf("peak.%s %g\npeak_with_stores.%s %g\n", target, best, target, best_with_stores);
}

}  // namespace

int main(int count, char** /*words*/) {
  constexpr int stores = chains / 4;
  const double factor = 0.5 / count;
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512f"))
    report("avx512", peak_avx512<0>, peak_avx512<stores>, factor);
  if (__builtin_cpu_supports("fma")) report("avx2", peak_avx2<0>, peak_avx2<stores>, factor);
#endif
  report("baseline", peak_of<2, 0>, peak_of<2, stores>, factor);
}
