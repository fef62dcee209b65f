#include "integrate/cvode/cvode_session.hpp"

#include <cvodes/cvodes.h>
#include <nvector/nvector_serial.h>
#include <sunlinsol/sunlinsol_dense.h>
#include <sunmatrix/sunmatrix_dense.h>
#include <sunnonlinsol/sunnonlinsol_fixedpoint.h>

#include <array>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

#include "integrate/cvode/short_vector.hpp"
#include "integrate/inputs.hpp"

namespace pendula::integrate {
namespace {

void require_success(int flag, const char* call) {
  if (flag < 0) throw std::runtime_error(std::string("CVODES failed in ") + call);
}

const Flow& flow_of(void* data) { return **static_cast<const Flow**>(data); }

int call_rates(sunrealtype time, N_Vector state, N_Vector out, void* data) {
  flow_of(data).rates(time, NV_DATA_S(state), NV_DATA_S(out));
  return 0;
}

int call_margins(sunrealtype time, N_Vector state, sunrealtype* out, void* data) {
  flow_of(data).margins(time, NV_DATA_S(state), out);
  return 0;
}

int call_sensitivity_rates(int count, sunrealtype /*time*/, N_Vector state, N_Vector /*rates*/,
                           N_Vector* sensitivities, N_Vector* out, void* data, N_Vector /*scratch*/,
                           N_Vector /*more_scratch*/) {
  std::array<const double*, 1 + max_directions(2)> columns{NV_DATA_S(state)};
  std::array<double*, max_directions(2)> results{};
  for (int i = 0; i < count; ++i) {
    columns[1 + i] = NV_DATA_S(sensitivities[i]);
    results[i] = NV_DATA_S(out[i]);
  }
  flow_of(data).sensitivity_rates(columns.data(), results.data());
  return 0;
}

}  // namespace

struct CvodeSession::Handles {
  int directions = 0;
  const Flow* flow = nullptr;
  SUNContext context = nullptr;
  void* memory = nullptr;
  std::vector<N_Vector> vectors;
  std::vector<double*> columns;
  std::vector<SUNNonlinearSolver> iterations;
  SUNMatrix jacobian = nullptr;
  SUNLinearSolver linear_solver = nullptr;
  std::vector<int> roots;

  Handles() = default;
  Handles(const Handles&) = delete;
  Handles& operator=(const Handles&) = delete;
  ~Handles() {
    CVodeFree(&memory);
    for (SUNNonlinearSolver iteration : iterations) SUNNonlinSolFree(iteration);
    if (linear_solver != nullptr) SUNLinSolFree(linear_solver);
    if (jacobian != nullptr) SUNMatDestroy(jacobian);
    for (N_Vector vector : vectors) N_VDestroy(vector);
    if (context != nullptr) SUNContext_Free(&context);
  }

