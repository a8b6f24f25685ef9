// The code for a function that one program calls and another serves. See <hpdl/coupled.h>.
#pragma once

#include "program/ProxySignatures.h"
#include "rewrite/Text.h"

namespace clang {
class ASTContext;
} // namespace clang

namespace hpdlc {

class CoupledCode {
public:
  /// The generated names start with `name`.
  CoupledCode(const Proxy &remote, std::string name, const clang::ASTContext &context)
      : remote_(remote), name_(std::move(name)), context_(context) {}

  /// A constructor that makes the function known to the runtime.
  std::string registration() const;
  /// The stand-in. `resultAt` is a format that makes the result of its address; it is empty if there is none.
  std::string client(const std::string &head, const std::string &resultAt,
                     const std::string &resultType) const;

private:
  void addRoute(const Route &route, Blocks &code) const;
  void addSection(const Leg &leg, const std::string &name, bool writes, Blocks &code) const;
  std::string startOf(const SectionRange &range) const;
  std::string lengthOf(const SectionRange &range, const std::string &array) const;

  const Proxy &remote_;
  std::string name_;
  const clang::ASTContext &context_;
};

/// The `main` of a served program, if this unit is to have it.
std::string mainOfServer(const Proxies &proxies);

} // namespace hpdlc
