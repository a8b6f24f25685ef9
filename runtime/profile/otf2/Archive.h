// The files of a trace: opening them, the bounded buffer, and the definitions that end them.
#pragma once

#include "profile/otf2/Clocks.h"

#include <otf2/otf2.h>

namespace hpdl::observe {

struct Region {
  std::string name, file;
  std::uint32_t line = 0;
  OTF2_RegionRole_enum role = OTF2_REGION_ROLE_CODE;
  OTF2_Paradigm_enum paradigm = OTF2_PARADIGM_USER;
};

/// Letters may overtake the messages of plans, so they have a communicator of their own.
enum Communicator : OTF2_CommRef { Plans, Letters };

class Archive {
public:
  /// Collective. Replaces an earlier archive in the folder.
  Archive(TraceHost host, const std::filesystem::path &folder);

  const TraceHost &host() const { return host_; }
  OTF2_EvtWriter *events() const { return events_; }
  /// Collective. This rank's events have called each region by its index.
  void close(const std::vector<Region> &regions);

private:
  struct RankSummary {
    std::uint64_t events, node;
    /// On rank 0's clock.
    Time first, last;
  };

  void writeLocalDefinitions(const std::vector<std::uint32_t> &regionNumbers, ClockOffset last);
  void writeGlobalDefinitions(const std::vector<std::string> &regions, const std::vector<std::string> &nodes,
                              const std::vector<RankSummary> &ranks);

  TraceHost host_;
  OTF2_Archive *archive_ = nullptr;
  OTF2_EvtWriter *events_ = nullptr;
  ClockOffset first_{};
};

} // namespace hpdl::observe
