#include "rewrite/ProxyWrappers.h"

#include "basic/Types.h"
#include "program/Routes.h"
#include "rewrite/Constructs.h"
#include "rewrite/CoupledCode.h"
#include "rewrite/Text.h"

#include <llvm/ADT/StringExtras.h>

namespace hpdlc {
namespace {

using namespace clang;

constexpr const char *passingNames[] = {"HPDL_BY_VALUE", "HPDL_STRING", "HPDL_BUFFER", "HPDL_HANDLE"};

/// As <hpdl/remote.h> defines it.
std::string codeOf(QualType type, Proxy::Passing passing, const ASTContext &context) {
  if (passing == Proxy::String) return "s";
  if (type->isVoidType()) return "v";
  const bool isReal = type->isRealFloatingType() && !type->isFloat128Type();
  if (!isReal && (!type->isIntegralOrEnumerationType() || context.getTypeSize(type) > 64)) return "?";
  const char *kind = isReal                                       ? "f"
                     : type->isBooleanType()                      ? "b"
                     : type->isUnsignedIntegerOrEnumerationType() ? "u"
                                                                  : "i";
  return kind + std::to_string(context.getTypeSizeInChars(type).getQuantity());
}

class Wrapper {
public:
  Wrapper(const Proxy &proxy, size_t number, RuntimeCalls &calls, const ASTContext &context)
      : proxy(proxy), calls(calls), context(context), policy(context.getPrintingPolicy()),
        isC(!context.getLangOpts().CPlusPlus), result(proxy.function->getReturnType().getUnqualifiedType()),
        name(format("hpdl_proxy{0}_{1}", number, proxy.function->getNameAsString())) {
    policy.SuppressUnwrittenScope = true;
  }

  void write(Edits &edits) const {
    // A served program's own calls are ordinary ones.
    if (!proxy.coupling || !proxy.coupling->isServedHere)
      for (const DeclRefExpr *use : proxy.uses)
        edits.replace(edits.rangeOf(use->getSourceRange()),
                      scopeName(proxy.function->getLexicalDeclContext()) + name);
    size_t last = edits.indexOf(proxy.function->getEndLoc());
    if (!proxy.function->doesThisDeclarationHaveABody())
      while (edits.source.tokens[last].isNot(tok::semi)) last++;
    const size_t pragma = edits.indexOf(proxy.directive->location);
    edits.wrap({pragma, last}, Edits::Construct, "",
               comment("#pragma " + edits.source.pragmaAt(pragma)->text) + "\n" +
                   onOneLineNumber(proxy.coupling ? coupled() : server() + "\n" + client()));
  }

private:
  std::string coupled() const {
    const CoupledCode code(proxy, name, context);
    if (proxy.coupling->isServedHere) return serve() + "\n" + code.registration();
    return code.registration() + "\n" +
           code.client(head(), result->isVoidType() ? "" : objectAt("{0}", result), declaration(result, ""));
  }

  std::string scopeName(const DeclContext *scope) const {
    std::string text;
    for (; scope; scope = scope->getParent())
      if (const auto *space = dyn_cast<NamespaceDecl>(scope); space && !space->isAnonymousNamespace())
        text.insert(0, space->getNameAsString() + "::");
    return isC ? "" : "::" + text;
  }

  std::string declaration(QualType type, const std::string &declarator) const {
    std::string text;
    llvm::raw_string_ostream stream(text);
    type.print(stream, policy, declarator);
    return text;
  }

  std::string objectAt(const std::string &address, QualType type) const {
    if (type->isReferenceType())
      return "*" + objectAt(address, context.getPointerType(type.getNonReferenceType()));
    // The lengths of an array's type cannot be named in the server.
    if (type->isVariablyModifiedType()) type = context.VoidPtrTy;
    return format("HPDL_OBJECT({0}, {1})", address, declaration(context.getPointerType(type), ""));
  }

  std::string call(const std::vector<std::string> &arguments) const {
    return format("({0}{1})({2})", scopeName(proxy.function->getDeclContext()),
                  proxy.function->getNameAsString(), llvm::join(arguments, ", "));
  }

