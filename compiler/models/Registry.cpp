#include "models/Registry.h"

#include "basic/Types.h"
#include "models/CLibrary.h"
#include "models/Families.h"
#include "models/Objects.h"

using namespace clang;

namespace hpdlc {

namespace {

/// libstdc++ throws through functions of its own.
std::optional<Value> callThrower(Machine &m, const Call &call) {
  if (!nameOf(call.callee).starts_with("__throw_")) return std::nullopt;
  m.log.addLibraryThrow(m.blame(call.source));
  return Value();
}

class Registry : public Models {
  bool allocates(const FunctionDecl &function) const override {
    const CFunction *known = findCFunction(function);
    return known && known->has(CFunction::Allocates);
  }

  bool frees(const FunctionDecl &function) const override {
    const CFunction *known = findCFunction(function);
    return known && known->uses[0].kind == Use::Frees;
  }

  Value callLibrary(Machine &m, const Call &call) const override {
    using Family = std::optional<Value> (*)(Machine &, const Call &);
    static constexpr Family ofC[] = {callC, callTransform, trySystemInline};
    static constexpr Family ofCxx[] = {callThrower, callStream, callContainer, callAlgorithm,
                                       trySystemInline};
    for (const Family family : isCFunction(*call.callee) ? ArrayRef(ofC) : ArrayRef(ofCxx))
      if (const std::optional<Value> result = family(m, call)) return *result;
    return summarise(m, call);
  }

  Value callProxy(Machine &m, const Call &call, const Proxy &proxy) const override {
    m.log.addProxiedCall();
    const EffectLog::Mark mark = m.log.mark();
    for (std::size_t k = 0; k < std::min(call.arguments.size(), proxy.parameters.size()); k++)
      if (proxy.parameters[k] == Proxy::String) readString(m, call, k);
    inlineCall(m, {proxy.marker, std::nullopt, call.arguments, call.source});
    for (Access &access : m.log.accessesSince(mark)) {
      access.source = m.blame(call.source);
      // Unlike a loop's own clause, this one does not say that iterations write different places.
      access.declared = false;
    }
    return resultOf(m, call, heap());
  }

  void destroy(Machine &m, const Area &object, const Expr *source) const override {
    destroyObject(m, object, source);
  }
};

} // namespace

const Models &libraryModels() {
  static const Registry registry;
  return registry;
}

} // namespace hpdlc
