// What memory holds at the point that the interpreter has reached. Nothing here is logged as an access.
#pragma once

#include "effects/Effects.h"
#include "effects/Names.h"
#include "program/Program.h"

namespace hpdlc {

/// All the memory that the analysed code allocates.
inline Sym heap() { return Sym::atom(Sym::Local, "", nullptr, 0, true, Sym::Heap); }
/// Memory that is never spread, and must not be written.
inline Sym settled() { return Sym::atom(Sym::Settled, "", nullptr, 0, true); }
/// Whether the analysed code made the memory.
inline bool isOwn(const Value &address) { return address.sym.base().kind() == Sym::Local; }

class Store {
public:
  /// What has happened on any path so far. Unlike the State, it is not forked at a branch.
  struct History {
    /// Local memory that has held a pointer to something other than the code's own heap.
    std::set<Sym> pointerHolders;
    /// Local memory that an unseen call has been given, and that later ones may reach too.
    std::set<Sym> exposed;
    /// The containers that have been resized, by their addresses.
    std::map<Sym, Access> resized;
    /// The structs of callbacks whose addresses a library has kept in objects that the code made.
    std::set<std::pair<Sym, const clang::RecordDecl *>> callbacks;
  };

  Store(const Program &program, const clang::ASTContext &context, Names &names);

  State state;
  History history;
  /// How often each cell of own memory has been written, on all paths and in all passes together.
  std::map<Cell, int> writes;

  /// The scalar at an address with one base.
  Value read(const Value &address, clang::QualType type);
  void write(const Value &address, clang::QualType type, const Value &value);
  /// These bytes may hold anything from now on.
  void forget(const Value &address, Sym size);
  /// What the place held before the analysed code ran.
  Sym initialValue(Sym base, Sym offset, ScalarType type);
  Value anyValue(clang::QualType type, Sym from = 0) const;

  /// Whether the program may use one object as this type and as another, with no union.
  bool mayPun(clang::QualType type) const;

  bool holdsPointers(Sym base) const { return history.pointerHolders.contains(base); }
  void notePointersIn(Sym base) { history.pointerHolders.insert(base); }

  /// Makes a Local new, with unknown contents.
  void allocate(Sym base, std::optional<std::int64_t> size);
  bool isAllocated(Sym base) const { return sizes_.contains(base); }
  /// What the table holds now, it holds on every path.
  void freeze(Sym table);

private:
  Value readLocal(const Value &address, ScalarType type, std::int64_t size);
  /// All that the address may pick in a table of own memory; or none, unless all of that is known.
  std::vector<Value> readTable(const Value &address, ScalarType type, std::int64_t size) const;
  std::int64_t sizeOfScalar(clang::QualType type) const;

  const Program &program_;
  const clang::ASTContext &context_;
  Names &names_;
  /// No file is built with -fno-strict-aliasing.
  bool isStrict_;
  std::map<Cell, State::Entry> constants_;
  std::map<Sym, std::int64_t> sizes_;
};

} // namespace hpdlc
