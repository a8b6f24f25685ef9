#include "driver/LinkedSymbols.h"

#include "driver/EmbeddedSource.h"
#include "driver/PragmaScan.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Object/Archive.h>
#include <llvm/Object/ELFObjectFile.h>
#include <llvm/Support/Path.h>

namespace hpdlc {
namespace {

using llvm::expectedToOptional;
using llvm::StringRef;
using llvm::object::ELFSymbolRef;

/// By file: the members that the linker has taken, if it is an archive. GNU ld prints `(ARCHIVE)MEMBER`, and
/// the others `ARCHIVE(MEMBER)`.
std::map<std::string, std::set<StringRef>> filesIn(StringRef trace) {
  std::map<std::string, std::set<StringRef>> files;
  for (StringRef line : llvm::split(trace, '\n')) {
    line.consume_front("trace: ");
    const auto [file, member] = line.consume_front("(")  ? line.rsplit(')')
                                : line.consume_back(")") ? line.rsplit('(')
                                                         : std::pair(line, StringRef());
    files[file.str()].insert(member);
  }
  return files;
}

bool isGlobalDefinition(const ELFSymbolRef &symbol) {
  const std::uint32_t flags = expectedToOptional(symbol.getFlags()).value_or(0);
  return (flags & ELFSymbolRef::SF_Global) && !(flags & ELFSymbolRef::SF_Undefined);
}

bool isChangeable(const ELFSymbolRef &symbol, StringRef name) {
  // The compiler makes these for <iostream>, for exceptions and for the initialisers of statics.
  if (name == "_ZStL8__ioinit" || name.starts_with("DW.ref.") || name.starts_with("_ZGV")) return false;
  if (expectedToOptional(symbol.getFlags()).value_or(0) & ELFSymbolRef::SF_Common) return true;
  const auto section = expectedToOptional(symbol.getSection());
  return (symbol.getELFType() == llvm::ELF::STT_OBJECT || symbol.getELFType() == llvm::ELF::STT_TLS) &&
         section && *section != symbol.getObject()->section_end() &&
         (llvm::object::ELFSectionRef(**section).getFlags() & llvm::ELF::SHF_WRITE) &&
         !expectedToOptional((*section)->getName()).value_or("").starts_with(".data.rel.ro");
}

/// `library` is the name of the archive that it comes from, if any.
void addObject(llvm::MemoryBufferRef contents, StringRef library, LinkedSymbols &all) {
  if (!contents.getBuffer().starts_with(llvm::ELF::ElfMagic)) return;
  const auto file = expectedToOptional(llvm::object::ObjectFile::createELFObjectFile(contents));
  if (!file) return;
  const auto &object = llvm::cast<llvm::object::ELFObjectFileBase>(**file);
  const bool isShared = !object.isRelocatableObject();
  const auto symbols = isShared ? object.getDynamicSymbolIterators() : object.symbols();
  const auto nameOf = [](const ELFSymbolRef &one) { return expectedToOptional(one.getName()).value_or(""); };
  // A local variable is known by a symbol that only its own object can have.
  std::string key;
  for (const ELFSymbolRef symbol : symbols) {
    if (!isGlobalDefinition(symbol)) continue;
    all.definitions.insert(nameOf(symbol).str());
    if (key.empty() && symbol.getBinding() == llvm::ELF::STB_GLOBAL) key = nameOf(symbol);
  }
  if (isShared) return;
  for (const ELFSymbolRef symbol : symbols) {
    const std::string name = nameOf(symbol).str();
    if (isChangeable(symbol, name))
      all.variables.push_back({name, isGlobalDefinition(symbol) ? name : key, library.str()});
    else if (!name.empty() &&
             (expectedToOptional(symbol.getFlags()).value_or(0) & ELFSymbolRef::SF_Undefined))
      all.variables.push_back({name, "", library.str()});
  }
}

} // namespace

LinkedSymbols::LinkedSymbols(StringRef trace, const std::set<std::string> &seen) {
  for (const auto &[path, members] : filesIn(trace)) {
    const StringRef name = llvm::sys::path::filename(path);
    const bool isOfCLibrary =
        name.starts_with("libc.") || name.starts_with("libm.") || name.starts_with("libhpdl") ||
        (name.contains("crt") && name.ends_with(".o") && (name.starts_with("crt") || isSystemPath(path)));
    const auto buffer = llvm::MemoryBuffer::getFile(path, false, false);
    if (isOfCLibrary || !buffer || seen.contains(path)) continue;
    addObject(**buffer, "", *this);
    const auto archive = expectedToOptional(llvm::object::Archive::create(**buffer));
    if (!archive) continue;
    llvm::Error error = llvm::Error::success();
    for (const auto &child : (*archive)->children(error)) {
      const auto member = expectedToOptional(child.getMemoryBufferRef());
      if (member && members.contains(member->getBufferIdentifier()) && !extractSource(member->getBuffer()))
        addObject(*member, name, *this);
    }
    llvm::consumeError(std::move(error));
  }
}

} // namespace hpdlc