  /// What rank 0, a worker or a served program runs.
  std::string serve() const {
    const auto isCopiedAsBytes = [&](QualType type) { return isC || type.isTriviallyCopyableType(context); };
    std::vector<std::string> arguments;
    for (const ParmVarDecl *parameter : proxy.marker->parameters()) {
      const QualType type = parameter->getType();
      const std::string object =
          objectAt(format("hpdl_at[{0}]", arguments.size()), type.getUnqualifiedType());
      const bool stays = type->isLValueReferenceType() || (!type->isReferenceType() && isCopiedAsBytes(type));
      arguments.push_back(stays ? object : "hpdl::moved(" + object + ")");
    }
    Blocks code(false);
    code.open(format("static void {0}_serve(HPDL_UNUSED void **hpdl_at)", name));
    if (result->isVoidType()) {
      code.run(call(arguments) + ";");
    } else if (!isCopiedAsBytes(result)) {
      code.run(format("new (hpdl_at[{0}]) hpdl::Result<{1}>{{{2}};", arguments.size(),
                      declaration(result, ""), call(arguments)));
    } else {
      code.run("HPDL_CONSTANT hpdl_result = " + call(arguments) + ";");
      code.run(format("__builtin_memcpy(hpdl_at[{0}], &hpdl_result, sizeof hpdl_result);", arguments.size()));
    }
    code.closeTo(0);
    return code.take();
  }

  /// That, and the constructor that makes it known before any call.
  std::string server() const {
    const bool returns = !result->isVoidType();
    Blocks code(false);
    code.run(format("static int {0}_number;", name));
    code.open(format("HPDL_AT_START static void {0}_add(void)", name));
    code.run(format("{0}_number = hpdl_{1}_add({0}_serve, {2}, __FILE__, {3}, {4}, {5});", name,
                    proxy.directiveName(), stringLiteral(proxy.function->getNameAsString()),
                    context.getSourceManager().getPresumedLineNumber(proxy.directive->location),
                    passingNames[proxy.result], returns ? "sizeof(" + declaration(result, "") + ")" : "0"));
    if (proxy.needs) describeNeeds(*proxy.needs, code);
    if (!proxy.unfit.empty())
      code.run(format("hpdl_remote_unfit({0}_number, {1});", name, stringLiteral(proxy.unfit)));
    code.closeTo(0);
    return serve() + "\n" + code.take();
  }

  void describeNeeds(const RemoteNeeds &needs, Blocks &code) const {
    std::string types = codeOf(result, proxy.result, context);
    for (const auto &[parameter, passing] : llvm::zip(proxy.marker->parameters(), proxy.parameters))
      types += " " + codeOf(parameter->getType(), passing, context);
    code.run(format("hpdl_remote_describe({0}_number, {1}, \"{2}\", {3}, {4});", name,
                    stringLiteral(proxy.symbol), types, stringLiteral(needs.setByProgram),
                    needs.usesStreams ? 1 : 0));
    for (const VarDecl *global : needs.globals)
      code.run(format("hpdl_remote_global({0}_number, {1});", name,
                      calls.argument({.kind = FootprintArgument::Variable, .global = global}, {})));
    for (const std::string &variable : needs.environment)
      code.run(format("hpdl_remote_environment({0}_number, {1});", name, stringLiteral(variable)));
    if (!needs.staysFor.empty() || needs.setsUp)
      code.run(format("hpdl_remote_libraries({0}_number, {1}, {2});", name, stringLiteral(needs.staysFor),
                      needs.setsUp ? 1 : 0));
  }

  std::string integer(const Expr *value) const {
    return value ? "HPDL_INTEGER((" + spell(value, context) + "))" : "0";
  }

  /// From the section's first byte to its last.
  std::string part(const char *kind, const Section &section) const {
    std::string first = "(" + spell(section.base, context) + ")";
    if (section.base->getType()->isVoidPointerType()) first = "HPDL_BYTES" + first;
    std::string last = first;
    for (const SectionRange &range : section.ranges) {
      const std::string start = integer(range.start);
      last += range.subscript ? format("[{0}]", start)
              : range.length  ? format("[{0} + {1} - 1]", start, integer(range.length))
                              : format("[HPDL_LENGTH({0}) - 1]", first);
      first += format("[{0}]", start);
    }
    return format("HPDL_PART({0}, {1}, ({2}), ({3}))", kind, parameterOf(section)->getFunctionScopeIndex(),
                  first, last);
  }

  /// Of the stand-in.
  std::string head() const {
    std::vector<std::string> parameters;
    for (const auto &[parameter, original] :
         llvm::zip(proxy.marker->parameters(), proxy.function->parameters()))
      parameters.push_back(
          declaration(parameter->getType(), variableOf(*parameter)) +
          (original->hasDefaultArg() ? " = " + spell(original->getDefaultArg(), context) : ""));
    const auto *prototype = proxy.function->getType()->getAs<FunctionProtoType>();
    return format("HPDL_UNUSED static {0}({1}){2}", declaration(result, name),
                  parameters.empty() ? "void" : llvm::join(parameters, ", "),
                  prototype && prototype->isNothrow() ? " noexcept" : "");
  }

