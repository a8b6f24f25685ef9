#include "process/Objects.h"

#include "process/Job.h"

#include <algorithm>
#include <link.h>
#include <span>
#include <string>

namespace hpdl {
namespace {

std::string_view symbolNames(const ElfW(Dyn) * entry, std::uintptr_t base) {
  std::uintptr_t table = 0, size = 0;
  for (; entry->d_tag != DT_NULL; entry++) {
    if (entry->d_tag == DT_STRTAB) table = entry->d_un.d_ptr;
    if (entry->d_tag == DT_STRSZ) size = entry->d_un.d_val;
  }
  // The loader relocates the entry, except where it is read-only, as in the vDSO.
  return {reinterpret_cast<const char *>(table < base ? table + base : table), size};
}

int addObject(dl_phdr_info *info, std::size_t, void *objects) {
  LoadedObject object;
  object.name = info->dlpi_name;
  object.name.remove_prefix(object.name.rfind('/') + 1);
  for (const ElfW(Phdr) & segment : std::span(info->dlpi_phdr, info->dlpi_phnum)) {
    std::uintptr_t start = info->dlpi_addr + segment.p_vaddr;
    if (segment.p_type == PT_DYNAMIC)
      object.symbolNames = symbolNames(reinterpret_cast<const ElfW(Dyn) *>(start), info->dlpi_addr);
    if (segment.p_type == PT_GNU_RELRO) {
      object.sealedStart = start;
      object.sealedEnd = start + segment.p_memsz;
    }
    if (segment.p_type != PT_LOAD) continue;
    object.start = std::min(object.start, start);
    object.end = std::max(object.end, start + segment.p_memsz);
  }
  static_cast<std::vector<LoadedObject> *>(objects)->push_back(object);
  return 0;
}

bool programSymbolsHold(std::string_view text) {
  return std::ranges::any_of(loadedObjects(), [&](const LoadedObject &object) {
    return !object.holds(reinterpret_cast<void *>(&addObject)) && !object.name.starts_with("libmpi") &&
           object.symbolNames.find(text) != std::string_view::npos;
  });
}

bool programNames(std::initializer_list<const char *> symbols) {
  return std::ranges::any_of(
      symbols, [](const char *symbol) { return programSymbolsHold(std::string(symbol) + '\0'); });
}

} // namespace

std::vector<LoadedObject> loadedObjects() {
  std::vector<LoadedObject> objects;
  dl_iterate_phdr(addObject, &objects);
  return objects;
}

bool job::programUsesMpi() { return programSymbolsHold('\0' + std::string("MPI_")); }

bool job::runsMpiItself() {
  return programNames({"MPI_Init", "MPI_Init_thread"}) &&
         !programNames({"hpdl_enter", "hpdl_touch", "hpdl_loop_begin", "hpdl_proxy_add"});
}

} // namespace hpdl
