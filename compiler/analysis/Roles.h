// Decides what each write in a shared loop is: an element of its own, a reduction or a temporary.
#pragma once

#include "analysis/Dependence.h"
#include "analysis/Site.h"

namespace hpdl {

struct Role {
  /// Those of the footprint language; Unneeded is a temporary that nothing has to be told of.
  enum Kind { Write, Update, Reduce, With, Scratch, Private, Unneeded } kind = Write;
  Access access;
  /// For Scratch: every iteration writes the same bytes. With `always`, it writes them whatever happens.
  bool alike = false, always = false;
  /// For Write: it builds on the old value, and only the user's word says that iterations stay apart.
  bool revises = false;

  /// With its width, or its rule and type.
  std::string verb() const {
    static constexpr const char *verbs[] = {"write ", "update ", "reduce ", "with ", "scratch ", "private "};
    const bool ruled = kind == Update || kind == Reduce;
    return verbs[kind] + (ruled ? access.rule + " " + access.type : std::to_string(access.width));
  }
};

/// `privates` and `reductions` are the areas that the clauses name; each of `reductions` has its rule.
struct Clauses {
  std::vector<Access> privates, reductions;
};

/// Each With comes after its Reduce.
std::variant<std::vector<Role>, Refusal> assignRoles(Scope &scope, const Interpreter &interpreter,
                                                     const Directive &directive, const Clauses &clauses,
                                                     const std::vector<Iterations> &loops);

/// The remarks of --hpdl-explain.
void explain(Scope &scope, const Interpreter &interpreter, const Directive &directive,
             const std::vector<Role> &roles, const std::vector<Iterations> &loops,
             const clang::Stmt *readsAnything);

} // namespace hpdl
