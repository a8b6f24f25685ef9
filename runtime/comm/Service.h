// How rank 0 answers the other ranks while it runs long iterations of its own.
#pragma once

#include "comm/Communicator.h"

#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

namespace hpdl {

/// Each service has a thread on rank 0, which sleeps between polls. So a handler may block, and holds up only
/// its own service. Every rank makes the same services.
/// Call all of this in Context::Runtime. A request or a reply is under 2 GiB.
class Service {
public:
  /// Runs on the service's thread in Context::Runtime, one request at a time, and in each sender's order.
  using Handler = std::function<void(Letter request)>;

  Service(Communicator &comm, Channel requests, Channel replies, Handler handler)
      : comm_(comm), requests_(requests), replies_(replies), handler_(std::move(handler)) {}
  ~Service();
  Service(const Service &) = delete;
  Service &operator=(const Service &) = delete;

  /// Rank 0 starts to handle requests, including those that came early. On other ranks it does nothing.
  void open();
  /// Rank 0 stops, once the handler has returned. The caller knows that every reply has arrived, usually from
  /// a collective. The program's own MPI calls need every service closed.
  void close();

  /// From any rank, rank 0 included. It does not wait.
  void tell(std::string request);
  /// `tell`, and then waits for the reply as waitAll does. One thread of a rank asks at a time.
  std::string ask(std::string request);
  /// The waiting half of `ask`.
  std::string nextReply();
  /// On rank 0, from the handler or later from any thread. It does not wait for the receiver.
  void reply(int to, std::string bytes) const { comm_.post(to, std::move(bytes), replies_); }

private:
  void serve();
  bool handleOne();

  Communicator &comm_;
  Channel requests_, replies_;
  Handler handler_;
  std::mutex mutex_;
  std::condition_variable changed_;
  bool open_ = false, working_ = false, nudged_ = false, ending_ = false;
  std::thread thread_;
};

} // namespace hpdl