  /// A failed trajectory is data, and no cause for a message.
  void open_silently(int method) {
#if SUNDIALS_VERSION_MAJOR >= 7
    require_success(SUNContext_Create(SUN_COMM_NULL, &context), "SUNContext_Create");
    SUNContext_ClearErrHandlers(context);
    SUNLogger logger = nullptr;
    SUNContext_GetLogger(context, &logger);
    SUNLogger_SetWarningFilename(logger, "/dev/null");
    memory = CVodeCreate(method, context);
#else
    require_success(SUNContext_Create(nullptr, &context), "SUNContext_Create");
    memory = CVodeCreate(method, context);
    CVodeSetErrFile(memory, nullptr);
#endif
  }
};

CvodeSession& CvodeSession::of_this_thread(const Shape& shape) {
  thread_local std::map<Shape, CvodeSession> sessions;
  return sessions.try_emplace(shape, shape).first->second;
}

CvodeSession::CvodeSession(const Shape& shape) : handles_(std::make_unique<Handles>()) {
  Handles& h = *handles_;
  const int directions = h.directions = shape.directions;
  h.open_silently(shape.stiff ? CV_BDF : CV_ADAMS);
  for (int i = 0; i <= directions; ++i) {
    h.vectors.push_back(new_short_vector(shape.states, h.context));
    N_VConst(0, h.vectors.back());
    h.columns.push_back(NV_DATA_S(h.vectors.back()));
  }
  require_success(CVodeInit(h.memory, call_rates, 0, h.vectors[0]), "CVodeInit");
  CVodeSetUserData(h.memory, &h.flow);
  if (shape.stiff) {
    h.jacobian = SUNDenseMatrix(shape.states, shape.states, h.context);
    h.linear_solver = SUNLinSol_Dense(h.vectors[0], h.jacobian, h.context);
    require_success(CVodeSetLinearSolver(h.memory, h.linear_solver, h.jacobian),
                    "CVodeSetLinearSolver");
  } else {
    // Fixed-point iteration serves, and needs no Jacobian.
    h.iterations.push_back(SUNNonlinSol_FixedPoint(h.vectors[0], 0, h.context));
    require_success(CVodeSetNonlinearSolver(h.memory, h.iterations[0]), "CVodeSetNonlinearSolver");
  }
  require_success(CVodeRootInit(h.memory, shape.margins, call_margins), "CVodeRootInit");
  h.roots.assign(shape.margins, -1);  // only falling ones count
  if (shape.margins > 0) CVodeSetRootDirection(h.memory, h.roots.data());
  CVodeSetNoInactiveRootWarn(h.memory);
  if (directions == 0) return;

  require_success(
      CVodeSensInit(h.memory, directions, CV_STAGGERED, call_sensitivity_rates, &h.vectors[1]),
      "CVodeSensInit");
  h.iterations.push_back(SUNNonlinSol_FixedPointSens(directions, h.vectors[0], 0, h.context));
  require_success(CVodeSetNonlinearSolverSensStg(h.memory, h.iterations[1]),
                  "CVodeSetNonlinearSolverSensStg");
}

CvodeSession::~CvodeSession() = default;

double* const* CvodeSession::columns() { return handles_->columns.data(); }

void CvodeSession::restart(const Flow& flow, double time, double tolerance, double longest_step,
                           double floor) {
  Handles& h = *handles_;
  h.flow = &flow;
  require_success(CVodeReInit(h.memory, time, h.vectors[0]), "CVodeReInit");
  require_success(CVodeSStolerances(h.memory, tolerance, tolerance * floor), "CVodeSStolerances");
  require_success(CVodeSetMaxStep(h.memory, longest_step), "CVodeSetMaxStep");
  if (h.directions == 0) return;

  // The sensitivities swing as the state does, so its steps suit them. Their tolerances serve only
  // to end the iteration.
  require_success(CVodeSensReInit(h.memory, CV_STAGGERED, &h.vectors[1]), "CVodeSensReInit");
  std::vector<double> absolute(h.directions, 1e4 * tolerance);
  require_success(CVodeSensSStolerances(h.memory, 1e2 * tolerance, absolute.data()),
                  "CVodeSensSStolerances");
}

CvodeSession::Outcome CvodeSession::step(double towards, double& reached) {
  const int flag = CVode(handles_->memory, towards, handles_->vectors[0], &reached, CV_ONE_STEP);
  if (flag < 0) return Outcome::failed;
  return flag == CV_ROOT_RETURN ? Outcome::root : Outcome::stepped;
}

void CvodeSession::interpolate(double time) {
  Handles& h = *handles_;
  require_success(CVodeGetDky(h.memory, time, 0, h.vectors[0]), "CVodeGetDky");
  if (h.directions == 0) return;
  require_success(CVodeGetSensDky(h.memory, time, 0, &h.vectors[1]), "CVodeGetSensDky");
}

bool CvodeSession::margin_ended(int index) const {
  CVodeGetRootInfo(handles_->memory, handles_->roots.data());
  return handles_->roots.at(index) != 0;
}

}  // namespace pendula::integrate
