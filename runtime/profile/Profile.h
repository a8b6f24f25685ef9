// HPDL_PROFILE: totals for each site, as JSON.
#pragma once

#include "profile/Observer.h"

#include <filesystem>

namespace hpdl::observe {

std::unique_ptr<Observer> makeProfile(const std::filesystem::path &file);

} // namespace hpdl::observe
