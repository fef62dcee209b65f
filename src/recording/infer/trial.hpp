// A proposed scale of one link's angle, judged by how well a free pendulum fits it.
#pragma once

#include "recording/apply/samples.hpp"

namespace pendula::recording {

/// The longest free swing, if the samples were read at this scale.
Series longest_swing(Samples samples, const Scale& scale, Choices choices);

/// Of the swing with its angles multiplied by `gain`. NaN if the model cannot fit.
double misfit(Series swing, const Model& model, double gain = 1);

/// What measured swings leave unexplained often favours a wrong reading, but not by this factor.
inline bool clearly_better(double misfit, double rival) { return 1.5 * misfit < rival; }

enum class Evidence { contradicts, none, confirms };

/// What the lengthening of the period with the amplitude says about the swing's scale.
Evidence evidence(const Series& swing, const Model& model);

}  // namespace pendula::recording
