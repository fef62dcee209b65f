// The most fused multiply-adds that one core does in a microsecond, in its widest vectors: alone,
// and with a store for every four of them, as in the step of two links.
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

template <int Stores>
double peak(double factor) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512f")) return peak_avx512<Stores>(factor);
  if (__builtin_cpu_supports("fma")) return peak_avx2<Stores>(factor);
#endif
  return peak_of<2, Stores>(factor);
}

}  // namespace

int main(int count, char** /*words*/) {
  double alone = 0, with_stores = 0;
  for (int run = 0; run < 9; ++run) {
    alone = std::max(alone, peak<0>(0.5 / count));
    with_stores = std::max(with_stores, peak<chains / 4>(0.5 / count));
  }
  std::printf("peak.per_us %g\npeak_with_stores.per_us %g\n", alone, with_stores);
}
