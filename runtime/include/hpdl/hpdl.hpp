// Typed messages for `#pragma hpdl local` (docs/reference/message-library.md). It is valid C++11,
// and under another compiler it acts as one rank.
//
// A value is plain data, a std::string, or a std::vector of plain data.
#ifndef HPDL_HPDL_HPP
#define HPDL_HPDL_HPP

#include "job.hpp"

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <list>
#include <string>
#include <type_traits>
#include <vector>

namespace hpdl {
namespace messages {

class OneRank final : public Job {
public:
  int rank() override { return 0; }
  int size() override { return 1; }

  void send(const Envelope &envelope) override {
    const char *bytes = static_cast<const char *>(envelope.bytes);
    unread_.push_back({envelope.tag, envelope.type, std::string(bytes, bytes + envelope.size)});
  }

  Envelope receive(int /*from*/, int tag) override {
    const auto found = std::find_if(unread_.begin(), unread_.end(),
                                    [tag](const Message &one) { return tagMatches(tag, one.tag); });
    if (found == unread_.end()) fail("rank 0 waits for a message that no rank can send");
    last_ = std::move(*found);
    unread_.erase(found);
    return {0, last_.tag, last_.type.c_str(), last_.bytes.data(), last_.bytes.size()};
  }

  long owned(const void * /*first*/, long count, long /*elementSize*/, const long *&bounds) override {
    everything_[1] = count;
    bounds = everything_;
    return count > 0 ? 1 : 0;
  }

