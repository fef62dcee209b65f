// A study with its recordings read.
#pragma once

#include <string>

#include "driver/jobs/job.hpp"
#include "pendula/error.hpp"
#include "store/result.hpp"
#include "study/study.hpp"

namespace pendula::driver {

enum class Reading {
  strict,    ///< a bad recording throws
  tolerant,  ///< a bad recording becomes a failure
  each,      ///< likewise, and every recording becomes a rig
  none,      ///< the command needs no recordings
};

struct Inputs {
  study::Study resolved;  ///< with an entry for each swing, which states what the reader decided
  problem::Spec spec;     ///< with the runs
  store::Result result;   ///< with the recordings, the failures, the checksums and the warnings
  Identity identity;      ///< of the model, the rigs and the recordings
};

Inputs read_inputs(const study::Study& study, Reading reading);

/// Throws InputError, with each one's reason, if all recordings failed.
void require_a_recording(const store::Result& result);

/// Runs `action`, and adds the study's file to a complaint from modules that do not know it.
template <class Action>
auto naming(const study::Study& study, const Action& action) {
  try {
    return action();
  } catch (const InputError& error) {
    throw InputError((study.file.empty() ? study.name : study.file.string()) + ": " + error.what());
  }
}

}  // namespace pendula::driver
