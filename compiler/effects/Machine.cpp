#include "effects/Machine.h"

#include "program/Linkage.h"

namespace hpdlc {

Machine::Machine(Program &program, const Models &models, const clang::FunctionDecl *function, Options options)
    : program(program.linkage.unitOf(function)), context(program.linkage.contextForTypes(this->program)),
      models(models), options(options) {
  frames.emplace_back().function = function;
  frame().self = Sym::atom(Sym::Input, "this", nullptr, 0, true);
  names.define(frame().self.sym, {{FootprintArgument::Pointer, "this"}, ir::Declaration::Pointer, "this"});
}

void Machine::restore(const Snapshot &snapshot) {
  state = snapshot.state;
  store.history = snapshot.history;
  static_cast<Jumps &>(frame()) = snapshot.jumps;
  log.rollBack(snapshot.log);
}

void Machine::obstacle(Obstacle::Kind kind, const clang::Stmt *source, Cause cause, Sym address) {
  if (state.running()) log.add({kind, systemCall ? systemCall : source, std::move(cause), address});
}

} // namespace hpdlc