  void fail(const char *message) override {
    std::fprintf(stderr, "hpdl: %s\n", message);
    std::exit(1);
  }

private:
  struct Message {
    int tag;
    std::string type, bytes;
  };
  std::list<Message> unread_;
  Message last_ = {};
  long everything_[2] = {0, 0};
};

inline Job &oneRank() {
  static Job *const alone = new OneRank;
  return *alone;
}

inline Job &job() {
  Job *ranks = hpdl_job ? hpdl_job() : nullptr;
  return ranks ? *ranks : oneRank();
}

inline void fail(const std::string &problem) {
  job().fail(("rank " + std::to_string(job().rank()) + " " + problem).c_str());
}

inline void checkRank(int rank) {
  if (rank < 0 || rank >= job().size())
    fail("names rank " + std::to_string(rank) + ", but the last is " + std::to_string(job().size() - 1));
}

/// Both GCC and Clang end it with `T = NAME]`.
template <class T> const char *signature() { return __PRETTY_FUNCTION__; }

template <class T> struct Plain {
  static_assert(std::is_trivially_copyable<T>::value && !std::is_pointer<T>::value,
                "hpdl: only plain data, std::string and std::vector of plain data can travel");
  static std::string name() {
    const std::string text = signature<T>();
    const std::size_t start = text.find("T = ") + 4;
    return text.substr(start, text.size() - 1 - start);
  }
};

/// A value as bytes.
template <class T> struct Coding : Plain<T> {
  static const void *data(const T &value) { return &value; }
  static std::size_t size(const T & /*value*/) { return sizeof(T); }
  static std::size_t count(const T & /*value*/) { return 1; }
  static void *resize(T &value, std::size_t /*size*/) { return &value; }
};

template <class T> struct SequenceCoding {
  static const void *data(const T &value) { return value.data(); }
  static std::size_t size(const T &value) { return value.size() * sizeof value[0]; }
  static std::size_t count(const T &value) { return value.size(); }
  static void *resize(T &value, std::size_t size) {
    value.resize(size / sizeof value[0]);
    return size > 0 ? &value[0] : nullptr;
  }
};

template <> struct Coding<std::string> : SequenceCoding<std::string> {
  static std::string name() { return "string"; }
};

template <class T, class Allocator>
struct Coding<std::vector<T, Allocator>> : SequenceCoding<std::vector<T, Allocator>> {
  static_assert(!std::is_same<T, bool>::value, "hpdl: a std::vector<bool> cannot travel; use char");
  static std::string name() { return "vector of " + Plain<T>::name(); }
};

/// What messages call the type. That of a collective operation includes the operation.
template <class T> std::string describe(const char *operation) {
  return operation ? operation + (" of " + Coding<T>::name()) : Coding<T>::name();
}

template <class T> void put(const T &value, int to, const char *operation, int tag = collectiveTag) {
  checkRank(to);
  job().send({to, tag, describe<T>(operation).c_str(), Coding<T>::data(value), Coding<T>::size(value)});
}

template <class T> Envelope get(T &value, int from, const char *operation, int tag = collectiveTag) {
  if (operation || from != anyRank) checkRank(from);
  const Envelope envelope = job().receive(from, tag);
  void *target = envelope.type == describe<T>(operation) ? Coding<T>::resize(value, envelope.size) : nullptr;
  if (envelope.type != describe<T>(operation) || Coding<T>::size(value) != envelope.size)
    fail("expects '" + describe<T>(operation) + "', but rank " + std::to_string(envelope.rank) + " sent '" +
         envelope.type + "'");
  if (target) std::memcpy(target, envelope.bytes, envelope.size);
  return envelope;
}

template <class T> void putToAll(const T &value, const char *operation) {
  for (int to = 0; to < job().size(); to++) put(value, to, operation);
}

template <class T> void putEach(const std::vector<T> &values, const char *operation) {
  if (values.size() != static_cast<std::size_t>(job().size()))
    fail("gives '" + std::string(operation) + "' " + std::to_string(values.size()) +
         " values, but it takes one for each of " + std::to_string(job().size()) + " ranks");
  for (int to = 0; to < job().size(); to++) put<T>(values[to], to, operation);
}

template <class T> T getFrom(int from, const char *operation) {
  T value{};
  get(value, from, operation);
  return value;
}

template <class T> std::vector<T> getFromAll(const char *operation) {
  std::vector<T> values;
  values.reserve(job().size());
  for (int from = 0; from < job().size(); from++) values.push_back(getFrom<T>(from, operation));
  return values;
}

template <class T, class Combine> void fold(T &total, const T &next, Combine &combine) {
  total = combine(total, next);
}

template <class T, class Allocator, class Combine>
void fold(std::vector<T, Allocator> &total, const std::vector<T, Allocator> &next, Combine &combine) {
  if (total.size() != next.size())
    fail("cannot reduce vectors of " + std::to_string(total.size()) + " and " + std::to_string(next.size()) +
         " elements");
  for (std::size_t k = 0; k < total.size(); k++) total[k] = combine(total[k], next[k]);
}

template <class T, class Combine> T reduceAt(int root, T value, Combine &combine, const char *operation) {
  put(value, root, operation);
  if (job().rank() != root) return value;
  get(value, 0, operation);
  for (int from = 1; from < job().size(); from++) fold(value, getFrom<T>(from, operation), combine);
  return value;
}

template <class T, class Combine> T reduceForAll(const T &value, Combine combine, const char *operation) {
  const T total = reduceAt(0, value, combine, operation);
  if (job().rank() == 0) putToAll(total, operation);
  return getFrom<T>(0, operation);
}

} // namespace messages

inline int rank() { return messages::job().rank(); }
inline int size() { return messages::job().size(); }

/// Seconds on this rank's steady clock.
inline double time() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

#ifdef MPI_VERSION
/// Has the ranks that rank() and size() speak of. Include <mpi.h> first.
inline MPI_Comm communicator() { return size() > 1 ? MPI_COMM_WORLD : MPI_COMM_SELF; }
#endif

/// The indices `first <= i < last`, which a range-`for` visits.
struct Range {
  struct Iterator {
    long index;
    long operator*() const { return index; }
    void operator++() { ++index; }
    bool operator!=(Iterator other) const { return index != other.index; }
  };
  Iterator begin() const { return {first}; }
  Iterator end() const { return {last}; }
  long size() const { return last - first; }

