// Files that replicated code opens with MPI-IO. As with descriptors, rank 0 reads and writes for all. The
// others open the same file, so that their handles answer questions about views, and serve in their
// iterations.
#include "base/Hooks.h"
#include "entry/Launcher.h"
#include "entry/MpiCalls.h"
#include "io/Descriptors.h"
#include "io/Detour.h"
#include "io/Ordering.h"
#include "io/Rollback.h"
#include "io/Watcher.h"
#include "memory/Extents.h"

#include <climits>
#include <fcntl.h>
#include <map>

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and lists.

namespace hpdl {
namespace {

using io::Call, io::Role, io::bytesOf;

/// The open ones, each with the status of its last split collective.
[[gnu::init_priority(101)]] std::map<MPI_File, MPI_Status> sharedFiles;

Call callOn(const char *name, MPI_File file) {
  const Role role = job::sharesMpiWorld && io::communicator().size() > 1 ? io::role() : Role::Private;
  return {name, role != Role::Private && sharedFiles.contains(file) ? role : Role::Private};
}

enum class Use { Any, Position };

/// Rank 0 makes a replicated call for all. In a construct, each rank makes its own.
template <class Make>
int onceOnFile(Call call, Use use, Make make, std::initializer_list<io::Bytes> outputs = {}) {
  if (call.role != Role::Apart) return io::once(call, make, outputs);
  if (use == Use::Position && !io::isRoot())
    fail(io::constructPlace(), std::string(call.name) +
                                   " needs the position in a file, which only rank 0 has; " +
                                   "give an offset, or make the call in a `single`");
  if (!io::rollback::allowIrreversible()) return MPI_ERR_IO;
  const ContextScope scope(Context::Runtime);
  return make();
}

/// For what a handle remembers. Rank 0's result counts.
template <class Make> int onEveryRank(Call call, Make make) {
  if (call.role == Role::Replicated && !io::isRoot()) {
    const ContextScope scope(Context::Runtime);
    make();
  }
  return io::once(call, make);
}

struct Buffer {
  Buffer(const void *base, int count, MPI_Datatype type)
      : base(const_cast<void *>(base)), count(count), type(type) {
    if (count <= 0 || type == MPI_DATATYPE_NULL) return;
    MPI_Count size = 0, ignored = 0, stride = 0, first = 0, length = 0;
    PMPI_Type_size_x(type, &size);
    PMPI_Type_get_extent_x(type, &ignored, &stride);
    PMPI_Type_get_true_extent_x(type, &first, &length);
    const MPI_Count last = stride * (count - 1);
    hull = io::bytesAt(reinterpret_cast<void *>(reinterpret_cast<std::intptr_t>(base) + first +
                                                std::min<MPI_Count>(last, 0)),
                       length + std::abs(last));
    bytes = size * count;
  }

  bool hasGaps() const { return bytes != hull.size(); }

  /// MPI cannot be entered again to fetch a page. A datatype may reach from one array into others.
  void fetch(Role role) const {
    const auto extent = memory::findExtent(hull.data());
    if (role == Role::Replicated && hasGaps() &&
        (!extent || hull.data() + hull.size() > extent->start + extent->size))
      hooks::makeAllCurrent();
    io::fetch(hull.data(), hull.size());
  }

  /// The gaps stay as they are, since they may hold anything.
  void share() const {
    if (!hasGaps()) return io::share(hull);
    const ContextScope scope(Context::Runtime);
    int size = 0, position = 0;
    PMPI_Pack_size(count, type, MPI_COMM_SELF, &size);
    std::vector<std::byte> packed(size);
    if (io::isRoot()) PMPI_Pack(base, count, type, packed.data(), size, &position, MPI_COMM_SELF);
    io::share(packed);
    if (!io::isRoot()) PMPI_Unpack(packed.data(), size, &position, base, count, type, MPI_COMM_SELF);
  }

