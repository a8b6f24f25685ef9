// Lowers OpenMP: each pragma gives way, as a macro would, to plain code and hpdl directives that do what the
// construct does in a team of one thread. Clang and the underlying compiler both see the result.
#pragma once

#include "directives/OpenMpCopies.h"
#include "directives/Source.h"

namespace clang {
class FunctionDecl;
} // namespace clang

namespace hpdlc {

/// By the token of the construct's pragma, before the lowering.
using OpenMpReview = std::map<size_t, OpenMpFindings>;

/// What the lowering has assumed, for the parse to check.
struct OpenMpLowering {
  /// A `task`, a `target` or a construct with such a `default`, in which variables may be `firstprivate` with
  /// no clause.
  struct Capture {
    size_t construct;
    /// Where its own declarations start.
    size_t start;
    TokenRange body;
    bool isTarget;
    /// The token that starts the enclosing `parallel`.
    std::optional<size_t> team;
    /// The variables that its clauses name.
    std::set<std::string> named;
    /// Whether it copies any others, and whether it is a `taskloop` that says how many tasks it makes.
    bool copiesOthers = true, isSplit = false;
  };
  /// A loop, or a block of sections, in a construct that is left to the underlying compiler.
  struct Kept {
    clang::SourceLocation location;
    std::string culprit;
  };

  std::vector<Capture> captures;
  /// The construct and the variable that each generated typedef stands for.
  std::map<std::string, std::pair<size_t, std::string>> probes;
  std::vector<Kept> kept;
  /// The names under `declare target`.
  std::set<std::string> onDevice;
};

/// With `threads`, the pragmas that keep threads apart stay.
OpenMpLowering lowerOpenMp(Source &source, clang::Preprocessor &preprocessor, const OpenMpReview &known,
                           bool threads);

/// Adds what the parsed functions show to `known`.
void reviewOpenMp(const OpenMpLowering &lowering, const Source &source,
                  llvm::ArrayRef<const clang::FunctionDecl *> functions, OpenMpReview &known);

} // namespace hpdlc
