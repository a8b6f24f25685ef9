// This run's use of its checkpoint folder: resuming, saving and finishing. The functions are collective.
#pragma once

#include "checkpoint/Contents.h"
#include "checkpoint/Folder.h"
#include "checkpoint/Settings.h"
#include "checkpoint/Unsaved.h"
#include "checkpoint/Witness.h"

namespace hpdl::checkpoint {

class Session {
public:
  /// `units` and `supervisor` may be null.
  Session(Arrays &arrays, const std::string &folder, const char *source, const char *units,
          Supervisor *supervisor);
  /// Finds the newest complete save, and readies the files for the code before the loop.
  void open();

  /// The save that the program has yet to reach, or null.
  const Manifest *pending() const { return pending_ ? &*pending_ : nullptr; }
  /// At the first step of a loop. Returns the step that the program is at afterwards.
  Int begin(const Description &description, int &error);
  /// Returns false, having said why, if nothing was saved.
  bool save(const Description &description, Int loop, Int step, bool outputIsWhole, int error);
  /// The saves are kept for another run, unless the program has succeeded, or there is nothing to resume.
  void finish(bool isInLoop);
  /// Not collective. Leaves the files as a later run expects them.
  void abandon() { outputs_.putBack(); }

  /// Not collective. Whether this rank has done something that only a new save can make up for.
  bool wantsSave() const { return children_.wantsSave(); }
  Witness &witness() { return witness_; }

private:
  void choose();
  /// Collective. As Manifest::lacks.
  std::string findLack(const std::vector<Item> &items, const OpenFiles &open) const;
  void requireNoChildSince(long save) const;
  void tell(const char *event, long number) const;
  /// Refuses, unless the user insists.
  void objectTo(const std::string &difference) const;
  void resume(const Description &description, const Manifest &saved);

  Arrays &arrays_;
  Communicator &comm_;
  std::filesystem::path path_;
  Identity identity_;
  Outputs outputs_;
  Inputs inputs_;
  Supervisor *supervisor_;
  bool isInsisting_, hasLacked_ = false;
  Children children_{outputs_, isInsisting_};
  Witness witness_{inputs_, outputs_, children_, supervisor_};
  /// The process id that the program sees, which is that of the first run.
  Int process_ = 0;
  std::optional<Folder> folder_;
  /// When the loop began.
  std::optional<Settings> settings_;
  std::optional<Unsaved> unsaved_;
  /// The newest save that is known to be good.
  std::string latest_;
  std::optional<Manifest> pending_;
  std::optional<Origins> origins_;
  std::vector<OpenFile> openAtFirst_;
};

} // namespace hpdl::checkpoint
