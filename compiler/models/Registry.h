// The models of all the libraries that hpdlc knows.
#pragma once

#include "effects/Models.h"

namespace hpdlc {

const Models &libraryModels();

} // namespace hpdlc
