#include "memory/Statics.h"

#include "base/Context.h"
#include "memory/Sanitizer.h"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <fstream>
#include <link.h>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace hpdl::memory {
namespace {

/// Libraries whose variables are not the program's data, and may differ between ranks.
constexpr std::string_view systemLibraries[] = {
    "libhpdl.", "libc.",    "libm.",    "ld-linux",    "libstdc++.", "libgcc_s.", "libmpi.",
    "libmpich", "libopen-", "libpmix.", "libpthread.", "linux-vdso", "mca_"};

/// A loaded file: where it lies, and its path, which is empty for the program itself.
using Image = std::pair<std::uintptr_t, std::string>;
/// Start and size, from the highest address down.
using Variables = std::map<std::uintptr_t, std::size_t, std::greater<>>;

std::optional<Image> imageHolding(std::uintptr_t address) {
  struct Search {
    std::uintptr_t address;
    std::optional<Image> found;
  } search{address, {}};
  dl_iterate_phdr(
      [](dl_phdr_info *image, std::size_t, void *data) {
        auto &search = *static_cast<Search *>(data);
        for (const auto &segment : std::span(image->dlpi_phdr, image->dlpi_phnum))
          if (segment.p_type == PT_LOAD &&
              search.address - image->dlpi_addr - segment.p_vaddr < segment.p_memsz)
            search.found = Image(image->dlpi_addr, image->dlpi_name);
        return search.found ? 1 : 0;
      },
      &search);
  return search.found;
}

/// Empty if the file ends too soon.
template <class T> std::vector<T> readTable(std::ifstream &file, std::size_t offset, std::size_t bytes) {
  std::vector<T> table(bytes / sizeof(T));
  file.seekg(offset).read(reinterpret_cast<char *>(table.data()), table.size() * sizeof(T));
  return file ? table : std::vector<T>();
}

Variables readVariables(const Image &image) {
  const auto &[base, path] = image;
  const std::string name = path.substr(path.rfind('/') + 1);
  if (std::ranges::any_of(systemLibraries, [&](auto prefix) { return name.starts_with(prefix); })) return {};

  std::ifstream file(path.empty() ? "/proc/self/exe" : path, std::ios::binary);
  const auto header = readTable<ElfW(Ehdr)>(file, 0, sizeof(ElfW(Ehdr)));
  if (header.empty() || std::memcmp(header[0].e_ident, ELFMAG, SELFMAG) != 0) return {};
  const auto sections =
      readTable<ElfW(Shdr)>(file, header[0].e_shoff, header[0].e_shnum * sizeof(ElfW(Shdr)));

  Variables variables;
  for (const auto &section : sections) {
    if (section.sh_type != SHT_SYMTAB && section.sh_type != SHT_DYNSYM) continue;
    for (const auto &symbol : readTable<ElfW(Sym)>(file, section.sh_offset, section.sh_size)) {
      if (ELF64_ST_TYPE(symbol.st_info) != STT_OBJECT || symbol.st_size == 0) continue;
      if (symbol.st_shndx >= sections.size() || !(sections[symbol.st_shndx].sh_flags & SHF_ALLOC)) continue;
      std::size_t &size = variables[base + symbol.st_value];
      size = std::max<std::size_t>(size, symbol.st_size);
    }
  }
  return variables;
}

} // namespace

std::span<std::byte> findStatic(const void *address) {
  const ContextScope scope(Context::Runtime);
  const auto number = reinterpret_cast<std::uintptr_t>(address);
  const std::optional<Image> image = imageHolding(number);
  if (!image) return {};

  static std::mutex mutex;
  static auto *const images = new std::map<Image, Variables>;
  const std::lock_guard lock(mutex);
  const auto [known, isNew] = images->try_emplace(*image);
  if (isNew) known->second = readVariables(*image);

  const auto below = known->second.lower_bound(number);
  if (below == known->second.end()) return {};
  auto *start = reinterpret_cast<std::byte *>(below->first);
  const std::size_t size = withoutRedZone(start, below->second);
  return number - below->first < size ? std::span(start, size) : std::span<std::byte>();
}

} // namespace hpdl::memory
