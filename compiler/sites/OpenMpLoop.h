// An OpenMP loop asserts less than an `independent` one: nothing of a thread's own memory, and nothing of
// what threads do one at a time. This holds the roles of its writes against that.
#pragma once

#include "dependence/Roles.h"
#include "sites/Scope.h"

namespace hpdlc {

/// Whether the threads that run the construct might each make the access in memory of their own.
bool mayBePerThread(const Interpreter &interpreter, const OpenMpOrigin &origin, const Access &access);

class OpenMpLoop {
public:
  OpenMpLoop(Scope &scope, const Interpreter &interpreter, const Directive &directive, const Effects &effects,
             const std::vector<Iterations> &loops)
      : scope_(scope), interpreter_(interpreter), directive_(directive), origin_(*directive.openMp),
        effects_(effects), loops_(loops) {}

  /// Refuses what nobody has vouched for, or has the runtime check it.
  std::optional<Refusal> review(std::vector<Role> &roles) const;
  /// Adds what the runtime needs for that.
  void describe(FootprintBuilder &builder, const std::vector<Role> &roles) const;
  /// Whether this refusal shows that the OpenMP program has a data race.
  bool showsRace(const Refusal &refusal) const;
  /// Warns of the variables that all threads write, which hpdlc takes for temporaries or reductions.
  void reportRaces(const std::vector<Role> &roles) const;
  /// Gives the site the pragmas by which a rank runs its iterations on threads, or in vectors. `variables`
  /// are those of the collapsed loops.
  void planThreads(DirectiveSite &site, const std::vector<Role> &roles, const Clauses &clauses,
                   llvm::ArrayRef<Sym> variables) const;

  /// Keeps the site from being shared in a team of one, if only a larger team vouches for its temporaries.
  void requireTeam(DirectiveSite &site, const std::vector<Role> &roles) const;

private:
  /// Whether iterations keep to their own values in this temporary. That may take a larger team than one, and
  /// bytes that the runtime is to find missing, which are added to `doubts`.
  bool reviewTemporary(Role &role, std::vector<Role> &doubts) const;
  /// Whether the thread that gets any one iteration first would find no values in the temporary.
  bool startsUnset(Sym base) const;
  bool mayBePerThread(const Access &access) const {
    return hpdlc::mayBePerThread(interpreter_, origin_, access);
  }
  /// Whether another iteration may use what it writes, through the same base.
  bool mayBeMet(const Role &role) const;
  /// The local variable, or vector, that a thread can be given its own copy of in order to have this memory.
  const clang::VarDecl *copyableAt(const Access &access) const;
  /// The clause that keeps threads apart, which may be empty; or nothing, if none does.
  std::optional<std::string> clauseFor(const Role &role, const Clauses &clauses) const;

  Scope &scope_;
  const Interpreter &interpreter_;
  const Directive &directive_;
  const OpenMpOrigin &origin_;
  const Effects &effects_;
  const std::vector<Iterations> &loops_;
};

} // namespace hpdlc
