// Calls to the runtime: a footprint as a string literal, and the values that it names.
#pragma once

#include "sites/Facts.h"

namespace hpdlc {

/// A variable that generated code reaches through a function at the end of the file.
struct Accessor {
  const clang::VarDecl *variable;
  FootprintArgument::Kind kind;
  bool operator==(const Accessor &) const = default;
};

/// The accessors that units need from each other. They are numbered over the whole program.
using Exports = std::vector<Accessor>;

/// Where a call stands, and the generated names that it may use.
struct CallSite {
  ir::Footprint::Kind kind = ir::Footprint::Kind::Plain;
  unsigned line = 0;
  /// Of the outermost loop. The loop at depth `d` has `hpdl_first`, `hpdl_step` and so on with `number + d`.
  unsigned number = 0;
  /// The call stands in instantiations that it is not meant for, where its arguments have other types.
  bool dispatched = false;
  /// The variables that have temporaries.
  std::vector<std::string> copies;

  std::string name(const char *stem, unsigned depth = 0) const;
  std::string temporary(size_t copy) const;
};

class RuntimeCalls {
public:
  RuntimeCalls(const clang::ASTContext &context, Exports &exports) : context_(context), exports_(exports) {}

  /// The footprint and its arguments, each on a line of its own.
  std::string arguments(const SiteFootprint &footprint, const CallSite &site);
  /// The same for the description of what a `checkpoint` saves.
  std::string savedState(const DirectiveSite &checkpoint, const CallSite &site);
  std::string argument(const FootprintArgument &value, const CallSite &site);
  /// An expression, or nothing.
  std::string prepare(const Preparation &preparation, const CallSite &site);

  /// Of the accessors that the calls so far have used.
  std::string declarations() const;
  /// Of those among them that this unit has the variables for.
  std::string definitions() const;

private:
  std::string arguments(llvm::StringRef kind, const std::vector<std::string> &lines,
                        const std::vector<FootprintArgument> &values, const CallSite &site);

  const clang::ASTContext &context_;
  Exports &exports_;
  std::vector<Accessor> own_;
  std::set<size_t> imported_;
};

/// Defines the accessors for the variables of this unit.
std::string defineExports(const Exports &exports, const clang::ASTContext &context);

} // namespace hpdlc
