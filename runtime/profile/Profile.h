// HPDL_PROFILE: totals for each site, as JSON.
#pragma once

#include "base/Observer.h"
#include "comm/Communicator.h"

#include <filesystem>

namespace hpdl::observe {

std::unique_ptr<Observer> makeProfile(Communicator &comm, const std::filesystem::path &file);

} // namespace hpdl::observe
