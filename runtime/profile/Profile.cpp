#include "profile/Profile.h"

#include "platform/Machine.h"
#include "profile/Measures.h"

#include <algorithm>

namespace hpdl::observe {
namespace {

using Totals = SiteMeasures::Totals;

/// Every moment of the run goes into exactly one of the times of one site.
class Profile final : public Observer {
public:
  Profile(Communicator &comm, std::filesystem::path file) : comm_(comm), file_(std::move(file)) {
    stack_.push_back({&afterwards(siteAt({}, SiteKind::Replicated)), &Totals::compute});
    measures_.received.resize(comm_.size());
    // The ranks leave MPI's start-up at different times.
    comm_.barrier();
    startTime_ = platform::monotonicTime();
    start_ = booked_ = ticks();
  }

  void entered(const Site &site) override { ++of(site).totals.calls; }
  void ran(const Site &site, std::int64_t iterations) override { of(site).totals.iterations += iterations; }
  void received(const Site &site, std::int64_t bytes) override { of(site).totals.bytes += bytes; }

  void began(const Frame &frame) override {
    book();
    if (frame.site != nullptr)
      stack_.push_back({&of(*frame.site), &Totals::compute});
    else
      stack_.push_back({stack_.back().entry,
                        frame.activity == Activity::Planning ? &Totals::planning : &Totals::transfer});
  }

  void ended() override {
    book();
    const Account closed = stack_.back();
    stack_.pop_back();
    if (stack_.size() == 1 && closed.entry != stack_[0].entry)
      stack_[0].entry = &afterwards(*closed.entry->site);
  }

  void waited(Ticks duration) override {
    const Account &account = stack_.back();
    if (account.met) return;
    account.entry->totals.*account.time -= duration;
    account.entry->totals.wait += duration;
  }

  void met() override { stack_.back().met = true; }

  void completed(const Traffic &traffic) override {
    stack_.back().met = false;
    Entry &entry = *stack_.back().entry;
    for (const Flow &flow : traffic.flows) {
      if (!flow.incoming) continue;
      const std::int64_t messages = flow.messages();
      measures_.received[flow.peer].add(flow.bytes, messages);
      entry.totals.messages += messages;
      for (const auto &[name, bytes] : flow.cargo) arrayOf(entry, name).add(bytes, messages);
    }
  }

  void arrived(const Flow &flow) override {
    Entry &entry = *stack_.back().entry;
    entry.totals.bytes += flow.bytes;
    entry.totals.messages += flow.messages();
    for (const auto &[name, bytes] : flow.cargo) arrayOf(entry, name).add(bytes, flow.messages());
  }

  void mailed(const Traffic &letter) override {
    const Flow &flow = letter.flows[0];
    if (flow.incoming && flow.peer != comm_.rank()) measures_.received[flow.peer].add(flow.bytes, 1);
  }

  void finish() override {
    book();
    measures_.elapsed = std::max<Ticks>(booked_ - start_, 1);
    measures_.secondsPerTick = 1e-9 * (platform::monotonicTime() - startTime_) / measures_.elapsed;
    for (const auto &entry : entries_)
      if (entry) measures_.sites.push_back(*entry);
    writeProfile(comm_, measures_, file_);
  }

private:
  struct Entry : SiteMeasures {
    Entry *afterwards = nullptr;
  };
  /// Where the time goes while a frame is the innermost.
  struct Account {
    Entry *entry;
    Ticks Totals::*time;
    bool met = false;
  };

  void book() {
    const Ticks time = ticks();
    stack_.back().entry->totals.*stack_.back().time += time - booked_;
    booked_ = time;
  }

  Entry &of(const Site &site) {
    if (site.number >= entries_.size()) entries_.resize(site.number + 1);
    std::unique_ptr<Entry> &entry = entries_[site.number];
    if (!entry) {
      entry = std::make_unique<Entry>();
      entry->site = &site;
    }
    return *entry;
  }

  /// For the code that every rank runs, from the end of this site to the start of the next.
  Entry &afterwards(const Site &site) {
    Entry &entry = of(site);
    if (entry.afterwards == nullptr) entry.afterwards = &of(siteAt(site.place, SiteKind::Replicated));
    return *entry.afterwards;
  }

  static Volume &arrayOf(Entry &entry, Name name) {
    for (auto &[known, received] : entry.arrays)
      if (known.text == name.text && known.merged == name.merged) {
        known.size = std::max(known.size, name.size);
        return received;
      }
    entry.arrays.push_back({name, {}});
    return entry.arrays.back().received;
  }

  Communicator &comm_;
  std::filesystem::path file_;
  Measures measures_;
  /// By the site's number.
  std::vector<std::unique_ptr<Entry>> entries_;
  std::vector<Account> stack_;
  Ticks start_ = 0, booked_ = 0;
  Time startTime_ = 0;
};

} // namespace

std::unique_ptr<Observer> makeProfile(Communicator &comm, const std::filesystem::path &file) {
  return std::make_unique<Profile>(comm, file);
}

} // namespace hpdl::observe
