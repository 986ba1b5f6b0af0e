#include <algorithm>
#include <set>

#include "host/core/refuse.hpp"
#include "host/io/hdf5_support.hpp"
#include "host/io/writers.hpp"

namespace tilecl::detail {
namespace {

using hdf5::Handle;

std::string key_of(const Saved& saved) {
  const std::string& key = saved.options.key;
  return key.empty() ? "data" : key.substr(std::min(key.find_first_not_of('/'), key.size()));
}

/// Copies the old file into the draft if it holds more than what is about to be replaced.
bool keep_others(const std::set<std::string>& keys, const runtime::DraftFile& draft) {
  if (H5Fis_hdf5(draft.target().c_str()) <= 0) return false;
  const Handle old(H5Fopen(draft.target().c_str(), H5F_ACC_RDONLY, H5P_DEFAULT));
  if (old < 0) hdf5::refuse_call("add to", draft.file().name());
  const auto is_replaced = [&](const std::string& key) {
    return keys.contains(key) && H5Iget_type(Handle(H5Oopen(old, key.c_str(), H5P_DEFAULT))) == H5I_DATASET;
  };
  if (std::ranges::all_of(hdf5::links_in(old, "/"), is_replaced) && H5Aget_num_attrs(old) <= 0) return false;

  const runtime::File source = runtime::File::open(draft.target());
  std::vector<std::byte> piece;
  for (std::uint64_t at = 0, size = source.size(); at < size; at += piece.size()) {
    piece.resize(std::min<std::uint64_t>(size - at, 1 << 22));
    source.read(at, piece);
    draft.file().write(at, piece);
  }
  return true;
}

/// Returns where its items go.
std::uint64_t add_dataset(hid_t file, const Saved& saved, const std::string& file_name) {
  const std::string key = key_of(saved);
  const std::string name = fmt::format("{} in {}", key, file_name);
  // Only the draft may be written, never a file that it links to.
  const Handle access(H5Pcreate(H5P_DATASET_ACCESS));
  bool is_linked = false;
  const auto stay = [](const char* /*file*/, const char* /*group*/, const char* /*other_file*/,
                       const char* /*object*/, unsigned* /*flags*/, hid_t /*access*/, void* data) -> herr_t {
    *static_cast<bool*>(data) = true;
    return -1;
  };
  H5Pset_elink_cb(access, stay, &is_linked);
  const H5I_type_t old = H5Iget_type(Handle(H5Oopen(file, key.c_str(), access)));
  if (is_linked) refuse("{} lies behind a link to another file; write to that file", name);
  if (old != H5I_BADID) {
    if (old != H5I_DATASET) refuse("{} is a group; give the output another \"key\"", name);
    H5Ldelete(file, key.c_str(), access);
  }
  const Handle links(H5Pcreate(H5P_LINK_CREATE));
  H5Pset_create_intermediate_group(links, 1);
  H5Pset_char_encoding(links, H5T_CSET_UTF8);
  const Handle creation(H5Pcreate(H5P_DATASET_CREATE));
  H5Pset_alloc_time(creation, H5D_ALLOC_TIME_EARLY);
  H5Pset_fill_time(creation, H5D_FILL_TIME_NEVER);
  H5Pset_obj_track_times(creation, false);

  const std::vector<hsize_t> extents(saved.items.shape().begin(), saved.items.shape().end());
  const Handle space(H5Screate_simple(saved.items.ndim(), extents.data(), nullptr));
  const Handle type = hdf5::type_for(saved.items.dtype());
  const Handle dataset(H5Dcreate2(file, key.c_str(), type, space, links, creation, access));
  if (dataset < 0) hdf5::refuse_call("write", name);
  return H5Dget_offset(dataset);
}

/// Writes all but the items, and returns where those go.
std::vector<std::uint64_t> write_structure(const std::vector<Saved>& datasets,
                                           const runtime::DraftFile& draft) {
  const std::string& name = draft.file().name();
  std::set<std::string> keys;
  for (const Saved& saved : datasets) {
    if (!keys.insert(key_of(saved)).second)
      refuse("two outputs have the key '{}' in {}", key_of(saved), name);
  }

  // The usual driver resolves the path, which fails for a draft without a name.
  const hdf5::Turn turn;
  const Handle access(H5Pcreate(H5P_FILE_ACCESS));
  H5Pset_fapl_stdio(access);
  const std::string path = fmt::format("/proc/self/fd/{}", draft.file().descriptor());
  const Handle file(keep_others(keys, draft) ? H5Fopen(path.c_str(), H5F_ACC_RDWR, access)
                                             : H5Fcreate(path.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access));
  if (file < 0) hdf5::refuse_call("write", name);
  std::vector<std::uint64_t> starts;
  starts.reserve(datasets.size());
  for (const Saved& saved : datasets) starts.push_back(add_dataset(file, saved, name));
  if (H5Fflush(file, H5F_SCOPE_LOCAL) < 0) hdf5::refuse_call("write", name);
  return starts;
}

}  // namespace

void write_hdf5(const std::vector<Saved>& datasets, const runtime::DraftFile& draft) {
  const std::vector<std::uint64_t> starts = write_structure(datasets, draft);
  for (std::size_t at = 0; at < datasets.size(); ++at)
    write_items_at(datasets[at].items, draft.file(), starts[at]);
}

}  // namespace tilecl::detail