  void *base;
  int count;
  MPI_Datatype type;
  io::Bytes hull;
  std::size_t bytes = 0;
};

enum class Direction { read, write };

template <class Make>
int transfer(Call call, Direction direction, Use use, const Buffer &buffer, MPI_Status *status, Make make) {
  const auto sharesBuffer = [&] { return call.role == Role::Replicated && direction == Direction::read; };
  if (sharesBuffer() && buffer.hasGaps() && buffer.bytes > INT_MAX / 2) {
    hooks::continueAlone("reads more than MPI can pack");
    call.role = Role::Private;
  }
  buffer.fetch(call.role);
  MPI_Status own = status == MPI_STATUS_IGNORE ? MPI_Status{} : *status;
  const int result = onceOnFile(call, use, [&] { return make(&own); }, {bytesOf(&own)});
  if (sharesBuffer() && result == MPI_SUCCESS) buffer.share();
  if (status != MPI_STATUS_IGNORE) *status = own;
  return result;
}

MPI_Request completedRequest(const MPI_Status &status) {
  const ContextScope scope(Context::Runtime);
  MPI_Request request = MPI_REQUEST_NULL;
  PMPI_Grequest_start(
      [](void *kept, MPI_Status *to) { return *to = *static_cast<MPI_Status *>(kept), MPI_SUCCESS; },
      [](void *kept) { return delete static_cast<MPI_Status *>(kept), MPI_SUCCESS; },
      [](void *, int) { return MPI_SUCCESS; }, new MPI_Status(status), &request);
  PMPI_Grequest_complete(request);
  return request;
}

int flagsOf(int mode) {
  const int access = mode & MPI_MODE_RDONLY ? O_RDONLY : mode & MPI_MODE_WRONLY ? O_WRONLY : O_RDWR;
  return access | (mode & MPI_MODE_CREATE ? O_CREAT : 0) | (mode & MPI_MODE_EXCL ? O_EXCL : 0);
}

/// Collective, once rank 0 has the file. Returns false if one rank lacks it.
bool openCopies(MPI_Comm communicator, const char *path, int mode, MPI_Info info, MPI_File *file) {
  const ContextScope scope(Context::Runtime);
  constexpr int rootOnly = MPI_MODE_CREATE | MPI_MODE_EXCL | MPI_MODE_DELETE_ON_CLOSE | MPI_MODE_UNIQUE_OPEN;
  MPI_Offset size = -1;
  if (io::isRoot() || PMPI_File_open(communicator, path, mode & ~rootOnly, info, file) == MPI_SUCCESS)
    PMPI_File_get_size(*file, &size);
  // On another node, the path may name another file.
  return io::communicator().allHave(size);
}

} // namespace

HPDL_INTERPOSE(int, MPI_File_open,
               (MPI_Comm communicator, const char *path, int mode, MPI_Info info, MPI_File *file)) {
  const auto noteOpen = [&](int result) {
    if (result == MPI_SUCCESS)
      io::tellWatcher({symbol, io::role()}, [&](io::Watcher &told) { told.holding(*file, path); });
    return result;
  };
  if (!isSerialCode(__builtin_return_address(0))) {
    const int result = original()(communicator, path, mode, info, file);
    return io::inLocalBlock() ? result : noteOpen(result);
  }
  const Call call = io::routed({symbol, io::role()}, {io::PathUse::Other});
  io::fetch(path);
  if (!io::announceOpening(call, AT_FDCWD, path, flagsOf(mode))) return MPI_ERR_IO;
  // Nobody hears of MPI's writes, so all of the file may go. It is still continued, as after any such
  // opening.
  if ((mode & MPI_MODE_RDONLY) == 0 || (mode & MPI_MODE_DELETE_ON_CLOSE) != 0)
    io::tellWatcher(call, [&](io::Watcher &told) {
      told.truncating(path);
      told.opening(AT_FDCWD, path, flagsOf(mode));
    });
  communicator = narrowedToOneRank(symbol, communicator);
  MPI_File opened = MPI_FILE_NULL;
  const int result = io::once(call, [&] {
    const ContextScope scope(Context::Runtime);
    return original()(communicator, path, mode, info, &opened);
  });
  if (result == MPI_SUCCESS && call.role == Role::Replicated) {
    if (!openCopies(communicator, path, mode, info, &opened))
      hooks::continueAlone("opens a file with MPI that only rank 0 can reach");
    const ContextScope scope(Context::Runtime);
    sharedFiles[opened] = {};
  }
  *file = opened;
  return noteOpen(result);
}

HPDL_INTERPOSE(int, MPI_File_close, (MPI_File * handle)) {
  MPI_File file = *handle;
  const Call call = callOn(symbol, file);
  if (call.role != Role::Private) sharedFiles.erase(file);
  io::tellWatcher({symbol, io::role()}, [&](io::Watcher &told) { told.holding(file, nullptr); });
  const int result = onEveryRank(call, [&] { return original()(&file); });
  *handle = file;
  return result;
}

HPDL_INTERPOSE(int, MPI_File_delete, (const char *path, MPI_Info info)) {
  if (!isSerialCode(__builtin_return_address(0))) return original()(path, info);
  const Call call = io::routed({symbol, io::role()}, {io::PathUse::Other});
  io::fetch(path);
  io::tellWatcher(call, [&](io::Watcher &told) { told.removing(AT_FDCWD, path); });
  return onceOnFile(call, Use::Any, [&] { return original()(path, info); });
}

/// Only rank 0 would run the handler.
HPDL_INTERPOSE_WORDS(MPI_File_create_errhandler, 2,
                     if (isSerialCode(__builtin_return_address(0)) && context() == Context::Replicated)
                         hooks::continueAlone("has a handler for the errors of MPI-IO"))

#define HPDL_LIST(...) __VA_ARGS__

/// The last arguments of a row are what the call fills in.
#define HPDL_FILE_ONCE(name, use, parameters, arguments, ...)                                                \
  HPDL_INTERPOSE(int, MPI_File_##name, parameters) {                                                         \
    return onceOnFile(callOn(symbol, file), Use::use, [&] { return original() arguments; }, {__VA_ARGS__});  \
  }
#define HPDL_FILE_EACH(name, parameters, arguments)                                                          \
  HPDL_INTERPOSE(int, MPI_File_##name, parameters) {                                                         \
    return onEveryRank(callOn(symbol, file), [&] { return original() arguments; });                          \
  }

/// Defines `name`, with `last` after the parameters that all transfers have. On a shared file, it is the
/// blocking call `verb##kind`, which fills in `status`.
#define HPDL_TRANSFER(name, verb, kind, at, last, lastName, status, ...)                                     \
  HPDL_INTERPOSE(int, MPI_File_##name,                                                                       \
                 (HPDL_PARAMETERS_##at, void *buffer, int count, MPI_Datatype type HPDL_LIST last)) {        \
    const Call call = callOn(symbol, file);                                                                  \
    if (call.role == Role::Private)                                                                          \
      return original()(HPDL_ARGUMENTS_##at, buffer, count, type HPDL_LIST lastName);                        \
    [[maybe_unused]] MPI_Status kept{};                                                                      \
    const int result =                                                                                       \
        transfer(call, Direction::verb, Use::at, {buffer, count, type}, status, [&](MPI_Status *to) {        \
          return PMPI_File_##verb##kind(HPDL_ARGUMENTS_##at, buffer, count, type, to);                       \
        });                                                                                                  \
    __VA_ARGS__;                                                                                             \
    return result;                                                                                           \
  }
#define HPDL_PARAMETERS_Position MPI_File file
#define HPDL_ARGUMENTS_Position file
#define HPDL_PARAMETERS_Any MPI_File file, MPI_Offset offset
#define HPDL_ARGUMENTS_Any file, offset

#define HPDL_BLOCKING(verb, kind, at)                                                                        \
  HPDL_TRANSFER(verb##kind, verb, kind, at, (, MPI_Status * status), (, status), status, )
#define HPDL_IMMEDIATE(verb, kind, at)                                                                       \
  HPDL_TRANSFER(i##verb##kind, verb, kind, at, (, MPI_Request * request), (, request), &kept,                \
                if (result == MPI_SUCCESS) *request = completedRequest(kept))
#define HPDL_SPLIT(verb, kind, at)                                                                           \
  HPDL_TRANSFER(verb##kind##_begin, verb, kind, at, (), (), &sharedFiles[file], )                            \
  HPDL_INTERPOSE(int, MPI_File_##verb##kind##_end, (MPI_File file, void *buffer, MPI_Status *status)) {      \
    if (!sharedFiles.contains(file)) return original()(file, buffer, status);                                \
    if (status != MPI_STATUS_IGNORE) *status = sharedFiles[file];                                            \
    return MPI_SUCCESS;                                                                                      \
  }

// clang-format off
#define HPDL_TRANSFERS(verb)                                                                                 \
  HPDL_BLOCKING(verb, , Position)         HPDL_IMMEDIATE(verb, , Position)                                   \
  HPDL_BLOCKING(verb, _shared, Position)  HPDL_IMMEDIATE(verb, _shared, Position)                            \
  HPDL_BLOCKING(verb, _at, Any)           HPDL_IMMEDIATE(verb, _at, Any)                                     \
  HPDL_BLOCKING(verb, _all, Position)     HPDL_IMMEDIATE(verb, _all, Position) HPDL_SPLIT(verb, _all, Position) \
  HPDL_BLOCKING(verb, _at_all, Any)       HPDL_IMMEDIATE(verb, _at_all, Any)   HPDL_SPLIT(verb, _at_all, Any)   \
  HPDL_BLOCKING(verb, _ordered, Position) HPDL_SPLIT(verb, _ordered, Position)
HPDL_TRANSFERS(read)
HPDL_TRANSFERS(write)

HPDL_FILE_ONCE(seek, Position, (MPI_File file, MPI_Offset offset, int whence), (file, offset, whence))
HPDL_FILE_ONCE(seek_shared, Position, (MPI_File file, MPI_Offset offset, int whence), (file, offset, whence))
HPDL_FILE_ONCE(get_position, Position, (MPI_File file, MPI_Offset *to), (file, to), bytesOf(to))
HPDL_FILE_ONCE(get_position_shared, Position, (MPI_File file, MPI_Offset *to), (file, to), bytesOf(to))
HPDL_FILE_ONCE(get_size, Any, (MPI_File file, MPI_Offset *to), (file, to), bytesOf(to))
HPDL_FILE_ONCE(get_amode, Any, (MPI_File file, int *to), (file, to), bytesOf(to))
HPDL_FILE_ONCE(set_size, Any, (MPI_File file, MPI_Offset size), (file, size))
HPDL_FILE_ONCE(preallocate, Any, (MPI_File file, MPI_Offset size), (file, size))

HPDL_FILE_EACH(sync, (MPI_File file), (file))
HPDL_FILE_EACH(set_atomicity, (MPI_File file, int flag), (file, flag))
HPDL_FILE_EACH(set_info, (MPI_File file, MPI_Info info), (file, info))
HPDL_FILE_EACH(set_view, (MPI_File file, MPI_Offset start, MPI_Datatype element, MPI_Datatype pattern,
                          const char *encoding, MPI_Info info), (file, start, element, pattern, encoding, info))
// clang-format on

} // namespace hpdl
// NOLINTEND(bugprone-macro-parentheses)
