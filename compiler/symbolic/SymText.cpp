// Symbolic values as text, for --hpdl-effects and for tests.
#include "symbolic/Sym.h"

#include "ir/Vocabulary.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace hpdlc {
namespace {

std::string call(std::string name, Sym atom) {
  if (!atom.type().isNone()) name += atom.type().isPointer() ? "pointer" : ir::nameOf(atom.type().number());
  return name + "(" + llvm::join(llvm::map_to_vector(atom.operands(), toString), ", ") + ")";
}

std::string sum(Sym value) {
  std::string text;
  for (const Sym::Term &term : value.terms()) {
    std::string number = std::to_string(term.coefficient);
    const bool negative = number.starts_with('-');
    number.erase(0, negative);
    auto factors = llvm::map_to_vector(term.factors, toString);
    if (number != "1" || factors.empty()) factors.insert(factors.begin(), number);
    text += (text.empty() ? negative ? "-" : "" : negative ? " - " : " + ") + llvm::join(factors, "*");
  }
  return text.empty() ? "0" : text;
}

} // namespace

std::string toString(Sym value) {
  switch (value.kind()) {
  case Sym::Sum: return sum(value);
  case Sym::Unknown: return "?";
  case Sym::Input:
  case Sym::Index: return value.name();
  case Sym::Variable: return "&" + value.name();
  case Sym::Local: return "local";
  case Sym::Settled: return "settled";
  case Sym::Function: return "function";
  case Sym::Range: return call("range", value);
  case Sym::Load: return call("load_", value);
  case Sym::Runs: return call("runs", value);
  case Sym::Apply: break;
  }
  return call(std::string(ir::functionFor(value.function())->name), value);
}

} // namespace hpdlc
