// Decides what each write in a shared loop is: an element of its own, a reduction or a temporary.
#pragma once

#include "dependence/Distances.h"
#include "effects/Interpreter.h"

#include <variant>

namespace hpdlc {

struct Role {
  /// Those of the footprint language; Unneeded is a temporary that nothing has to be told of.
  enum Kind { Write, Update, Reduce, With, Scratch, Private, Unneeded } kind = Write;
  Access access;
  /// For Scratch: every iteration writes the same bytes. With `always`, it writes them whatever happens.
  bool uniform = false, always = false;
  /// For Write: it builds on the old value, and only the user's word says that iterations stay apart.
  bool readModifyWrite = false;
  /// For Write: it builds on the old value, and the addresses will show whether iterations stay apart.
  bool inPlace = false;
  /// In an OpenMP loop: other iterations may use it without a race; and no proof keeps them, or in a
  /// temporary their values, apart.
  bool unvouched = false, mayMeet = false;

  ir::Verb verb() const;
};

/// `privates` and `reductions` are the areas that the clauses name; each of `reductions` has its rule.
struct Clauses {
  std::vector<Access> privates, reductions;
};

struct Roles {
  /// Each With comes after its Reduce.
  std::vector<Role> all;
  /// By the depth of a loop: with more iterations than this, one would use what another writes.
  std::map<int, std::int64_t> limits;
};

std::variant<Roles, Refusal> assignRoles(const Interpreter &interpreter, std::vector<Access> accesses,
                                         const Directive &directive, const Clauses &clauses,
                                         const std::vector<Iterations> &loops);

} // namespace hpdlc