  long first, last;
};

/// One of `parts` consecutive shares of a range, whose sizes differ by at most one.
inline Range split(Range whole, int part = rank(), int parts = size()) {
  if (part < 0 || part >= parts)
    messages::fail("asks for part " + std::to_string(part) + " of " + std::to_string(parts));
  const long count = whole.last > whole.first ? whole.size() : 0, share = count / parts,
             extra = count % parts;
  const long first = whole.first + part * share + (part < extra ? part : extra);
  return {first, first + share + (part < extra ? 1 : 0)};
}
inline Range split(long count) { return split(Range{0, count}); }

/// The indices of the elements that this rank owns, of `count` from `first` on.
template <class T> std::vector<Range> owned(const T *first, long count) {
  static_assert(sizeof(messages::Plain<T>) > 0, "");
  const long *bounds = nullptr;
  std::vector<Range> ranges(messages::job().owned(first, count, sizeof(T), bounds));
  for (std::size_t k = 0; k < ranges.size(); k++) ranges[k] = {bounds[2 * k], bounds[2 * k + 1]};
  return ranges;
}
template <class T, std::size_t count> std::vector<Range> owned(const T (&array)[count]) {
  return owned(&array[0], count);
}
template <class Container> auto owned(const Container &all) -> decltype(owned(all.data(), 0)) {
  return owned(all.data(), static_cast<long>(all.size()));
}

struct Status {
  int from, tag;
  /// The length of a string or a vector; otherwise 1.
  std::size_t count;
};

/// Copies the value, and returns without waiting for the receiver.
template <class T> void send(const T &value, int to, int tag = 0) {
  if (tag < 0) messages::fail("sends with the negative tag " + std::to_string(tag));
  messages::put(value, to, nullptr, tag);
}
template <std::size_t length> void send(const char (&text)[length], int to, int tag = 0) {
  hpdl::send(std::string(text, std::find(text, text + length, '\0')), to, tag);
}

/// Takes the earliest message that matches. A string or a vector gets the length that was sent.
template <class T> Status receive(T &value, int from = anyRank, int tag = anyTag) {
  if (tag < anyTag) messages::fail("receives with the negative tag " + std::to_string(tag));
  const messages::Envelope envelope = messages::get(value, from, nullptr, tag);
  return {envelope.rank, envelope.tag, messages::Coding<T>::count(value)};
}

// Every rank calls the operations below, in the same order.

template <class T> void broadcast(T &value, int root = 0) {
  if (rank() == root) messages::putToAll(value, "broadcast");
  messages::get(value, root, "broadcast");
}

/// Each rank gets its own of the root's `values`.
template <class T> T scatter(const std::vector<T> &values, int root = 0) {
  if (rank() == root) messages::putEach(values, "scatter");
  return messages::getFrom<T>(root, "scatter");
}

/// The root gets every rank's value, and the others get none.
template <class T> std::vector<T> gather(const T &value, int root = 0) {
  messages::put(value, root, "gather");
  return rank() == root ? messages::getFromAll<T>("gather") : std::vector<T>();
}

template <class T> std::vector<T> allgather(const T &value) {
  messages::putToAll(value, "allgather");
  return messages::getFromAll<T>("allgather");
}

/// Sends `values[r]` to rank `r`. Element `r` of the result came from rank `r`.
template <class T> std::vector<T> alltoall(const std::vector<T> &values) {
  messages::putEach(values, "alltoall");
  return messages::getFromAll<T>("alltoall");
}

struct Sum {
  template <class T> T operator()(const T &a, const T &b) const { return a + b; }
};
struct Product {
  template <class T> T operator()(const T &a, const T &b) const { return a * b; }
};
struct Min {
  template <class T> T operator()(const T &a, const T &b) const { return b < a ? b : a; }
};
struct Max {
  template <class T> T operator()(const T &a, const T &b) const { return a < b ? b : a; }
};

/// Combines the values in rank order, and vectors element by element. Ranks but the root get their own back.
template <class T, class Combine> T reduce(const T &value, Combine combine, int root = 0) {
  return messages::reduceAt(root, value, combine, "reduce");
}

template <class T, class Combine> T allreduce(const T &value, Combine combine) {
  return messages::reduceForAll(value, combine, "allreduce");
}

inline void barrier() { messages::reduceForAll('\0', Max(), "barrier"); }

} // namespace hpdl

#endif
