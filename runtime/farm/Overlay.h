// A ticket may be run twice, or in vain, and in any order. So the files that its call writes are stand-ins in
// a scratch folder, and reach their real places only when its result counts. This also notes what it reads.
#pragma once

#include "io/Detour.h"
#include "ticket/Records.h"

#include <functional>
#include <map>
#include <memory>
#include <optional>

namespace hpdl::farm {

class Overlay {
public:
  struct Rules {
    std::string scratch;
    /// What the call's relative paths start from; and whether this process is there.
    std::string folder;
    bool isInFolder = true;
    /// The order in which tickets append to a file matters.
    bool isOrdered = true;
    /// Other ranks cannot see the stand-ins, so only what nobody reads back can have one.
    bool onlyAppends = false;
    /// Ends the call, with the reason.
    std::function<void(const std::string &)> handBack;
  };

  explicit Overlay(Rules rules) : rules_(std::move(rules)) {}
  Overlay(const Overlay &) = delete;
  /// Removes the stand-ins.
  ~Overlay();

  /// The names that it gives last as long as it does. Without `mayCapture`, a write is made directly.
  void route(const io::PathUse &use, bool mayCapture = true);
  /// What is left to be done to the real files.
  std::vector<ticket::Change> takeChanges();
  ticket::Inputs inputs() const;
  bool hasStandIns() const { return !entries_.empty(); }

  static bool writes(const io::PathUse &use);
  static bool onlyAppends(const io::PathUse &use);
  /// A device, or a view of the kernel.
  static bool isSpecial(std::string_view path);

private:
  struct Entry {
    /// As the call spelled it, since links may lead elsewhere on the submitter's host, or in a later run.
    std::string name;
    /// If nothing is there, the file has been removed.
    const char *standIn = nullptr;
    /// If set, the stand-in has a hole of this size, and then what is to be appended.
    std::optional<std::size_t> appendsAfter = {};
    bool replaces = false;
  };

  void read(const io::PathUse &use, const std::string &name);
  /// These return false if no stand-in can do.
  bool open(const io::PathUse &use, const std::string &name);
  bool makeFolder(const io::PathUse &use, const std::string &name);
  bool remove(const io::PathUse &use, const std::string &name);
  bool rename(const io::PathUse &use, const std::string &name);
  void measure(int fd);
  void actDirectly();
  std::vector<ticket::Change> changes() const;
  void flush();

  std::string absolute(int folder, const char *path) const;
  void note(ticket::Input::Aspect aspect, const std::string &name);
  bool mayCreate(const std::string &name);
  Entry *find(const std::string &key);
  Entry &add(const std::string &key, const std::string &name);
  void fill(const Entry &entry, const std::string &bytes, unsigned mode);
  void makeWhole(const std::string &key, Entry &entry);
  const char *keep(std::string name);

  const Rules rules_;
  /// By the path with no links in it, so that a folder comes before what it holds.
  std::map<std::string, Entry> entries_;
  std::map<std::pair<std::string, ticket::Input::Aspect>, ticket::Input> inputs_;
  std::vector<std::unique_ptr<std::string>> names_;
  /// Files have been changed directly, or by other programs.
  bool isDirect_ = false;
  bool hasOtherInputs_ = false;
};

} // namespace hpdl::farm
