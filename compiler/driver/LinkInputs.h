// The objects that a link takes, from its arguments and from the archives among them.
#pragma once

#include "driver/EmbeddedSource.h"
#include "driver/LinkDepfile.h"

#include <deque>

namespace hpdlc {

/// The words that take the place of some arguments.
using Replacements = std::map<const Argument *, Words>;

class LinkInputs {
public:
  struct Object {
    /// For a member of an archive, a copy of it.
    std::string path;
    std::optional<EmbeddedSource> source;
    /// What is to be linked in its place, if anything.
    std::string replacement;
    /// By its symbols, it may give BLAS or GSL a function to call on errors.
    bool mayHaveErrorHandler = false;
  };

  LinkInputs(const CommandLine &command, Scratch &scratch);

  /// Whether an archive has a member with an embedded source.
  bool hasArchives() const { return !archives_.empty(); }
  /// Whether such a member, or an object, has directives.
  bool hasDirectives() const { return hasDirectives_; }
  /// Takes the members that the linker's --trace lists.
  void chooseMembers(llvm::StringRef trace);
  Replacements replacements() const;
  /// Whether the link may take code from other files than the objects, the C library and libm.
  bool namesLibraries() const;
  LinkDepfile depfile() const;

  std::deque<Object> objects;
  /// Whether some code of the program's is in none of the objects: another library, say.
  bool hasStrangers = false;
  /// Some code whose source is not at hand may have such a function.
  bool hidesErrorHandler = false;
  /// The symbols that --wrap names.
  Words wrapped;

private:
  /// A word that reaches the linker.
  struct Word {
    const Argument *argument;
    std::string text;
    /// What it stands for: one object, or the members of an archive, in the linker's order.
    std::vector<const Object *> objects;
    std::string archive;
  };
  struct Member {
    std::string name, path, contents;
  };

  void consider(Word &word, const std::string &path);
  std::string findLibrary(llvm::StringRef name) const;
  Object &add(const std::string &path, llvm::StringRef contents);

  Scratch &scratch_;
  Words folders_;
  std::string depfile_;
  std::vector<Word> words_;
  std::map<std::string, std::vector<Member>> archives_;
  bool hasDirectives_ = false;
};

} // namespace hpdlc
