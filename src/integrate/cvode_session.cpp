#include "integrate/cvode_session.hpp"

#include <cvodes/cvodes.h>
#include <nvector/nvector_serial.h>
#include <sunnonlinsol/sunnonlinsol_fixedpoint.h>

#include <array>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

#include "integrate/inputs.hpp"

namespace pendula::integrate {
namespace {

void require_success(int flag, const char* call) {
  if (flag < 0) throw std::runtime_error(std::string("CVODES failed in ") + call);
}

const Flow& flow_of(void* data) { return **static_cast<const Flow**>(data); }

int call_rates(sunrealtype /*time*/, N_Vector state, N_Vector out, void* data) {
  flow_of(data).rates(NV_DATA_S(state), NV_DATA_S(out));
  return 0;
}

int call_margins(sunrealtype /*time*/, N_Vector state, sunrealtype* out, void* data) {
  flow_of(data).margins(NV_DATA_S(state), out);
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

  Handles() = default;
  Handles(const Handles&) = delete;
  Handles& operator=(const Handles&) = delete;
  ~Handles() {
    CVodeFree(&memory);
    for (SUNNonlinearSolver iteration : iterations) SUNNonlinSolFree(iteration);
    for (N_Vector vector : vectors) N_VDestroy(vector);
    if (context != nullptr) SUNContext_Free(&context);
  }

  /// A failed trajectory is data, and no cause for a message.
  void open_silently() {
#if SUNDIALS_VERSION_MAJOR >= 7
    require_success(SUNContext_Create(SUN_COMM_NULL, &context), "SUNContext_Create");
    SUNContext_ClearErrHandlers(context);
    SUNLogger logger = nullptr;
    SUNContext_GetLogger(context, &logger);
    SUNLogger_SetWarningFilename(logger, "/dev/null");
    memory = CVodeCreate(CV_ADAMS, context);
#else
    require_success(SUNContext_Create(nullptr, &context), "SUNContext_Create");
    memory = CVodeCreate(CV_ADAMS, context);
    CVodeSetErrFile(memory, nullptr);
#endif
  }
};

CvodeSession& CvodeSession::of_this_thread(int links, int directions) {
  thread_local std::map<std::pair<int, int>, CvodeSession> sessions;
  return sessions.try_emplace({links, directions}, links, directions).first->second;
}

CvodeSession::CvodeSession(int links, int directions) : handles_(std::make_unique<Handles>()) {
  Handles& h = *handles_;
  h.directions = directions;
  h.open_silently();
  for (int i = 0; i <= directions; ++i) {
    h.vectors.push_back(N_VNew_Serial(2 * links, h.context));
    N_VConst(0, h.vectors.back());
    h.columns.push_back(NV_DATA_S(h.vectors.back()));
  }
  require_success(CVodeInit(h.memory, call_rates, 0, h.vectors[0]), "CVodeInit");
  CVodeSetUserData(h.memory, &h.flow);
  // A pendulum is not stiff, so fixed-point iteration serves, and needs no Jacobian.
  h.iterations.push_back(SUNNonlinSol_FixedPoint(h.vectors[0], 0, h.context));
  require_success(CVodeSetNonlinearSolver(h.memory, h.iterations[0]), "CVodeSetNonlinearSolver");
  require_success(CVodeRootInit(h.memory, links, call_margins), "CVodeRootInit");
  std::array<int, 2> falling{-1, -1};
  CVodeSetRootDirection(h.memory, falling.data());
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

void CvodeSession::restart(const Flow& flow, double time, double tolerance) {
  Handles& h = *handles_;
  h.flow = &flow;
  require_success(CVodeReInit(h.memory, time, h.vectors[0]), "CVodeReInit");
  require_success(CVodeSStolerances(h.memory, tolerance, tolerance), "CVodeSStolerances");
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
  std::array<int, 2> found{};
  CVodeGetRootInfo(handles_->memory, found.data());
  return found.at(index) != 0;
}

}  // namespace pendula::integrate
