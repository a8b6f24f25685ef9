#include "checkpoint/hdf5/Hdf5.h"

#include "platform/FloatingPoint.h"

#include <hdf5.h>

// The program may have loaded another release under the same name. That has the same binary interface, but
// the check that these flags carry would abort.
#undef H5CHECK
#define H5CHECK

namespace hpdl::checkpoint {
namespace {

/// No variable has such a name.
constexpr const char *manifestName = "hpdl-manifest";

class Handle {
public:
  // NOLINTNEXTLINE(google-explicit-constructor): it stands for the identifier.
  Handle(hid_t id) : id_(id) {}
  ~Handle() {
    if (id_ >= 0) H5Idec_ref(id_);
  }
  Handle(const Handle &) = delete;
  Handle &operator=(const Handle &) = delete;
  operator hid_t() const { return id_; }

private:
  hid_t id_;
};

/// Keeps the library from printing its errors. The program may use it too, so the setting is put back.
class Quiet {
public:
  Quiet() {
    H5Eget_auto2(H5E_DEFAULT, &printer_, &argument_);
    H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  }
  ~Quiet() { H5Eset_auto2(H5E_DEFAULT, printer_, argument_); }
  Quiet(const Quiet &) = delete;
  Quiet &operator=(const Quiet &) = delete;

private:
  H5E_auto2_t printer_ = nullptr;
  void *argument_ = nullptr;
};

/// When it starts, HDF5 1.14 finds out the formats of numbers by experiments. They raise exceptions, and
/// crash under another rounding than to the nearest.
class DefaultArithmetic {
public:
  DefaultArithmetic() : held_(FE_ALL_EXCEPT) {
    fegetmode(&modes_);
    fesetmode(FE_DFL_MODE);
  }
  ~DefaultArithmetic() { fesetmode(&modes_); }
  DefaultArithmetic(const DefaultArithmetic &) = delete;
  DefaultArithmetic &operator=(const DefaultArithmetic &) = delete;

private:
  platform::HeldExceptions held_;
  femode_t modes_{};
};

/// A complex number is two reals, and anything else is bytes.
hid_t typeOf(const Dataset &dataset) {
  const std::pair<const char *, hid_t> types[] = {
      {"i8", H5T_NATIVE_INT8},     {"i16", H5T_NATIVE_INT16},  {"i32", H5T_NATIVE_INT32},
      {"i64", H5T_NATIVE_INT64},   {"u16", H5T_NATIVE_UINT16}, {"u32", H5T_NATIVE_UINT32},
      {"u64", H5T_NATIVE_UINT64},  {"f32", H5T_NATIVE_FLOAT},  {"f64", H5T_NATIVE_DOUBLE},
      {"f80", H5T_NATIVE_LDOUBLE}, {"c32", H5T_NATIVE_FLOAT},  {"c64", H5T_NATIVE_DOUBLE},
      {"c80", H5T_NATIVE_LDOUBLE}};
  for (const auto &[name, type] : types)
    if (dataset.type == name && dataset.bytes % H5Tget_size(type) == 0) return type;
  return H5T_NATIVE_UINT8;
}

/// Many cluster file systems have no locks, and the folder has its own.
hid_t withoutLocks() {
  const hid_t access = H5Pcreate(H5P_FILE_ACCESS);
  H5Pset_file_locking(access, false, true);
  return access;
}

bool fill(hid_t file, const std::string &manifest, std::vector<Dataset> &datasets) {
  const Handle creation = H5Pcreate(H5P_DATASET_CREATE);
  H5Pset_alloc_time(creation, H5D_ALLOC_TIME_EARLY);
  H5Pset_fill_time(creation, H5D_FILL_TIME_NEVER);
  for (Dataset &dataset : datasets) {
    const hsize_t count = dataset.bytes / H5Tget_size(typeOf(dataset));
    const Handle space = H5Screate_simple(1, &count, nullptr);
    const Handle made =
        H5Dcreate2(file, dataset.name.c_str(), typeOf(dataset), space, H5P_DEFAULT, creation, H5P_DEFAULT);
    dataset.offset = static_cast<std::int64_t>(H5Dget_offset(made));
    if (dataset.offset < 0) return false;
  }
  const Handle text = H5Tcopy(H5T_C_S1), scalar = H5Screate(H5S_SCALAR);
  H5Tset_size(text, manifest.size());
  H5Tset_strpad(text, H5T_STR_NULLPAD);
  const Handle made = H5Dcreate2(file, manifestName, text, scalar, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
  return H5Dwrite(made, text, H5S_ALL, H5S_ALL, H5P_DEFAULT, manifest.data()) >= 0;
}

bool create(const std::string &path, const std::string &manifest, std::vector<Dataset> &datasets,
            std::int64_t alignment) {
  const DefaultArithmetic arithmetic;
  const Quiet quiet;
  const Handle access = withoutLocks();
  H5Pset_alignment(access, alignment, alignment);
  const hid_t file = H5Fcreate(path.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access);
  const bool filled = fill(file, manifest, datasets);
  return H5Fclose(file) >= 0 && filled;
}

bool read(const std::string &path, std::string &manifest, std::vector<Dataset> &datasets,
          void (*resize)(std::string &, std::size_t)) {
  const DefaultArithmetic arithmetic;
  const Quiet quiet;
  const Handle access = withoutLocks(), file = H5Fopen(path.c_str(), H5F_ACC_RDONLY, access);
  for (Dataset &dataset : datasets) {
    const Handle found = H5Dopen2(file, dataset.name.c_str(), H5P_DEFAULT);
    dataset.offset = static_cast<std::int64_t>(H5Dget_offset(found));
    if (dataset.offset < 0 || H5Dget_storage_size(found) != static_cast<hsize_t>(dataset.bytes)) return false;
  }
  const Handle found = H5Dopen2(file, manifestName, H5P_DEFAULT), text = H5Dget_type(found);
  resize(manifest, H5Tget_size(text));
  return H5Dread(found, text, H5S_ALL, H5S_ALL, H5P_DEFAULT, manifest.data()) >= 0;
}

} // namespace

extern "C" [[gnu::visibility("default")]] const Hdf5 hpdlHdf5{create, read};

} // namespace hpdl::checkpoint