  std::string client() const {
    std::vector<std::string> names, references, parts;
    for (const auto &[index, parameter] : llvm::enumerate(proxy.marker->parameters())) {
      std::string variable = names.emplace_back(variableOf(*parameter));
      if (parameter->getType()->isReferenceType()) {
        references.push_back(format("HPDL_CONSTANT hpdl_reference{0} = HPDL_ADDRESS({1});", index, variable));
        variable = format("hpdl_reference{0}", index);
      }
      parts.push_back(
          format("HPDL_PART({0}, {1}, {2}, {2})", passingNames[proxy.parameters[index]], index, variable));
    }
    for (const auto &[kind, clause] : {std::pair("HPDL_READS", &proxy.directive->reads),
                                       std::pair("HPDL_WRITES", &proxy.directive->writes)})
      for (const Section &section : clause->value_or(std::vector<Section>()))
        parts.push_back(part(kind, section));

    const bool returns = !result->isVoidType();
    Blocks code(false);
    code.open(head());
    for (const std::string &line : references) code.run(line);
    const unsigned outside = code.open("__extension__ const hpdl_part hpdl_parts[] =");
    for (const std::string &line : parts) code.run(line + ",");
    code.run("HPDL_NO_MORE_PARTS");
    code.closeTo(outside);
    const std::string start = code.take() + ";\n";
    std::string answer = format("hpdl_{0}_call({1}_number, hpdl_parts)", proxy.directiveName(), name);
    std::string isDirect = "hpdl_proxy_is_direct()";
    if (proxy.directive->remote) {
      code.run("void *hpdl_answer;");
      clearPadding(names, code);
      code.run("hpdl_answer = " + std::exchange(answer, "hpdl_answer") + ";");
      isDirect = "!hpdl_answer";
    }
    code.run(returns ? format("return {0} ? {1} : {2};", isDirect, call(names), objectAt(answer, result))
                     : format("if ({0}) {1}; else (void){2};", isDirect, call(names), answer));
    code.closeTo(0);
    return start + code.take();
  }

  /// A farm knows a call by its bytes.
  void clearPadding(const std::vector<std::string> &names, Blocks &code) const {
    for (const auto &[parameter, variable] : llvm::zip(proxy.marker->parameters(), names)) {
      const QualType type = parameter->getType().getUnqualifiedType();
      const RecordDecl *record = type->getAsRecordDecl();
      if (record ? type.isTriviallyCopyableType(context) && !record->hasFlexibleArrayMember()
                 : type->isFloatingType() && context.getTypeSize(type) > 64)
        code.run(format("HPDL_CLEAR_PADDING(&{0});", objectAt("HPDL_ADDRESS(" + variable + ")", type)));
    }
  }

  const Proxy &proxy;
  RuntimeCalls &calls;
  const ASTContext &context;
  PrintingPolicy policy;
  bool isC;
  QualType result;
  std::string name;
};

/// `number` tells the call from the others that follow statements.
void callAfter(const Stmt &statement, const std::string &call, unsigned number, Edits &edits,
               const ASTContext &context) {
  const bool amongDeclarations = !context.getLangOpts().CPlusPlus && isa<DeclStmt>(statement);
  edits.wrap({edits.indexOf(statement.getBeginLoc()), statementRange(statement, edits).last}, Edits::Lifetime,
             "", " " + (amongDeclarations ? asDeclaration(call, number) : call + ";"));
}

void clearOnFarm(const UnsetMemory &unset, Edits &edits, const ASTContext &context) {
  // Beyond the numbers of loops and of a function's own statements.
  unsigned number = 1U << 31U;
  for (const auto &[statement, variable] : unset.variables)
    callAfter(*statement, format("HPDL_FARM_CLEAR({0})", variable->getNameAsString()), number++, edits,
              context);
  for (const DeclRefExpr *callee : unset.allocations)
    edits.replace(edits.rangeOf(callee->getSourceRange()), "hpdl_farm_malloc");
  for (const CXXNewExpr *array : unset.arrays)
    edits.wrap(edits.rangeOf(array->getSourceRange()), Edits::Expression, "", "()");
}

} // namespace

void rewriteProxies(const Proxies &proxies, Edits &edits, RuntimeCalls &calls, const ASTContext &context) {
  // A wrapper that nothing uses would still make the linker look for the function. A remote one may be
  // called from a command line.
  for (const auto &[number, proxy] : llvm::enumerate(proxies.functions))
    if (proxy.coupling
            ? !proxy.coupling->signature.empty()
            : !proxy.isNested && (!proxy.uses.empty() ||
                                  (proxy.directive->remote && (proxy.function->isDefined() || proxy.needs))))
      Wrapper(proxy, number + 1, calls, context).write(edits);
  for (const auto &[statement, loop] : proxies.lastCalls)
    callAfter(*statement, format("hpdl_proxy_done({0})", loop), loop, edits, context);
  clearOnFarm(proxies.unset, edits, context);
}

} // namespace hpdlc
