// Turns the observers' events into OTF2's.
#include "profile/otf2/Archive.h"

#include <optional>

namespace hpdl::observe {
namespace {

struct Meaning {
  const char *name;
  OTF2_RegionRole_enum role;
  std::optional<OTF2_CollectiveOp> collective = std::nullopt;
  bool rooted = false;
};

/// In the order of Activity, whose values are the first local numbers of regions. A site has a region of its
/// own, so the first row is free for the whole program.
constexpr Meaning meanings[] = {
    {"program", OTF2_REGION_ROLE_FUNCTION},
    {"hpdl planning", OTF2_REGION_ROLE_ARTIFICIAL},
    {"hpdl transfer", OTF2_REGION_ROLE_POINT2POINT},
    {"hpdl broadcast", OTF2_REGION_ROLE_COLL_ONE2ALL, OTF2_COLLECTIVE_OP_BCAST, true},
    {"hpdl allgather", OTF2_REGION_ROLE_COLL_ALL2ALL, OTF2_COLLECTIVE_OP_ALLGATHER},
    {"hpdl gather", OTF2_REGION_ROLE_COLL_ALL2ONE, OTF2_COLLECTIVE_OP_GATHERV, true},
    {"hpdl barrier", OTF2_REGION_ROLE_BARRIER, OTF2_COLLECTIVE_OP_BARRIER},
    {"hpdl allreduce", OTF2_REGION_ROLE_COLL_ALL2ALL, OTF2_COLLECTIVE_OP_ALLREDUCE}};

const Meaning &meaningOf(const Frame &frame) { return meanings[static_cast<int>(frame.activity)]; }

class Tracer final : public Observer {
public:
  Tracer(const TraceHost &host, const char *folder) : archive_(host, folder) {
    for (const Meaning &meaning : meanings) {
      const bool communicates = meaning.collective || meaning.role == OTF2_REGION_ROLE_POINT2POINT;
      regions_.push_back(
          {meaning.name, "", 0, meaning.role, communicates ? OTF2_PARADIGM_MPI : OTF2_PARADIGM_USER});
    }
    began({});
  }

  void began(const Frame &frame) override {
    const Time time = now();
    stack_.push_back(
        {frame, frame.site ? regionOf(*frame.site) : static_cast<OTF2_RegionRef>(frame.activity)});
    OTF2_EvtWriter_Enter(writer(), nullptr, time, stack_.back().region);
    if (meaningOf(frame).collective) OTF2_EvtWriter_MpiCollectiveBegin(writer(), nullptr, time);
  }

  void ended() override {
    const Time time = now();
    const auto &[frame, region, sent, received] = stack_.back();
    if (const Meaning &meaning = meaningOf(frame); meaning.collective)
      OTF2_EvtWriter_MpiCollectiveEnd(writer(), nullptr, time, *meaning.collective, Plans,
                                      meaning.rooted ? frame.root : OTF2_UNDEFINED_UINT32, sent, received);
    OTF2_EvtWriter_Leave(writer(), nullptr, time, region);
    stack_.pop_back();
  }

  void posted(const Traffic &traffic) override {
    // The messages that make up a collective are part of its one event.
    if (Open &open = stack_.back(); meaningOf(open.frame).collective) {
      for (const Flow &flow : traffic.flows) (flow.incoming ? open.received : open.sent) += flow.bytes;
      return;
    }
    eachMessage(traffic, [&](Time time, const Flow &flow, std::uint64_t bytes, std::uint64_t request) {
      if (flow.incoming)
        OTF2_EvtWriter_MpiIrecvRequest(writer(), nullptr, time, request);
      else
        OTF2_EvtWriter_MpiIsend(writer(), nullptr, time, flow.peer, Plans, traffic.tag, bytes, request);
    });
  }

  void completed(const Traffic &traffic) override {
    if (meaningOf(stack_.back().frame).collective) return;
    eachMessage(traffic, [&](Time time, const Flow &flow, std::uint64_t bytes, std::uint64_t request) {
      if (flow.incoming)
        OTF2_EvtWriter_MpiIrecv(writer(), nullptr, time, flow.peer, Plans, traffic.tag, bytes, request);
      else
        OTF2_EvtWriter_MpiIsendComplete(writer(), nullptr, time, request);
    });
  }

  void mailed(const Traffic &letter) override {
    const Flow &flow = letter.flows[0];
    const auto write = flow.incoming ? OTF2_EvtWriter_MpiRecv : OTF2_EvtWriter_MpiSend;
    began({Activity::Transfer});
    write(writer(), nullptr, now(), flow.peer, Letters, letter.tag, flow.bytes);
    ended();
  }

  void finish() override {
    while (!stack_.empty()) ended();
    archive_.close(regions_);
  }

private:
  struct Open {
    Frame frame;
    OTF2_RegionRef region;
    std::uint64_t sent = 0, received = 0;
  };

  Time now() const { return archive_.host().now(); }
  OTF2_EvtWriter *writer() const { return archive_.events(); }

  OTF2_RegionRef regionOf(const Site &site) {
    if (site.number >= regionOfSite_.size()) regionOfSite_.resize(site.number + 1, OTF2_UNDEFINED_REGION);
    OTF2_RegionRef &region = regionOfSite_[site.number];
    if (region != OTF2_UNDEFINED_REGION) return region;
    const auto &[file, line] = site.place;
    regions_.push_back({std::string(nameOf(site.kind)) + ' ' + file + ':' + std::to_string(line), file,
                        static_cast<std::uint32_t>(line),
                        site.kind == SiteKind::Independent ? OTF2_REGION_ROLE_LOOP : OTF2_REGION_ROLE_CODE});
    return region = regions_.size() - 1;
  }

  template <class Write> void eachMessage(const Traffic &traffic, Write write) const {
    const Time time = now();
    std::uint64_t request = traffic.serial;
    for (const Flow &flow : traffic.flows)
      for (std::int64_t left = flow.bytes; left > 0; left -= flow.limit)
        write(time, flow, std::min(left, flow.limit), request++);
  }

  Archive archive_;
  std::vector<Region> regions_;
  std::vector<OTF2_RegionRef> regionOfSite_;
  std::vector<Open> stack_;
};

} // namespace

Observer *hpdl_open_trace(const TraceHost &host, const char *folder) { return new Tracer(host, folder); }

} // namespace hpdl::observe
