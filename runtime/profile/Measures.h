// What a profile records on one rank, and how the ranks' records become one file.
#pragma once

#include "base/Observer.h"
#include "comm/Communicator.h"

#include <filesystem>

namespace hpdl::observe {

struct Volume {
  std::int64_t bytes = 0, messages = 0;

  void add(std::int64_t moreBytes, std::int64_t moreMessages) {
    bytes += moreBytes;
    messages += moreMessages;
  }
};

struct SiteMeasures {
  struct Totals {
    std::int64_t calls = 0, iterations = 0, bytes = 0, messages = 0;
    Ticks compute = 0, transfer = 0, wait = 0, planning = 0;
  };
  struct Array {
    Name name;
    Volume received;
  };

  const Site *site = nullptr;
  Totals totals;
  std::vector<Array> arrays;
};

struct Measures {
  Ticks elapsed = 0;
  double secondsPerTick = 0;
  std::vector<SiteMeasures> sites;
  /// By sender.
  std::vector<Volume> received;
};

/// Collective. docs/reference/profile-format.md describes the file.
void writeProfile(Communicator &comm, const Measures &measures, const std::filesystem::path &file);

} // namespace hpdl::observe
