// What <hpdl/hpdl.hpp> needs from the ranks. No type of the standard library crosses it, since a program may
// be built with other settings than the runtime.
#ifndef HPDL_JOB_HPP
#define HPDL_JOB_HPP

namespace hpdl {

constexpr int anyRank = -1, anyTag = -1;

namespace messages {

/// The tag of every message of a collective operation. `anyTag` does not match it.
constexpr int collectiveTag = -2;

inline bool tagMatches(int wanted, int tag) { return wanted == anyTag ? tag >= 0 : tag == wanted; }

/// What the pointers of a received one lead to lasts until the next is received.
struct Envelope {
  int rank, tag;
  const char *type;
  const void *bytes;
  unsigned long size;
};

class Job {
public:
  virtual int rank() = 0;
  virtual int size() = 0;
  /// Returns at once.
  virtual void send(const Envelope &envelope) = 0;
  virtual Envelope receive(int from, int tag) = 0;
  /// Points `bounds` at the begin and end of each range of elements that this rank owns. Returns how many
  /// ranges there are.
  virtual long owned(const void *first, long count, long elementSize, const long *&bounds) = 0;
  /// Does not return.
  virtual void fail(const char *message) = 0;

protected:
  ~Job() = default;
};

} // namespace messages
} // namespace hpdl

/// Null where the code runs as one rank. Without the runtime, so is the function's address.
extern "C" __attribute__((__weak__, __visibility__("default"))) hpdl::messages::Job *hpdl_job();

#endif
