#include "checkpoint/SaveFile.h"

#include "checkpoint/Common.h"
#include "checkpoint/hdf5/Hdf5.h"
#include "memory/WriteWatch.h"
#include "platform/Objects.h"
#include "platform/Sanitizers.h"

#include <array>
#include <cinttypes>
#include <cstdio>
#include <cstring>
#include <fcntl.h>
#include <filesystem>
#include <set>
#include <unistd.h>

namespace hpdl::checkpoint {
namespace {

constexpr int version = 2;
/// The unit of the checksum, and of what one rank writes. No two nodes ever write to one page of the file.
constexpr Int chunkSize = Int{1} << 20;
constexpr Int trailerSize = 64;

const Hdf5 *hdf5 = nullptr;

std::string trailer(int format, std::uint64_t sum) {
  std::array<char, trailerSize> text{};
  std::snprintf(text.data(), text.size(), "\nhpdl checkpoint %d %016" PRIx64, format, sum);
  std::string line = text.data();
  line.resize(trailerSize - 1, ' ');
  return line + '\n';
}

std::uint64_t total(Communicator &comm, std::uint64_t mine) { return comm.reduce(mine, std::plus()); }

int anyError(Communicator &comm, int mine) { return comm.largest(mine); }

std::vector<Dataset> datasetsFor(const std::vector<Item> &items) {
  std::vector<Dataset> datasets;
  datasets.reserve(items.size());
  for (const Item &item : items) datasets.push_back({item.name, item.type, item.bytes});
  return datasets;
}

void shareOffsets(Communicator &comm, std::vector<Dataset> &datasets) {
  std::vector<Int> offsets;
  offsets.reserve(datasets.size());
  for (const Dataset &dataset : datasets) offsets.push_back(dataset.offset);
  comm.broadcast(std::as_writable_bytes(std::span(offsets)), 0);
  for (std::size_t k = 0; k < datasets.size(); ++k) datasets[k].offset = offsets[k];
}

/// A part of one dataset.
struct Chunk {
  Int offset = 0, bytes = 0;
  std::vector<Run> runs;
};

std::vector<Chunk> cut(const std::vector<Item> &items, const std::vector<Dataset> &datasets) {
  std::vector<Chunk> chunks;
  for (std::size_t k = 0; k < items.size(); ++k) {
    Int done = 0;
    for (Run run : items[k].runs)
      while (!run.empty()) {
        if (done % chunkSize == 0) chunks.push_back({datasets[k].offset + done, 0, {}});
        const Int taken = std::min(run.size(), chunkSize - done % chunkSize);
        chunks.back().runs.push_back({run.begin, run.begin + taken});
        chunks.back().bytes += taken;
        run.begin += taken;
        done += taken;
      }
  }
  return chunks;
}

/// The home of one byte that is picked as if at random. That is the owner of a block of rows, and shares a
/// finer layout out evenly. Rank 0 has the incomplete chunks, which share their pages with HDF5's records.
int writerOf(Arrays &arrays, const Chunk &chunk) {
  if (chunk.bytes < chunkSize) return 0;
  const std::uint64_t choice = checksum(&chunk.offset, sizeof chunk.offset);
  const Run run = chunk.runs[choice % chunk.runs.size()];
  const Address address = run.begin + static_cast<Int>((choice >> 32) % run.size());
  if (const Array *array = arrays.recorded(address)) {
    const Int offset = address - array->block.start;
    const auto homes = array->state->layout->byHome(Region(Run{offset, offset + 1}));
    if (!homes.empty()) return homes.begin()->first;
  }
  return static_cast<int>(chunk.offset / chunkSize % arrays.comm().size());
}

/// Brings each writer what it lacks of its chunks, as a halo is brought. The copies are not remembered.
void fetch(Arrays &arrays, const std::vector<Chunk> &chunks, const std::vector<int> &writers,
           const observe::Site &site) {
  std::map<Int, std::pair<const Array *, std::map<int, std::vector<Run>>>> needs;
  for (std::size_t k = 0; k < chunks.size(); ++k)
    for (Run run : chunks[k].runs)
      if (const Array *array = arrays.recorded(run.begin); array != nullptr && array->spreadOrder != 0) {
        needs[array->spreadOrder].first = array;
        needs[array->spreadOrder].second[writers[k]].push_back(
            {run.begin - array->block.start, run.end - array->block.start});
      }
  Transfers transfers;
  for (auto &[spreadOrder, need] : needs) {
    State state = *need.first->state;
    for (auto &[writer, runs] : need.second)
      if (writer == arrays.comm().rank())
        borrow(need.first->block, state, Region(std::move(runs)), transfers);
      else
        lend(need.first->block, state, writer, Region(std::move(runs)), transfers);
  }
  observe::tell(&observe::Observer::received, site, arrays.exchange(transfers).run());
}

/// Returns its checksum.
std::uint64_t writeChunk(File &file, const Chunk &chunk, std::vector<std::byte> &buffer) {
  const std::byte *bytes = bytesAt(chunk.runs[0].begin);
  if (chunk.runs.size() > 1) {
    buffer.clear();
    for (Run run : chunk.runs) buffer.insert(buffer.end(), bytesAt(run.begin), bytesAt(run.end));
    bytes = buffer.data();
  }
  file.write(bytes, chunk.bytes, chunk.offset);
  return checksum(bytes, chunk.bytes, chunk.offset);
}

std::uint64_t checksumOnDisk(File &file, Int offset, Int end) {
  std::vector<std::byte> buffer(std::min(chunkSize, end - offset));
  file.read(buffer.data(), std::ssize(buffer), offset);
  return checksum(buffer.data(), std::ssize(buffer), offset);
}

int createFile(const std::string &path, const std::string &manifest, std::vector<Dataset> &datasets) {
  {
    // HDF5 does not recover from a failed write, so first see that there is room for what it writes.
    const std::string room(manifest.size() + 4096 * (datasets.size() + 16), '\0');
    File probe(path, O_WRONLY | O_CREAT | O_TRUNC);
    probe.write(room.data(), std::ssize(room), 0);
    probe.close();
    if (probe.error() != 0) return probe.error();
  }
  errno = EIO;
  return hdf5->create(path, manifest, datasets, chunkSize) ? 0 : errno != 0 ? errno : EIO;
}

bool readFile(const std::string &path, std::string &manifest, std::vector<Dataset> &datasets) {
  return hdf5->read(path, manifest, datasets, [](std::string &text, std::size_t size) { text.resize(size); });
}

/// Reads the wanted addresses of a run that lies at `offset` in the file.
void readRun(File &file, Run run, Int offset, const Region &wanted) {
  std::vector<std::byte> buffer;
  const std::vector<Run> runs = wanted.runs();
  for (auto first = runs.begin(); first != runs.end();) {
    const auto last =
        std::find_if(first + 1, runs.end(), [&](Run next) { return next.end - first->begin > chunkSize; });
    const Run hull{first->begin, (last - 1)->end};
    const bool direct = last == first + 1;
    if (!direct) buffer.resize(hull.size());
    file.read(direct ? bytesAt(hull.begin) : buffer.data(), hull.size(), offset + hull.begin - run.begin);
    for (; first != last; ++first)
      if (!direct) std::memcpy(bytesAt(first->begin), &buffer[first->begin - hull.begin], first->size());
  }
}

} // namespace

void loadHdf5() {
  constexpr const char *module = "libhpdl_hdf5.so";
  const bool apart = platform::moduleHasRival(module, "H5open");
  if (apart && platform::underSanitizer())
    throw Refusal("under a sanitizer, checkpoints need a program that links the same HDF5 as hpdl, or none");
  hdf5 = static_cast<const Hdf5 *>(platform::loadModule(module, "hpdlHdf5", apart));
  if (hdf5 == nullptr) throw Refusal(std::string("checkpoints need HDF5: ") + platform::loaderError());
}

int writeSave(Arrays &arrays, const std::string &path, const std::string &manifest,
              const std::vector<Item> &items, const observe::Site &site) {
  Communicator &comm = arrays.comm();
  const bool root = comm.isRoot();
  std::vector<Dataset> datasets = datasetsFor(items);
  if (const int error = anyError(comm, root ? createFile(path, manifest, datasets) : 0)) return error;
  shareOffsets(comm, datasets);
  const std::vector<Chunk> chunks = cut(items, datasets);
  std::vector<int> writers(chunks.size());
  std::ranges::transform(chunks, writers.begin(),
                         [&](const Chunk &chunk) { return writerOf(arrays, chunk); });
  fetch(arrays, chunks, writers, site);

  File file(path, O_RDWR);
  const Int end = file.size();
  std::uint64_t sum = 0;
  std::set<Int> complete;
  std::vector<std::byte> buffer;
  for (std::size_t k = 0; k < chunks.size(); ++k) {
    const std::uint64_t part = writers[k] == comm.rank() ? writeChunk(file, chunks[k], buffer) : 0;
    if (chunks[k].bytes < chunkSize) continue;
    sum += part;
    complete.insert(chunks[k].offset);
  }
  for (Int offset = 0; root && offset < end; offset += chunkSize)
    if (!complete.contains(offset)) sum += checksumOnDisk(file, offset, end);
  sum = total(comm, sum);
  if (root) file.write(trailer(version, sum).data(), trailerSize, end);
  file.sync();
  file.close();
  return anyError(comm, file.error());
}

std::optional<std::string> checkSave(Communicator &comm, const std::string &path) {
  File file(path, O_RDONLY);
  const Int end = std::max<Int>(file.size() - trailerSize, 0), chunks = ceilDiv(end, chunkSize);
  std::uint64_t sum = 0;
  for (Int k = chunks * comm.rank() / comm.size(); k < chunks * (comm.rank() + 1) / comm.size(); ++k)
    sum += checksumOnDisk(file, k * chunkSize, end);
  sum = total(comm, sum);
  std::string line(trailerSize, '\0');
  if (end > 0) file.read(line.data(), trailerSize, end);
  if (const int error = anyError(comm, file.error()); error != 0 && error != EIO)
    throw Refusal("cannot read " + path + " on every rank: " + std::strerror(error));
  line = comm.fromRoot(line);
  int format = 0;
  if (std::sscanf(line.c_str(), "\nhpdl checkpoint %9d", &format) != 1) return std::nullopt;
  if (format > version)
    throw Refusal(path + " has format " + std::to_string(format) + ", which needs a later release of hpdl");
  if (line != trailer(format, sum)) return std::nullopt;
  std::string manifest;
  std::vector<Dataset> none;
  if (comm.isRoot() && !readFile(path, manifest, none)) throw Refusal("HDF5 cannot open " + path);
  return comm.fromRoot(manifest);
}

void readSave(Arrays &arrays, const std::string &path, const std::vector<Item> &items) {
  Communicator &comm = arrays.comm();
  std::vector<Dataset> datasets = datasetsFor(items);
  std::string manifest;
  if (comm.isRoot() && !readFile(path, manifest, datasets))
    throw Refusal(path + " does not hold the arrays of this loop");
  shareOffsets(comm, datasets);

  File file(path, O_RDONLY);
  struct Change {
    std::vector<Run> read, spread;
  };
  // In the order of the items, so that arrays become spread in the same order on every rank.
  std::vector<std::pair<Array *, Change>> changes;
  std::map<Array *, std::size_t> changeOf;
  for (std::size_t k = 0; k < items.size(); ++k)
    for (Int offset = datasets[k].offset; Run run : items[k].runs) {
      Region wanted(run);
      if (Array *array = arrays.recorded(run.begin)) {
        if (changeOf.emplace(array, changes.size()).second) changes.push_back({array, {}});
        Change &change = changes[changeOf[array]].second;
        const Layout &layout = *array->state->layout;
        const Run bytes{run.begin - array->block.start, run.end - array->block.start};
        change.read.push_back(bytes);
        // A shorter run is read by every rank, since small variables are never left spread.
        if (run.size() >= smallestSpread && comm.size() > 1) {
          change.spread.push_back(bytes);
          wanted -= ((Region(bytes) & layout.covered()) - layout.mine()).shifted(array->block.start);
        }
      }
      memory::WriteWatch::allowWrites(bytesAt(run.begin), run.size());
      readRun(file, run, offset, wanted);
      offset += run.size();
    }
  if (const int error = anyError(comm, file.error()))
    throw Refusal("cannot read " + path + ": " + std::strerror(error));

  for (auto &[array, change] : changes) {
    State state = *array->state;
    const Region read(std::move(change.read));
    state.dropCopies(read);
    state.indeterminate -= read;
    state.scanned = false;
    state.stale = (state.stale - read) | (Region(std::move(change.spread)) & state.layout->covered());
    arrays.setState(*array, arrays.intern(std::move(state)));
  }
}

} // namespace hpdl::checkpoint
