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

} // namespace

std::string CallSite::name(const char *stem, unsigned depth) const {
  return std::string("hpdl_") + stem + std::to_string(number + depth);
}

std::string CallSite::temporary(size_t copy) const { return name("copy") + "_" + std::to_string(copy); }

std::string RuntimeCalls::argument(const Argument &value, const CallSite &site) {
  if (value.global) {
    const std::string index = std::to_string(indexIn(accessors, {value.global, value.kind}));
    return "hpdl_global" + index + (value.kind >= Argument::Variable ? "(), hpdl_size" + index + "()" : "()");
  }
  std::string text = value.expression;
  if (value.loopValue != Argument::None)
    text = site.name(value.loopValue == Argument::First ? "first" : "step", value.loopDepth);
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

std::string RuntimeCalls::accessorText(size_t index, const std::string &name, bool define) const {
  const auto function = [&](const std::string &head, const std::string &result) {
    return "static " + head + std::to_string(index) + "(void)" +
           (define ? " { return " + result + "; }\n" : ";\n");
  };
  const char *address = "const volatile void *hpdl_global";
  switch (accessors[index].kind) {
  case Argument::Integer: return function("long hpdl_global", "HPDL_INTEGER(" + name + ")");
  case Argument::Pointer: return function(address, "HPDL_POINTER(" + name + ")");
  default:
    return function(address, "HPDL_ADDRESS(" + name + ")") +
           function("long hpdl_size", "HPDL_SIZE(" + name + ")");
  }
}

} // namespace hpdlc
