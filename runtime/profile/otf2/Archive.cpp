#include "profile/otf2/Archive.h"

#include <algorithm>
#include <climits>
#include <cstdarg>
#include <list>
#include <map>
#include <mpi.h>
#include <numeric>
#include <otf2/OTF2_MPI_Collectives.h>
#include <sstream>
#include <unistd.h>

namespace hpdl::observe {
namespace {

namespace fs = std::filesystem;

constexpr const char *archiveName = "traces";
constexpr std::uint64_t eventChunk = 1 << 20, definitionChunk = 4 << 20;
/// When a rank has filled this many chunks, it writes them to its file.
constexpr std::size_t mostChunks = 4;

using Chunks = std::list<std::unique_ptr<std::byte[]>>;

void *allocateChunk(void *, OTF2_FileType, OTF2_LocationRef, void **buffer, std::uint64_t size) {
  if (*buffer == nullptr) *buffer = new Chunks;
  Chunks &chunks = *static_cast<Chunks *>(*buffer);
  return chunks.size() == mostChunks ? nullptr : chunks.emplace_back(new std::byte[size]).get();
}

void freeChunks(void *, OTF2_FileType, OTF2_LocationRef, void **buffer, bool) {
  delete static_cast<Chunks *>(*buffer);
  *buffer = nullptr;
}

constexpr OTF2_MemoryCallbacks memoryCallbacks{allocateChunk, freeChunks};
constexpr OTF2_FlushCallbacks flushCallbacks{
    [](void *, OTF2_FileType, OTF2_LocationRef, void *, bool) -> OTF2_FlushType { return OTF2_FLUSH; },
    [](void *host, OTF2_FileType, OTF2_LocationRef) -> OTF2_TimeStamp {
      return static_cast<TraceHost *>(host)->now();
    }};

/// The library reports every failure here, so its results need no other check.
OTF2_ErrorCode report(void *host, const char *, std::uint64_t, const char *, OTF2_ErrorCode code,
                      const char *format, va_list arguments) {
  if (code == OTF2_WARNING || code == OTF2_DEPRECATED) return code;
  char detail[PATH_MAX] = "";
  if (format != nullptr) std::vsnprintf(detail, sizeof detail, format, arguments);
  static_cast<TraceHost *>(host)->fail({}, std::string("cannot write the trace: ") +
                                               OTF2_Error_GetDescription(code) + ": " + detail);
  return code;
}

/// Removes only files that an archive has. The library reports whatever is still in its way.
void removeArchive(const fs::path &folder) {
  const fs::path stem = folder / archiveName;
  std::error_code ignored;
  for (const fs::directory_entry &entry : fs::directory_iterator(stem, ignored))
    if (const fs::path &path = entry.path();
        (path.extension() == ".evt" || path.extension() == ".def") &&
        path.stem().string().find_first_not_of("0123456789") == std::string::npos)
      unlink(path.c_str());
  rmdir(stem.c_str());
  for (const char *suffix : {".otf2", ".def"}) unlink((stem.string() + suffix).c_str());
}

std::string keyOf(const Region &region) {
  std::ostringstream key;
  key << region.file << '\0' << region.name << '\0' << region.line << ' ' << +region.role << ' '
      << +region.paradigm;
  return key.str();
}

Region regionOf(const std::string &text) {
  std::istringstream key(text);
  Region region;
  int role = 0, paradigm = 0;
  std::getline(std::getline(key, region.file, '\0'), region.name, '\0') >> region.line >> role >> paradigm;
  region.role = static_cast<OTF2_RegionRole_enum>(role);
  region.paradigm = static_cast<OTF2_Paradigm_enum>(paradigm);
  return region;
}

std::string hostName() {
  char name[HOST_NAME_MAX + 1] = "";
  gethostname(name, HOST_NAME_MAX);
  return name;
}

} // namespace

Archive::Archive(TraceHost host, const fs::path &folder) : host_(std::move(host)) {
  OTF2_Error_RegisterCallback(report, &host_);
  if (host_.rank == 0) removeArchive(folder);
  archive_ = OTF2_Archive_Open(folder.c_str(), archiveName, OTF2_FILEMODE_WRITE, eventChunk, definitionChunk,
                               OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
  OTF2_Archive_SetFlushCallbacks(archive_, &flushCallbacks, &host_);
  OTF2_Archive_SetMemoryCallbacks(archive_, &memoryCallbacks, nullptr);
  OTF2_Archive_SetCreator(archive_, "hpdl");
  // One rank does not start MPI.
  if (host_.size == 1)
    OTF2_Archive_SetSerialCollectiveCallbacks(archive_);
  else
    OTF2_MPI_Archive_SetCollectiveCallbacks(archive_, MPI_COMM_WORLD, MPI_COMM_NULL);
  OTF2_Archive_OpenEvtFiles(archive_);
  events_ = OTF2_Archive_GetEvtWriter(archive_, host_.rank);
  first_ = measureClock(host_);
}

void Archive::close(const std::vector<Region> &regions) {
  std::vector<std::string> keys(regions.size());
  std::ranges::transform(regions, keys.begin(), keyOf);
  const Unified unified = host_.unify(std::move(keys)), nodes = host_.unify({hostName()});
  const ClockOffset last = measureClock(host_);

  RankSummary mine{0, nodes.numbers[0], first_.local + first_.lead, last.local + last.lead};
  OTF2_EvtWriter_GetNumberOfEvents(events_, &mine.events);
  OTF2_Archive_CloseEvtWriter(archive_, events_);
  OTF2_Archive_CloseEvtFiles(archive_);
  writeLocalDefinitions(unified.numbers, last);

  std::vector<RankSummary> ranks(host_.rank == 0 ? host_.size : 0, mine);
  if (host_.size > 1)
    MPI_Gather(&mine, sizeof mine, MPI_BYTE, ranks.data(), sizeof mine, MPI_BYTE, 0, MPI_COMM_WORLD);
  if (host_.rank == 0) writeGlobalDefinitions(unified.keys, nodes.keys, ranks);
  OTF2_Archive_Close(archive_);
}

void Archive::writeLocalDefinitions(const std::vector<std::uint32_t> &regionNumbers, ClockOffset last) {
  OTF2_Archive_OpenDefFiles(archive_);
  OTF2_DefWriter *writer = OTF2_Archive_GetDefWriter(archive_, host_.rank);
  // There is no map if every number stays as it is.
  if (OTF2_IdMap *map = OTF2_IdMap_CreateFromUint32Array(regionNumbers.size(), regionNumbers.data(), true)) {
    OTF2_DefWriter_WriteMappingTable(writer, OTF2_MAPPING_REGION, map);
    OTF2_IdMap_Free(map);
  }
  for (const ClockOffset &offset : {first_, last})
    OTF2_DefWriter_WriteClockOffset(writer, offset.local, offset.lead, 0);
  OTF2_Archive_CloseDefWriter(archive_, writer);
  OTF2_Archive_CloseDefFiles(archive_);
}

void Archive::writeGlobalDefinitions(const std::vector<std::string> &regions,
                                     const std::vector<std::string> &nodes,
                                     const std::vector<RankSummary> &ranks) {
  OTF2_GlobalDefWriter *writer = OTF2_Archive_GetGlobalDefWriter(archive_);
  std::map<std::string, OTF2_StringRef> strings;
  const auto text = [&](const std::string &value) {
    const auto [at, added] = strings.try_emplace(value, strings.size());
    if (added) OTF2_GlobalDefWriter_WriteString(writer, at->second, value.c_str());
    return at->second;
  };

  const Time first = std::ranges::min(ranks, {}, &RankSummary::first).first,
             last = std::ranges::max(ranks, {}, &RankSummary::last).last;
  OTF2_GlobalDefWriter_WriteClockProperties(writer, 1'000'000'000, first, last - first,
                                            OTF2_UNDEFINED_TIMESTAMP);
  OTF2_GlobalDefWriter_WriteParadigm(writer, OTF2_PARADIGM_MPI, text("MPI"), OTF2_PARADIGM_CLASS_PROCESS);

  // Node 0 of the system tree is the machine.
  OTF2_GlobalDefWriter_WriteSystemTreeNode(writer, 0, text("machine"), text("machine"),
                                           OTF2_UNDEFINED_SYSTEM_TREE_NODE);
  for (std::uint32_t node = 0; node < nodes.size(); ++node)
    OTF2_GlobalDefWriter_WriteSystemTreeNode(writer, node + 1, text(nodes[node]), text("node"), 0);
  for (std::uint32_t rank = 0; rank < ranks.size(); ++rank) {
    OTF2_GlobalDefWriter_WriteLocationGroup(writer, rank, text("rank " + std::to_string(rank)),
                                            OTF2_LOCATION_GROUP_TYPE_PROCESS, ranks[rank].node + 1,
                                            OTF2_UNDEFINED_LOCATION_GROUP);
    OTF2_GlobalDefWriter_WriteLocation(writer, rank, text("main thread"), OTF2_LOCATION_TYPE_CPU_THREAD,
                                       ranks[rank].events, rank);
  }

  for (std::uint32_t number = 0; number < regions.size(); ++number) {
    const Region region = regionOf(regions[number]);
    const OTF2_StringRef name = text(region.name);
    OTF2_GlobalDefWriter_WriteRegion(
        writer, number, name, name, text(""), region.role, region.paradigm, OTF2_REGION_FLAG_NONE,
        region.file.empty() ? OTF2_UNDEFINED_STRING : text(region.file), region.line, region.line);
  }

  std::vector<std::uint64_t> members(ranks.size());
  std::iota(members.begin(), members.end(), 0);
  constexpr OTF2_GroupRef locations = 0, everyRank = 1;
  OTF2_GlobalDefWriter_WriteGroup(writer, locations, text(""), OTF2_GROUP_TYPE_COMM_LOCATIONS,
                                  OTF2_PARADIGM_MPI, OTF2_GROUP_FLAG_NONE, members.size(), members.data());
  OTF2_GlobalDefWriter_WriteGroup(writer, everyRank, text(""), OTF2_GROUP_TYPE_COMM_GROUP, OTF2_PARADIGM_MPI,
                                  OTF2_GROUP_FLAG_NONE, members.size(), members.data());
  OTF2_GlobalDefWriter_WriteComm(writer, Plans, text("MPI_COMM_WORLD"), everyRank, OTF2_UNDEFINED_COMM,
                                 OTF2_COMM_FLAG_NONE);
  OTF2_GlobalDefWriter_WriteComm(writer, Letters, text("letters"), everyRank, Plans, OTF2_COMM_FLAG_NONE);
}

} // namespace hpdl::observe
