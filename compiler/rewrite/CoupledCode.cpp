#include "rewrite/CoupledCode.h"

#include "program/Routes.h"

#include <clang/AST/ASTContext.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/ADT/StringExtras.h>

using namespace clang;

namespace hpdlc {
namespace {

std::string wordsLiteral(const std::vector<std::string> &words) {
  return stringLiteral(llvm::join(words, " "));
}

/// What the profile calls the sections of a leg.
std::string nameOf(const Leg &leg) {
  std::string name = leg.pointer.starts_with("hpdl_") ? leg.object : leg.pointer;
  name = name.substr(0, name.find('['));
  std::erase_if(name, [](char letter) { return letter == '(' || letter == ')' || letter == '*'; });
  return name;
}

} // namespace

std::string CoupledCode::registration() const {
  const Coupling &coupling = *remote_.coupling;
  const std::string function = stringLiteral(remote_.function->getQualifiedNameAsString());
  const std::string serve = coupling.isServedHere
                                ? name_ + "_serve"
                                : format("HPDL_SERVED_ELSEWHERE({0})", stringLiteral(remote_.symbol));
  Blocks code(false);
  code.run(format("static int {0}_number;", name_));
  code.open(format("HPDL_AT_START static void {0}_add(void)", name_));
  code.run(format("{0}_number = hpdl_coupled_add({1}, {2}, __FILE__, {3}, {4}, {5}, {6});", name_, serve,
                  function, context_.getSourceManager().getPresumedLineNumber(remote_.directive->location),
                  stringLiteral(coupling.signature), stringLiteral(coupling.text),
                  wordsLiteral(coupling.traits)));
  if (coupling.speaksForProgram)
    code.run(format("hpdl_coupled_program({0}, {1});", wordsLiteral(coupling.programTraits),
                    wordsLiteral(coupling.state)));
  code.closeTo(0);
  return code.take();
}

std::string CoupledCode::startOf(const SectionRange &range) const {
  return range.start ? "HPDL_INTEGER(" + fetching(range.start, context_) + ")" : "0";
}

std::string CoupledCode::lengthOf(const SectionRange &range, const std::string &array) const {
  return range.subscript ? "1"
         : range.length  ? "HPDL_INTEGER(" + fetching(range.length, context_) + ")"
                         : format("(HPDL_INTEGER(HPDL_LENGTH({0})) - {1})", array, startOf(range));
}

/// From the section's first byte to its last.
void CoupledCode::addSection(const Leg &leg, const std::string &name, bool writes, Blocks &code) const {
  std::string first = "(" + leg.object + ")", last = first, row = first;
  std::vector<std::string> conditions;
  for (const SectionRange &range : leg.ranges) {
    conditions.push_back(lengthOf(range, first) + " > 0");
    last += format("[{0} + {1} - 1]", startOf(range), lengthOf(range, first));
    first += format("[{0}]", startOf(range));
    if (&range == &leg.ranges.front()) row = first;
  }
  const std::string start = format("hpdl_coupled_section({0}, {1}, HPDL_ADDRESS({2}), ", name,
                                   writes ? "HPDL_WRITES" : "HPDL_READS", leg.pointer);
  const std::string nothing = start + "HPDL_NULL, HPDL_NULL, 0, 1, \"\");";
  if (leg.object.empty()) return code.run(nothing);
  conditions.insert(conditions.begin(), leg.pointer);
  code.run(format("if ({0})", llvm::join(conditions, " && ")));
  code.run(format("  {0}HPDL_ADDRESS({1}), HPDL_BYTES(HPDL_ADDRESS({2})) + HPDL_SIZE({2}), HPDL_SIZE({3}), "
                  "HPDL_SIZE({1}), {4});",
                  start, first, last, row, stringLiteral(leg.shape)));
  code.run("else");
  code.run("  " + nothing);
}

void CoupledCode::addRoute(const Route &route, Blocks &code) const {
  const unsigned outside = code.open();
  code.declare(format("static const char hpdl_name[] = {0};", stringLiteral(nameOf(route.legs.back()))));
  int indices = 0;
  for (const Leg &leg : route.legs) {
    const bool isLast = &leg == &route.legs.back();
    if (!leg.pointer.empty()) addSection(leg, "hpdl_name", isLast && route.writes, code);
    if (isLast) break;
    if (!leg.pointer.empty()) code.open(format("if ({0})", leg.pointer));
    std::string array = "(" + leg.object + ")";
    for (const SectionRange &range : leg.ranges) {
      const std::string index = format("hpdl_i{0}", indices++);
      code.declare(format("long {0} = {1};", index, startOf(range)));
      code.declare(format("const long {0}_end = {0} + {1};", index, lengthOf(range, array)));
      code.open(format("for (; {0} < {0}_end; {0}++)", index));
      array += "[" + index + "]";
    }
  }
  code.closeTo(outside);
}

std::string CoupledCode::client(const std::string &head, const std::string &resultAt,
                                const std::string &resultType) const {
  Blocks code(true);
  code.open(head);
  std::vector<std::string> arguments;
  for (const auto &[index, parameter] : llvm::enumerate(remote_.marker->parameters())) {
    const QualType type = parameter->getType();
    std::string variable = variableOf(*parameter);
    const std::string name = stringLiteral(variable);
    if (type->isReferenceType()) {
      code.declare(format("HPDL_CONSTANT hpdl_reference{0} = HPDL_ADDRESS({1});", index, variable));
      variable = format("hpdl_reference{0}", index);
    }
    const std::string shape = remote_.parameters[index] == Proxy::Buffer ? "" : shapeOf(type, context_);
    arguments.push_back(format("hpdl_coupled_argument({0}, HPDL_ADDRESS({1}), {2}, {3});", name, variable,
                               type->isPointerType() ? "HPDL_SIZE(void *)" : "HPDL_SIZE(" + variable + ")",
                               stringLiteral(shape)));
  }
  code.run(format("hpdl_coupled_begin({0}_number);", name_));
  for (const std::string &line : arguments) code.run(line);
  for (const Route &route : remote_.routes) addRoute(route, code);
  const std::string call =
      format("hpdl_coupled_call({0}, {1})", resultAt.empty() ? "0" : "sizeof(" + resultType + ")",
             stringLiteral(remote_.resultShape));
  const std::string result = format(resultAt.c_str(), call);
  code.run(resultAt.empty()                   ? "(void)" + call + ";"
           : context_.getLangOpts().CPlusPlus ? "return hpdl::moved(" + result + ");"
                                              : "return " + result + ";");
  code.closeTo(0);
  return code.take();
}

std::string mainOfServer(const Proxies &proxies) {
  const bool isHere = llvm::any_of(proxies.functions, [](const Proxy &proxy) {
    return proxy.coupling && proxy.coupling->isServedHere && proxy.coupling->speaksForProgram;
  });
  return isHere ? "\nHPDL_AT_END static void hpdl_at_end(void) { hpdl_coupled_finalised(); }\n"
                  "int main(void) { return hpdl_coupled_serve(); }\n"
                : "";
}

} // namespace hpdlc
