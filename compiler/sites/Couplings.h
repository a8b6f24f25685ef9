// Decides at the link which remote functions this program serves, and which it leaves to another.
#pragma once

#include "program/Linkage.h"
#include "sites/Facts.h"

namespace hpdlc {

class Models;

/// Gives those functions a `coupling`, and reports what a served program cannot do.
void findCouplings(Linkage &linkage, const Models &models, const ProgramRequest &request);

/// If the directive's code may call a function that another program serves.
std::optional<Refusal> refusalForServedCalls(const Directive &directive, Linkage &linkage);

inline bool mayGoToFarm(const Proxy &proxy) {
  return proxy.directive->remote && !proxy.coupling && !proxy.isNested && proxy.unfit.empty();
}

/// Whether a link with --hpdl-serve could take this definition, which need not suit a farm then.
bool mayYetBeServed(const clang::FunctionDecl &definition, const Program &unit);

} // namespace hpdlc
