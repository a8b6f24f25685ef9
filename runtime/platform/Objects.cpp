#include "platform/Objects.h"

#include "platform/Interpose.h"
#include "platform/Machine.h"
#include "platform/Substitutes.h"

#include <algorithm>
#include <cstring>
#include <dlfcn.h>
#include <fstream>
#include <link.h>
#include <span>
#include <string>
#include <sys/mman.h>

namespace hpdl::platform {
namespace {

constexpr std::string_view systemLibraries[] = {"libhpdl.",   "libc.",       "libm.",      "ld-linux",
                                                "libstdc++.", "libgcc_s.",   "libmpi",     "libopen-",
                                                "libpmix.",   "libpthread.", "linux-vdso", "mca_"};

std::string_view symbolNames(const ElfW(Dyn) * entry, std::uintptr_t base) {
  std::uintptr_t table = 0, size = 0;
  for (; entry->d_tag != DT_NULL; entry++) {
    if (entry->d_tag == DT_STRTAB) table = entry->d_un.d_ptr;
    if (entry->d_tag == DT_STRSZ) size = entry->d_un.d_val;
  }
  // The loader relocates the entry, except where it is read-only, as in the vDSO.
  return {reinterpret_cast<const char *>(table < base ? table + base : table), size};
}

LoadedObject describe(const dl_phdr_info &info) {
  LoadedObject object;
  object.path = info.dlpi_name;
  object.name = object.path.substr(object.path.rfind('/') + 1);
  object.base = info.dlpi_addr;
  for (const ElfW(Phdr) & segment : std::span(info.dlpi_phdr, info.dlpi_phnum)) {
    const std::uintptr_t start = object.base + segment.p_vaddr, end = start + segment.p_memsz;
    if (segment.p_type == PT_DYNAMIC)
      object.symbolNames = symbolNames(reinterpret_cast<const ElfW(Dyn) *>(start), object.base);
    if (segment.p_type == PT_GNU_RELRO) object.sealed = {start, end};
    if (segment.p_type == PT_GNU_STACK) object.needsExecutableStack = (segment.p_flags & PF_X) != 0;
    if (segment.p_type != PT_LOAD) continue;
    if (segment.p_flags & PF_W)
      object.writable = {std::min(object.writable.start, start), std::max(object.writable.end, end)};
    object.start = std::min(object.start, start);
    object.end = std::max(object.end, end);
  }
  return object;
}

/// Calls `visit` with what the loader knows of each object, until it returns true.
template <class Visit> void walk(Visit visit) {
  const auto call = [](dl_phdr_info *info, std::size_t, void *closure) {
    return (*static_cast<Visit *>(closure))(*info) ? 1 : 0;
  };
  dl_iterate_phdr(call, &visit);
}

bool programSymbolsHold(std::string_view text) {
  return std::ranges::any_of(loadedObjects(), [&](const LoadedObject &object) {
    return !object.isSystemLibrary() &&
           memmem(object.symbolNames.data(), object.symbolNames.size(), text.data(), text.size());
  });
}

/// Empty if the file ends too soon.
template <class T> std::vector<T> readTable(std::ifstream &file, std::size_t offset, std::size_t bytes) {
  std::vector<T> table(bytes / sizeof(T));
  file.seekg(offset).read(reinterpret_cast<char *>(table.data()), table.size() * sizeof(T));
  return file ? table : std::vector<T>();
}

std::ifstream fileOf(const LoadedObject &object) {
  return std::ifstream(object.path.empty() ? "/proc/self/exe" : std::string(object.path), std::ios::binary);
}

std::vector<ElfW(Shdr)> sectionsIn(std::ifstream &file) {
  const auto header = readTable<ElfW(Ehdr)>(file, 0, sizeof(ElfW(Ehdr)));
  if (header.empty() || std::memcmp(header[0].e_ident, ELFMAG, SELFMAG) != 0) return {};
  return readTable<ElfW(Shdr)>(file, header[0].e_shoff, header[0].e_shnum * sizeof(ElfW(Shdr)));
}

} // namespace

bool LoadedObject::isSystemLibrary() const {
  return std::ranges::any_of(systemLibraries, [&](auto prefix) { return name.starts_with(prefix); });
}

std::vector<LoadedObject> loadedObjects() {
  std::vector<LoadedObject> objects;
  walk([&](const dl_phdr_info &info) {
    objects.push_back(describe(info));
    return false;
  });
  return objects;
}

std::optional<LoadedObject> objectHolding(const void *address) {
  std::optional<LoadedObject> found;
  const auto at = reinterpret_cast<std::uintptr_t>(address);
  walk([&](const dl_phdr_info &info) {
    for (const ElfW(Phdr) & segment : std::span(info.dlpi_phdr, info.dlpi_phnum))
      if (segment.p_type == PT_LOAD && at - info.dlpi_addr - segment.p_vaddr < segment.p_memsz)
        found = describe(info);
    return found.has_value();
  });
  return found;
}

std::uint64_t loaderChanges() {
  std::uint64_t changes = 0;
  walk([&](const dl_phdr_info &info) {
    changes = info.dlpi_adds + info.dlpi_subs;
    return true;
  });
  return changes;
}

// The linker stores a name that ends another only once, so no zero byte need come before it.
bool programNames(std::string_view symbol) { return programSymbolsHold(std::string(symbol) + '\0'); }

bool programNamesAnyWithPrefix(std::string_view prefix) {
  return programSymbolsHold('\0' + std::string(prefix));
}

Variables variablesOf(const LoadedObject &object) {
  std::ifstream file = fileOf(object);
  const auto sections = sectionsIn(file);
  Variables variables;
  for (const auto &section : sections) {
    if (section.sh_type != SHT_SYMTAB && section.sh_type != SHT_DYNSYM) continue;
    for (const auto &symbol : readTable<ElfW(Sym)>(file, section.sh_offset, section.sh_size)) {
      if (ELF64_ST_TYPE(symbol.st_info) != STT_OBJECT || symbol.st_size == 0) continue;
      if (symbol.st_shndx >= sections.size() || !(sections[symbol.st_shndx].sh_flags & SHF_ALLOC)) continue;
      std::size_t &size = variables[object.base + symbol.st_value];
      size = std::max<std::size_t>(size, symbol.st_size);
    }
  }
  return variables;
}

std::vector<std::string> importsOf(const LoadedObject &object) {
  std::ifstream file = fileOf(object);
  std::vector<std::string> names;
  for (const auto &section : sectionsIn(file)) {
    if (section.sh_type != SHT_DYNSYM) continue;
    for (const auto &symbol : readTable<ElfW(Sym)>(file, section.sh_offset, section.sh_size)) {
      const bool mayBeCopy = object.path.empty() && ELF64_ST_TYPE(symbol.st_info) == STT_OBJECT;
      if (symbol.st_name != 0 && symbol.st_name < object.symbolNames.size() &&
          (symbol.st_shndx == SHN_UNDEF || mayBeCopy))
        names.emplace_back(&object.symbolNames[symbol.st_name]);
    }
  }
  return names;
}

bool definesAny(const LoadedObject &library, const std::vector<std::string> &symbols) {
  void *handle = dlopen(std::string(library.path).c_str(), RTLD_LAZY | RTLD_NOLOAD);
  if (!handle) return false;
  const bool defines = std::ranges::any_of(
      symbols, [&](const std::string &one) { return library.holds(dlsym(handle, one.c_str())); });
  dlclose(handle);
  // The program must not find an error of the runtime's.
  dlerror();
  return defines;
}

const char *symbolAt(const void *address) {
  Dl_info symbol{};
  return dladdr(address, &symbol) != 0 && symbol.dli_saddr == address ? symbol.dli_sname : nullptr;
}

void *definitionOf(const char *name) { return dlsym(RTLD_DEFAULT, name); }

void *nextDefinition(const char *name) {
  // Before glibc 2.36, dlsym may find the oldest version of these, which has other parameters or another
  // meaning.
  constexpr std::pair<std::string_view, const char *> versions[] = {{"fmemopen", "GLIBC_2.22"},
                                                                    {"glob", "GLIBC_2.27"},
                                                                    {"lio_listio", "GLIBC_2.4"},
                                                                    {"nftw", "GLIBC_2.3.3"},
                                                                    {"posix_spawn", "GLIBC_2.15"},
                                                                    {"posix_spawnp", "GLIBC_2.15"},
                                                                    {"pthread_cond_timedwait", "GLIBC_2.3.2"},
                                                                    {"pthread_getaffinity_np", "GLIBC_2.3.4"},
                                                                    {"quick_exit", "GLIBC_2.24"},
                                                                    {"realpath", "GLIBC_2.3"},
                                                                    {"sched_getaffinity", "GLIBC_2.3.4"},
                                                                    {"sched_setaffinity", "GLIBC_2.3.4"},
                                                                    {"timer_create", "GLIBC_2.3.3"}};
  void *found = nullptr;
  for (const auto &[symbol, version] : versions)
    if (symbol == name) found = dlvsym(RTLD_NEXT, name, version);
  if (found == nullptr) found = dlsym(RTLD_NEXT, name);
  return found ? found : substituteFor(name);
}

void *loadFrom(const char *library, const char *symbol) {
  void *handle = dlopen(library, RTLD_NOW | RTLD_LOCAL);
  return handle ? dlsym(handle, symbol) : nullptr;
}

static std::string pathOfModule(const char *file) {
  const LoadedObject runtime = *objectHolding(systemLibraries);
  return std::string(runtime.path.substr(0, runtime.path.size() - runtime.name.size())) + file;
}

void *loadModule(const char *file, const char *symbol, bool apart) {
  void *handle = dlopen(pathOfModule(file).c_str(), RTLD_NOW | RTLD_LOCAL | (apart ? RTLD_DEEPBIND : 0));
  return handle ? dlsym(handle, symbol) : nullptr;
}

bool moduleHasRival(const char *file, const char *symbol) {
  void *programs = definitionOf(symbol);
  void *handle = programs ? dlopen(pathOfModule(file).c_str(), RTLD_LAZY | RTLD_LOCAL) : nullptr;
  if (!handle) return false;
  const bool differs = dlsym(handle, symbol) != programs;
  // Its symbols are bound to the program's, so it has to be loaded afresh.
  dlclose(handle);
  return differs;
}

const char *loaderError() { return dlerror(); }

bool overwritePointer(void **slot, void *value) {
  const std::uintptr_t size = pageSize(), page = reinterpret_cast<std::uintptr_t>(slot) & -size;
  const auto allow = [&](int access) { return mprotect(reinterpret_cast<void *>(page), size, access) == 0; };
  if (!allow(PROT_READ | PROT_WRITE)) return false;
  *slot = value;
  // The loader seals the pages that end inside the sealed part.
  const AddressRange sealed = objectHolding(slot).value_or(LoadedObject()).sealed;
  return sealed.start >= page + size || page + size > sealed.end || allow(PROT_READ);
}

} // namespace hpdl::platform
