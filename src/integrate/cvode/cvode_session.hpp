// CVODES, versions 6 and 7, on plain arrays: Adams' method or BDF, root finding and forward
// sensitivities.
#pragma once

#include <compare>
#include <memory>

namespace pendula::integrate {

/// A system of first-order equations. `columns[0]` is the state, and the rest its sensitivities.
class Flow {
 public:
  virtual ~Flow() = default;
  virtual void rates(double time, const double* state, double* out) const = 0;
  virtual void sensitivity_rates(const double* const* /*columns*/, double* const* /*out*/) const {}
  /// Functions whose fall through zero stops the solver.
  virtual void margins(double time, const double* state, double* out) const = 0;
};

class CvodeSession {
 public:
  enum class Outcome { stepped, root, failed };

  struct Shape {
    int states = 0;
    int margins = 0;
    int directions = 0;  ///< sensitivities
    bool stiff = false;

    auto operator<=>(const Shape&) const = default;
  };

  /// The calling thread's solver of this shape.
  static CvodeSession& of_this_thread(const Shape& shape);

  explicit CvodeSession(const Shape& shape);
  ~CvodeSession();

  /// The state and then each sensitivity: written before restart(), and read after interpolate().
  double* const* columns();

  /// A `longest_step` of 0 is no limit. The absolute tolerance is `floor` times the relative one.
  void restart(const Flow& flow, double time, double tolerance, double longest_step = 0,
               double floor = 1);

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
