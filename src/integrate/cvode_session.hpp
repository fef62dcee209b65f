// CVODES, versions 6 and 7, on plain arrays: Adams' method, root finding and forward sensitivities.
#pragma once

#include <memory>

namespace pendula::integrate {

/// A system of first-order equations. `columns[0]` is the state, and the rest its sensitivities.
class Flow {
 public:
  virtual ~Flow() = default;
  virtual void rates(const double* state, double* out) const = 0;
  virtual void sensitivity_rates(const double* const* columns, double* const* out) const = 0;
  /// Functions whose fall through zero stops the solver.
  virtual void margins(const double* state, double* out) const = 0;
};

class CvodeSession {
 public:
  enum class Outcome { stepped, root, failed };

  /// The calling thread's solver for a pendulum of so many links and sensitivities.
  static CvodeSession& of_this_thread(int links, int directions);

  CvodeSession(int links, int directions);
  ~CvodeSession();

  /// The state and then each sensitivity: written before restart(), and read after interpolate().
  double* const* columns();

  void restart(const Flow& flow, double time, double tolerance);

  /// Takes one step, or a part of one if a margin ends within it, and gives the time reached.
  Outcome step(double towards, double& reached);

  /// Fills the columns for a time within the last step.
  void interpolate(double time);

  /// Whether this margin was one that ended the last step.
  bool margin_ended(int index) const;

 private:
  struct Handles;
  std::unique_ptr<Handles> handles_;
};

}  // namespace pendula::integrate
