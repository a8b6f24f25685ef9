// A ticket may be run twice, or in vain, and in any order. So the files that its call writes are stand-ins in
// a scratch folder, and reach their real places only when its result counts. This also notes what it reads.
// A call that is about to do anything else outside its process is handed back.
#pragma once

#include "io/Detour.h"
#include "ticket/Records.h"

#include <deque>
#include <functional>
#include <map>
#include <optional>

namespace hpdl::farm {

class Overlay {
public:
  struct Rules {
    std::string scratch;
    /// Each rank has stand-ins of its own.
    int rank = 0;
    /// What the call's relative paths start from; and whether this process is there.
    std::string folder;
    bool isInFolder = true;
    /// Ends the call, with the reason. It does not return.
    std::function<void(const std::string &)> handBack;
  };

  explicit Overlay(Rules rules) : rules_(std::move(rules)) {}
  Overlay(const Overlay &) = delete;
  /// Removes the stand-ins.
  ~Overlay();

  /// The names that it gives last as long as it does.
  void route(const char *call, const io::PathUse &use);
  /// What is to be done to the real files.
  std::vector<ticket::Change> changes() const;
  std::vector<ticket::Input> inputs() const;
  bool hasStandIns() const { return !entries_.empty(); }

  static bool writes(const io::PathUse &use);
  static bool onlyAppends(const io::PathUse &use);
  /// A device, or a view of the kernel.
  static bool isSpecial(std::string_view path);
  /// One of those that serves every process alike, or tells it only of its machine.
  static bool isHarmless(const io::PathUse &use, std::string_view path);
  /// Of the reports of a call's ranks: a file that one has changed and another has used, or nothing.
  static std::string firstClash(const std::vector<ticket::Report> &reports);

private:
  struct Entry {
    /// As the call spelled it, since links may lead elsewhere on the submitter's host, or in a later run.
    std::string name;
    /// If nothing is there, the file has been removed.
    const char *standIn = nullptr;
    /// If set, the stand-in has a hole of this size, and then what is to be appended.
    std::optional<std::size_t> appendsAfter = {};
    bool replaces = false;
    /// If the stand-in began as a copy of the file: the hash and the time that it had.
    std::string asCopied = {};
  };

  /// These return false if no stand-in can do.
  bool read(const io::PathUse &use, const std::string &name);
  bool open(const io::PathUse &use, const std::string &name);
  bool makeFolder(const io::PathUse &use, const std::string &name);
  bool remove(const io::PathUse &use, const std::string &name);
  bool rename(const io::PathUse &use, const std::string &name);
  bool measure(int fd);
  /// Makes the call fail as it would for a name that is taken, or for one whose folder is missing. With the
  /// real name it might succeed after all.
  static bool refuse(const io::PathUse &use, const std::string &name, bool isTaken);

  std::string absolute(int folder, const char *path) const;
  void note(ticket::Input::Aspect aspect, const std::string &name);
  bool mayCreate(const std::string &name);
  Entry *find(const std::string &key);
  Entry &add(const std::string &key, const std::string &name);
  void fill(const Entry &entry, const std::string &bytes, unsigned mode);
  bool makeWhole(const std::string &key, Entry &entry);
  const char *keep(std::string name);

  const Rules rules_;
  /// By the path with no links in it, so that a folder comes before what it holds.
  std::map<std::string, Entry> entries_;
  std::map<std::pair<std::string, ticket::Input::Aspect>, ticket::Input> inputs_;
  std::deque<std::string> names_;
};

} // namespace hpdl::farm
