// What a RuntimeModel does for each type of model, and matching, compiled once for
// sca::precompiled.

#include "sca/match/steps.hpp"
#include "sca/runtime/members.hpp"
