// Whether what a directive leaves in memory matters afterwards.
#pragma once

#include "dependence/Distances.h"
#include "effects/Interpreter.h"

namespace hpdlc {

/// The local scalar, whose address is never taken, that lies at this base; or null.
const clang::VarDecl *localScalar(const Interpreter &interpreter, Sym base);

/// Whether each of these accesses that reads a cell at the base comes after a write of it that is sure.
bool isSetBeforeRead(llvm::ArrayRef<Access> accesses, Sym base);

/// Says whether anything can see what a directive leaves in memory. It keeps its answers, for many writes.
class Temporaries {
public:
  Temporaries(const Interpreter &interpreter, const Directive &directive)
      : interpreter_(interpreter), directive_(directive) {}
  /// It takes a loop that writes a temporary and then reads in it to read what it has written, unless the
  /// bounds show otherwise.
  bool isDeadAfter(const Access &write);
  /// For memory that is dead in that sense: whether the next run, or another loop, lacks a proof of that.
  bool mayBeSeenAfterAll(Sym base);
  /// Whether a loop has to treat such memory as live. `uses` are its accesses there.
  bool isKeptAnyway(Sym base, llvm::ArrayRef<const Access *> uses, const std::vector<Iterations> &loops);

private:
  const Interpreter &interpreter_;
  const Directive &directive_;
  /// By base, the reads of what the iteration has not set; and whether the memory is dead, if it has no such
  /// read.
  std::map<Sym, std::vector<Access>> exposed_;
  std::map<Sym, bool> dead_, unproved_, kept_;
  /// The bases at which other code, that sets them too, is not proved to read only what it sets.
  std::set<Sym> readElsewhere_;
};

inline bool isDeadAfter(const Interpreter &interpreter, const Directive &directive, const Access &write) {
  return Temporaries(interpreter, directive).isDeadAfter(write);
}

} // namespace hpdlc
