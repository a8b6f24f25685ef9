#include "coupled/Handover.h"

#include "coherence/Residency.h"
#include "execute/Program.h"

namespace hpdl::coupled {
namespace {

/// Null unless one array holds all these bytes.
Array *arrayAround(Run addresses) {
  Array *array = program().arrays.find(addresses.begin);
  return array != nullptr && addresses.end <= array->block.addresses().end ? array : nullptr;
}

Run addressesOf(const Stretch &stretch) { return {stretch.start, stretch.start + stretch.size}; }

/// The offsets that the runs have in each array with a record, in the order in which they meet the arrays.
std::vector<std::pair<Array *, Region>> byArray(std::span<const Run> runs) {
  std::vector<std::pair<Array *, std::vector<Run>>> lists;
  std::unordered_map<Array *, std::size_t> positions;
  for (const Run run : runs) {
    Array *array = program().arrays.recorded(run.begin);
    if (array == nullptr) continue;
    if (positions.try_emplace(array, lists.size()).second) lists.emplace_back(array, std::vector<Run>());
    const Run inside = run & array->block.addresses();
    lists[positions[array]].second.push_back(
        {inside.begin - array->block.start, inside.end - array->block.start});
  }
  std::vector<std::pair<Array *, Region>> regions;
  regions.reserve(lists.size());
  for (auto &[array, list] : lists) regions.emplace_back(array, Region(std::move(list)));
  return regions;
}

struct Route {
  Exchange exchange;
  std::vector<observe::Flow> arrivals;
};

/// The plans of recent moves. A time loop has a few for each function.
class Routes {
public:
  Route &find(const Bulk &bulk, const Side &peers, int ranks, const std::string &own,
              const std::string &other, const std::function<Route()> &plan) {
    Writer key;
    for (const Stretch &stretch : bulk) key.put(addressesOf(stretch));
    key.put(std::array{peers[0], ranks});
    key.putBytes(own);
    key.putBytes(other);
    auto at = std::ranges::find(routes_, key.bytes, &Entry::first);
    if (at == routes_.end()) at = routes_.emplace(at, std::move(key.bytes), plan());
    routes_.splice(routes_.begin(), routes_, at);
    if (routes_.size() > mostRoutes) routes_.pop_back();
    return at->second;
  }

private:
  static constexpr std::size_t mostRoutes = 32;
  using Entry = std::pair<std::string, Route>;
  std::list<Entry> routes_;
};

/// A flat array has no rows of its own, but the sender's layout may show some.
Int strideOf(const Stretch &stretch, const Homes &senders) {
  if (senders.pieces.size() != 1 || senders.pieces[0].axes.empty()) return stretch.stride;
  const Int row = senders.pieces[0].axes[0].stride;
  return row % stretch.stride == 0 && stretch.size % row == 0 && stretch.size / row >= program().comm.size()
             ? row
             : stretch.stride;
}

/// The compiler takes some variables and single objects to be current everywhere, unless a loop has shown
/// that they may be spread.
bool mayGetHomes(const Array &array, const Stretch &stretch) {
  const Int offset = stretch.start - array.block.start;
  return maySpread(array.block) &&
         ((array.block.storage == Storage::Heap && (stretch.size > stretch.stride || stretch.rows > 1)) ||
          array.state->layout->covered().covers(Region(Run{offset, offset + stretch.size})));
}

/// Chooses the homes of the stretches, and gives their arrays the states that they have once those arrive.
std::vector<Homes> makeRoom(const Bulk &bulk, std::span<const Homes> senders) {
  Arrays &arrays = program().arrays;
  const Ranks ranks = arrays.ranks();
  std::vector<Homes> all(bulk.size());
  std::vector<Run> everywhere, atHome;
  std::unordered_map<Array *, std::vector<Piece>> added;
  for (std::size_t k = 0; k < bulk.size(); k++) {
    Stretch stretch = bulk[k];
    Array *array = ranks.size > 1 ? arrayAround(addressesOf(stretch)) : nullptr;
    const bool isSpread = array != nullptr && mayGetHomes(*array, stretch);
    (isSpread ? atHome : everywhere).push_back(addressesOf(stretch));
    if (!isSpread) continue;
    stretch.stride = strideOf(stretch, senders[k]);
    all[k] =
        homesOf(stretch, stretch.start - array->block.start, *array->state->layout, ranks.size, added[array]);
  }
  overwrite(everywhere);
  for (auto &[array, region] : byArray(atHome)) {
    State state = *array->state;
    if (std::vector<Piece> &pieces = added[array]; !pieces.empty()) {
      pieces.insert(pieces.end(), state.layout->pieces().begin(), state.layout->pieces().end());
      state.layout = std::make_shared<Layout>(std::move(pieces), ranks.me);
    }
    state.stale |= region;
    state.dropCopies(region);
    array->unprotect();
    choosePageSize(*array, state);
    arrays.setState(*array, arrays.intern(std::move(state)));
  }
  return all;
}

std::vector<observe::Flow> arrivalsOf(const Transfers &transfers, const Bulk &bulk, const Outline &outline) {
  std::map<Address, Int> nameAt;
  std::vector<Int> sizes(outline.names.size());
  for (const Stretch &stretch : bulk) {
    nameAt[stretch.start] = stretch.name;
    sizes[stretch.name] += stretch.size;
  }
  std::vector<observe::Flow> flows;
  for (const auto &[peer, parts] : transfers.receives) {
    std::map<Int, Int> bytes;
    for (const Part &part : parts) bytes[nameAt[part.start]] += part.region.bytes();
    observe::Flow &flow = flows.emplace_back(peer, true);
    for (const auto &[name, count] : bytes) {
      flow.bytes += count;
      flow.cargo.push_back({{observe::intern(outline.names[name]), sizes[name]}, count});
    }
  }
  return flows;
}

} // namespace

void fetch(std::span<const Run> runs) {
  if (!program().arrays.anySpread()) return;
  const auto wanted = byArray(runs);
  for (const auto &[array, region] : wanted) array->unprotect();
  program().arrays.gather(wanted, observe::siteAt(program().place(), observe::SiteKind::Call));
}

void overwrite(std::span<const Run> runs) {
  Arrays &arrays = program().arrays;
  for (auto &[array, region] : byArray(runs)) {
    array->unprotect();
    if (!array->state->scanned && !array->state->stale.overlaps(region)) continue;
    State state = *array->state;
    state.stale -= region;
    state.dropCopies(region);
    arrays.setState(*array, arrays.intern(std::move(state)));
  }
}

std::string offer(const Bulk &bulk) {
  const int ranks = program().comm.size();
  const Layout none;
  std::vector<Homes> all;
  std::vector<Piece> added;
  for (const Stretch &stretch : bulk) {
    Array *array = program().arrays.recorded(stretch.start);
    if (array != nullptr) array->unprotect();
    // Every rank has the bytes that have no home, so any may send them.
    all.push_back(array != nullptr && ranks > 1 ? homesOf(stretch, stretch.start - array->block.start,
                                                          *array->state->layout, ranks, added)
                                                : homesOf(stretch, 0, none, ranks, added));
  }
  return encodeHomes(all);
}

void receive(const Bulk &bulk, const Cargo &cargo, const Side &senders, Int number, const Outline &outline) {
  if (bulk.empty()) return;
  // The blocks may be new.
  memory::stopFollowingFill();
  static Routes &routes = *new Routes;
  const Communicator &comm = program().comm;
  const std::vector<Homes> from = decodeHomes(cargo.homes), to = makeRoom(bulk, from);
  const Order order{number, comm.size(), encodeHomes(to)};
  postToEach(senders, cargo.ranks, orders, encode(order));
  Route &route = routes.find(bulk, senders, cargo.ranks, order.homes, cargo.homes, [&] {
    const observe::Span span(observe::Activity::Planning);
    const Transfers transfers =
        planReceives(bulk, comm.rank(), to, {from, std::span(senders).first(cargo.ranks)});
    return Route{Exchange(*bridge, transfers),
                 observe::active() ? arrivalsOf(transfers, bulk, outline) : std::vector<observe::Flow>()};
  });
  const observe::Span span(observe::Activity::Transfer);
  route.exchange.run();
  for (const observe::Flow &flow : route.arrivals) observe::tell(&observe::Observer::arrived, flow);
}

void send(const Bulk &bulk, const std::string &homes, const Side &receivers, const Order &order) {
  static Routes &routes = *new Routes;
  const auto plan = [&] {
    const std::vector<Homes> to = decodeHomes(order.homes);
    return Route{Exchange(*bridge, planSends(bulk, program().comm.rank(), decodeHomes(homes),
                                             {to, std::span(receivers).first(order.ranks)})),
                 {}};
  };
  routes.find(bulk, receivers, order.ranks, homes, order.homes, plan).exchange.run();
}

OpenData::OpenData() : wasOpen_(program().closing.isOpen()), wasHeld_(program().closing.isHeldClosed()) {
  program().closing.open();
}

OpenData::~OpenData() {
  if (wasHeld_)
    program().closing.holdClosed(program().place());
  else if (!wasOpen_)
    program().closing.close(program().place());
}

} // namespace hpdl::coupled
