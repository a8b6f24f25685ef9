// The format of C++ streams, such as their precision. It lives in each rank's memory, outside the journal.
#pragma once

#include "comm/Packing.h"

#include <ios>
#include <vector>

namespace hpdl::io {

/// Of the standard streams, and of those on files that ranks share.
class Formats {
public:
  /// Finds the streams, in an order that all ranks agree on, and notes their formats.
  void record();

  /// Each rank would pad its own first item.
  bool anyWidthIsPending() const;
  /// A standard stream has been given a buffer that is not on a file, so the journal never sees its text.
  bool anyIsRedirected() const { return redirected_; }
  bool anyChanged() const;

  /// The present formats and states.
  void write(Writer &out) const;
  void read(Reader &in) const;
  /// To what `record` found.
  void restore() const;

private:
  struct Format {
    std::ios::fmtflags flags;
    std::streamsize precision, width;
    wchar_t fill;
    bool operator==(const Format &) const = default;
  };
  struct Entry {
    std::ios_base *stream;
    bool wide;
    /// Of its descriptor; 0 for a standard stream, which is never destroyed.
    int id;
    Format format;
    std::ios::iostate state;

    bool isAlive() const;
    Format present() const;
    void set(Format wanted, std::ios::iostate wantedState) const;
    /// Calls `use` with the std::ios or std::wios.
    template <class Use> auto with(Use use) const {
      return wide ? use(static_cast<std::wios &>(*stream)) : use(static_cast<std::ios &>(*stream));
    }
  };

  template <class Char> void add(std::basic_ios<Char> &stream, bool isStandard);

  std::vector<Entry> entries_;
  bool redirected_ = false;
};

} // namespace hpdl::io
