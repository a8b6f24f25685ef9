#include "profile/Trace.h"

#include "platform/Machine.h"
#include "platform/Objects.h"

namespace hpdl::observe {
namespace {

/// Any event may make the writer flush, which must not look like the program's own output.
class Shielded final : public Observer {
public:
  explicit Shielded(Observer *writer) : writer_(writer) {}

  void began(const Frame &frame) override { pass(&Observer::began, frame); }
  void ended() override { pass(&Observer::ended); }
  void posted(const Traffic &traffic) override { pass(&Observer::posted, traffic); }
  void completed(const Traffic &traffic) override { pass(&Observer::completed, traffic); }
  void mailed(const Traffic &letter) override { pass(&Observer::mailed, letter); }
  void finish() override { pass(&Observer::finish); }

private:
  void pass(auto event, const auto &...arguments) {
    const KeepErrno error;
    const ContextScope scope(Context::Runtime);
    (*writer_.*event)(arguments...);
  }

  std::unique_ptr<Observer> writer_;
};

} // namespace

std::unique_ptr<Observer> makeTrace(Communicator &comm, const std::filesystem::path &folder) {
  void *open = platform::loadModule("libhpdl_trace.so", "hpdl_open_trace");
  if (open == nullptr)
    fail({}, std::string("HPDL_TRACE cannot load its OTF2 writer: ") + platform::loaderError());
  const TraceHost host{comm.rank(),
                       comm.size(),
                       {comm.rank(), comm.size()},
                       platform::monotonicTime,
                       [&comm](std::vector<std::string> keys) { return unify(comm, std::move(keys)); },
                       fail};
  return std::make_unique<Shielded>(reinterpret_cast<decltype(&hpdl_open_trace)>(open)(host, folder.c_str()));
}

} // namespace hpdl::observe
