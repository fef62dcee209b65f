// Where a sweep's tiles, or a fit's starts, are computed.
#pragma once

#include "driver/jobs/job.hpp"
#include "study/study.hpp"

namespace pendula::driver {

/// The device for this part of a job. Throws InputError, before any work is done, if a GPU is
/// asked for and cannot serve.
integrate::Device prepare_device(const study::Study& study, const Part& part);

}  // namespace pendula::driver
