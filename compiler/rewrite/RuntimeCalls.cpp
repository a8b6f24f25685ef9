#include "rewrite/RuntimeCalls.h"

#include "rewrite/Text.h"

#include <llvm/ADT/STLExtras.h>

namespace hpdlc {
namespace {

using Argument = FootprintArgument;

/// By kind: the macro that passes a value, and the one that also compiles when the value has the wrong type.
constexpr const char *passers[][2] = {{"HPDL_INTEGER", "hpdl::integer"},
                                      {"HPDL_POINTER", "hpdl::pointer"},
                                      {"HPDL_VARIABLE", "HPDL_VARIABLE"},
                                      {"HPDL_VARIABLE", "HPDL_VARIABLE"}};

template <class T> size_t indexIn(std::vector<T> &list, const T &item) {
  if (!llvm::is_contained(list, item)) list.push_back(item);
  return llvm::find(list, item) - list.begin();
}

std::string nameAtFileScope(const clang::VarDecl &variable) {
  clang::PrintingPolicy policy = variable.getASTContext().getPrintingPolicy();
  policy.SuppressUnwrittenScope = true;
  std::string name = variable.getASTContext().getLangOpts().CPlusPlus ? "::" : "";
  llvm::raw_string_ostream stream(name);
  variable.getNameForDiagnostic(stream, policy, true);
  return "(" + name + ")";
}

std::string suffixOf(size_t index, bool isExported) {
  return (isExported ? "_" : "") + std::to_string(index);
}

/// Declares, or defines, its functions.
std::string accessorText(const Accessor &accessor, size_t index, bool isExported, bool define) {
  const std::string name = nameAtFileScope(*accessor.variable);
  const auto function = [&](const std::string &head, const std::string &result) {
    return (isExported ? "HPDL_EXPORTED " : "static ") + head + suffixOf(index, isExported) + "(void)" +
           (define ? " { return " + result + "; }\n" : ";\n");
  };
  const char *address = "const volatile void *hpdl_global";
  switch (accessor.kind) {
  case Argument::Integer: return function("long hpdl_global", "HPDL_INTEGER(" + name + ")");
  case Argument::Pointer: return function(address, "HPDL_POINTER(" + name + ")");
  default:
    return function(address, "HPDL_ADDRESS(" + name + ")") +
           function("long hpdl_global_size", "HPDL_SIZE(" + name + ")");
  }
}

} // namespace

std::string CallSite::name(const char *stem, unsigned depth) const {
  return std::string("hpdl_") + stem + std::to_string(number + depth);
}

std::string CallSite::temporary(size_t copy) const { return name("copy") + "_" + std::to_string(copy); }

std::string RuntimeCalls::argument(const Argument &value, const CallSite &site) {
  if (value.global) {
    const bool isExported = &value.global->getASTContext() != &context_;
    const size_t number = indexIn(isExported ? exports_ : own_, {value.global, value.kind});
    if (isExported) imported_.insert(number);
    const std::string index = suffixOf(number, isExported);
    return "hpdl_global" + index +
           (value.kind >= Argument::Variable ? "(), hpdl_global_size" + index + "()" : "()");
  }
  std::string text = value.expression;
  if (value.loopValue != Argument::None)
    text = site.name(std::array{"", "first", "step", "count"}[value.loopValue], value.loopDepth);
  else if (const auto copy = llvm::find(site.copies, text);
           value.kind == Argument::Copy && copy != site.copies.end())
    text = site.temporary(copy - site.copies.begin());
  // A comma, as between template arguments, would end a macro's argument.
  if (llvm::StringRef(text).contains(',')) text = "(" + text + ")";
  return passers[value.kind][site.dispatched] + ("(" + text + ")");
}

std::string RuntimeCalls::arguments(const SiteFootprint &footprint, const CallSite &site) {
  return arguments(ir::nameOf(site.kind), ir::printLines(footprint.body), footprint.arguments, site);
}

std::string RuntimeCalls::savedState(const DirectiveSite &checkpoint, const CallSite &site) {
  return arguments("checkpoint", ir::printLines(checkpoint.saved), checkpoint.footprint.arguments, site);
}

std::string RuntimeCalls::arguments(llvm::StringRef kind, const std::vector<std::string> &lines,
                                    const std::vector<FootprintArgument> &values, const CallSite &site) {
  std::string text = "\n\"" + kind.str() + " " + std::to_string(site.line) + R"( " __FILE__ "\n")";
  for (const std::string &line : lines) text += "\n" + stringLiteral(line + "\n");
  for (const Argument &value : values) text += ",\n" + argument(value, site);
  return indented(text, "    ");
}

std::string RuntimeCalls::prepare(const Preparation &preparation, const CallSite &site) {
  switch (preparation.kind) {
  case Preparation::Nothing: break;
  case Preparation::Open: return "hpdl_open()";
  case Preparation::Close: return "hpdl_close_at(__FILE__, __LINE__)";
  case Preparation::Touch: return "hpdl_touch(" + arguments(preparation.footprint, site) + ")";
  }
  return "";
}

std::string RuntimeCalls::declarations() const {
  std::string text;
  for (size_t i = 0; i < own_.size(); i++) text += accessorText(own_[i], i, false, false);
  for (const size_t i : imported_) text += accessorText(exports_[i], i, true, false);
  return text;
}

std::string RuntimeCalls::definitions() const {
  std::string text;
  for (size_t i = 0; i < own_.size(); i++) text += accessorText(own_[i], i, false, true);
  return text;
}

std::string defineExports(const Exports &exports, const clang::ASTContext &context) {
  std::string text;
  for (size_t i = 0; i < exports.size(); i++)
    if (&exports[i].variable->getASTContext() == &context)
      text += accessorText(exports[i], i, true, false) + accessorText(exports[i], i, true, true);
  return text;
}

} // namespace hpdlc
