#include "rewrite/Dispatch.h"

#include "rewrite/Text.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <set>

namespace hpdlc {

const Fingerprint &Dispatch::fingerprint(size_t instance) {
  if (computed.empty())
    for (const clang::FunctionDecl *function : instances) computed.push_back(fingerprints.of(*function));
  return computed[instance];
}

bool Dispatch::collide(size_t first, size_t second) {
  return llvm::any_of(fingerprint(first).values,
                      [&](uint64_t value) { return llvm::is_contained(fingerprint(second).values, value); });
}

std::string Dispatch::test(const std::vector<bool> &chosen) {
  std::set<std::string> terms;
  for (size_t i = 0; i < instances.size(); i++)
    for (const uint64_t value : fingerprint(i).values)
      if (chosen[i]) terms.insert(variable + " == 0x" + llvm::utohexstr(value, true) + "ul");
  return terms.empty() ? "false" : llvm::join(terms, " || ");
}

std::string Dispatch::choose(std::vector<std::string> codes, const std::string &fallback) {
  if (llvm::all_equal(codes)) return codes[0];
  for (size_t i = 0; i < codes.size(); i++)
    for (size_t j = 0; j < i; j++)
      if (codes[i] != codes[j] && collide(i, j)) codes[i] = codes[j] = fallback;

  std::string text;
  std::set<std::string> done = {fallback};
  for (const std::string &code : codes) {
    if (!done.insert(code).second) continue;
    std::vector<bool> chosen(codes.size());
    for (size_t i = 0; i < codes.size(); i++) chosen[i] = codes[i] == code;
    text += test(chosen) + indented("\n? " + (code.empty() ? "void()" : code), "  ") + "\n: ";
  }
  return text + fallback;
}

std::string Dispatch::declaration() const {
  if (computed.empty()) return "";
  return " HPDL_UNUSED const unsigned long " + variable + " = hpdl::fingerprint<" + computed[0].parameters +
         ">();";
}

} // namespace hpdlc
