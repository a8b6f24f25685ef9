// A template is rewritten once. Where its instantiations need different code, the generated source chooses at
// run time, by a fingerprint of the template arguments.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace clang {
class FunctionDecl;
} // namespace clang

namespace hpdlc {

class Edits;

struct Fingerprint {
  /// The template parameters in scope in the function, as arguments for hpdl::fingerprint.
  std::string parameters;
  /// What that gives if the real compiler prints inline namespaces, as GCC does, and if it does not.
  uint64_t values[2] = {0, 0};
};

class Fingerprints {
public:
  explicit Fingerprints(Edits &edits) : edits(edits) {}
  /// Tags the lambdas that the fingerprint depends on.
  Fingerprint of(const clang::FunctionDecl &function);

private:
  Edits &edits;
  std::vector<size_t> tagged;
};

/// Chooses among the instantiations of one function, which are known by their index.
class Dispatch {
public:
  Dispatch(std::vector<const clang::FunctionDecl *> instances, Fingerprints &fingerprints, unsigned number)
      : instances(std::move(instances)), fingerprints(fingerprints),
        variable("hpdl_instance" + std::to_string(number)) {}

  bool collide(size_t first, size_t second);
  /// A condition that holds in the chosen instantiations, and in any that collide with them.
  std::string test(const std::vector<bool> &chosen);
  /// An expression that evaluates `codes[i]` in instantiation `i`. Where that is not known, it evaluates
  /// `fallback`.
  std::string choose(std::vector<std::string> codes, const std::string &fallback);
  /// What the function has to start with for these to compile.
  std::string declaration() const;

private:
  const Fingerprint &fingerprint(size_t instance);

  std::vector<const clang::FunctionDecl *> instances;
  Fingerprints &fingerprints;
  std::string variable;
  std::vector<Fingerprint> computed;
};

} // namespace hpdlc
