#include "driver/device.hpp"

#include "integrate/cuda/objectives.hpp"
#include "support/refusal.hpp"

namespace pendula::driver {

integrate::Device prepare_device(const study::Study& study, const Part& part) {
  if (study.device == integrate::Device::cpu) return study.device;
  if (const integrate::Solver solver = study.spec.solver.solver;
      solver != integrate::Solver::simd) {
    refuse("--device gpu has only the solver simd, not {}; use --solver simd, or --device cpu",
           name(solver));
  }
  // A trial runs on the login node, which seldom has a card.
  if (part.kind == Part::Kind::trial) return integrate::Device::cpu;
  // An array's preparation computes no tile or start, and its merge only those that the array left
  // undone.
  if (part.kind == Part::Kind::whole || part.kind == Part::Kind::share)
    integrate::cuda::open_card();
  return study.device;
}

}  // namespace pendula::driver
