#include <fmt/ranges.h>

#include <algorithm>
#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>

#include "host/core/shape.hpp"
#include "host/engine/engine.hpp"
#include "host/io/foreign.hpp"
#include "host/io/hdf5_types.hpp"
#include "host/io/netcdf.hpp"
#include "host/io/patterns.hpp"
#include "host/io/records.hpp"
#include "runtime/base/arithmetic.hpp"

namespace tilecl::detail {
namespace {

using hdf5::Handle;
using hdf5::Turn;
using Extents = std::vector<hsize_t>;

/// Opens an identifier when it is needed, and leaves it open while it is among the recent ones.
class OnDemand {
 public:
  explicit OnDemand(std::shared_ptr<Recent> recent) : recent_(std::move(recent)) {}

  bool is_open() const { return !handle_.expired(); }

  template <class Open>
  std::shared_ptr<Handle> get(Open open) {
    auto handle = handle_.lock();
    if (!handle) {
      handle_ = handle = std::make_shared<Handle>(open());
      recent_->keep(handle);
    }
    return handle;
  }

 private:
  std::shared_ptr<Recent> recent_;
  std::weak_ptr<Handle> handle_;
};

class Hdf5File {
 public:
  Hdf5File(SharedFile file, std::shared_ptr<Recent> recent)
      : file_(std::move(file)), handle_(std::move(recent)) {}

  const SharedFile& input() const { return file_; }

  std::shared_ptr<Handle> open() {
    file_->open();
    return handle_.get([&] {
      const hid_t id = H5Fopen(file_->path().c_str(), H5F_ACC_RDONLY, H5P_DEFAULT);
      if (id >= 0) return id;
      if (const std::optional<Foreign> format = foreign_format(*file_); format && !format->is_hdf5) {
        if (format->fits_content) refuse("{} is {}; {}", file_->name(), format->title, format->remedy);
        // MATLAB's oldest files have no signature.
        refuse("{} holds no HDF5; if it is {}, {}", file_->name(), format->title, format->remedy);
      }
      hdf5::refuse_call("read", file_->name());
    });
  }

 private:
  SharedFile file_;
  OnDemand handle_;
};

/// A dataset whose items only the library can find: chunked, compressed, compact, virtual or converted.
/// It is read in whole elements of `type`.
class Dataset : public PackedBytes {
 public:
  Dataset(std::shared_ptr<Hdf5File> file, std::string key, Extents extents,
          std::shared_ptr<const Handle> type, std::uint64_t cache_bytes, std::shared_ptr<Recent> recent)
      : file_(std::move(file)),
        key_(std::move(key)),
        extents_(std::move(extents)),
        type_(std::move(type)),
        item_bytes_(H5Tget_size(*type_)),
        cache_bytes_(cache_bytes),
        handle_(std::move(recent)) {}

  bool is_warm() const override {
    const Turn turn;
    return handle_.is_open();
  }

  void read(std::uint64_t at, std::span<std::byte> bytes) const override {
    const Turn turn;
    const std::shared_ptr<Handle> file = file_->open();
    const std::shared_ptr<Handle> dataset = handle_.get([&] { return open(*file); });
    const Handle space(H5Dget_space(*dataset));
    while (!bytes.empty()) {
      const auto [first, box] = largest_box(at / item_bytes_, bytes.size() / item_bytes_);
      if (!box.empty())
        H5Sselect_hyperslab(space, H5S_SELECT_SET, first.data(), nullptr, box.data(), nullptr);
      const Handle memory(H5Screate_simple(static_cast<int>(box.size()), box.data(), nullptr));
      if (H5Dread(*dataset, *type_, memory, space, H5P_DEFAULT, bytes.data()) < 0)
        hdf5::refuse_call("read", name());
      const std::size_t count = H5Sget_simple_extent_npoints(memory) * item_bytes_;
      bytes = bytes.subspan(count);
      at += count;
    }
  }

 private:
  std::string name() const { return fmt::format("{} in {}", key_, file_->input()->name()); }

  hid_t open(hid_t file) const {
    constexpr std::uint64_t bytes_for_slot = 512;
    const Handle access(H5Pcreate(H5P_DATASET_ACCESS));
    H5Pset_chunk_cache(access, cache_bytes_ / bytes_for_slot | 1, cache_bytes_, 0);
    const hid_t id = H5Dopen2(file, key_.c_str(), access);
    if (id < 0) hdf5::refuse_call("read", name());
    return id;
  }

  /// The corner and the extents of the box that holds most of a run of items, from its start.
  std::pair<Extents, Extents> largest_box(hsize_t start, hsize_t count) const {
    Extents first(extents_.size());
    Extents box(extents_.size(), 1);
    for (std::size_t axis = extents_.size(); axis-- > 0; start /= extents_[axis]) {
      first[axis] = start % extents_[axis];
      box[axis] = std::clamp<hsize_t>(count, 1, extents_[axis] - first[axis]);
      count = box[axis] == extents_[axis] ? count / extents_[axis] : 1;
    }
    return {first, box};
  }

  std::shared_ptr<Hdf5File> file_;
  std::string key_;
  Extents extents_;
  std::shared_ptr<const Handle> type_;
  std::size_t item_bytes_;
  std::uint64_t cache_bytes_;
  mutable OnDemand handle_;
};

std::vector<std::string> paths_under(hid_t file, const std::string& pattern) {
  std::vector<std::string> parts;
  boost::split(parts, pattern, boost::is_any_of("/"));
  std::erase(parts, "");
  std::vector<std::string> paths{""};
  for (const std::string& part : parts) {
    std::vector<std::string> longer;
    for (const std::string& path : paths) {
      for (const std::string& name : names_matching(part, hdf5::links_in(file, path)))
        longer.push_back(fmt::format("{}/{}", path, name));
    }
    paths = std::move(longer);
  }
  return paths;
}

class Hdf5Reader {
 public:
  Hdf5Reader(const SharedFile& input, const Loading& loading)
      : loading_(loading), file_(std::make_shared<Hdf5File>(input, loading.archives)), root_(file_->open()) {}

  std::vector<Items> read() const {
    constexpr std::size_t most_listed = 1000;
    const std::string& wanted = loading_.options.key;
    const std::vector<std::string> keys = wanted.empty()       ? hdf5::leaves_in(*root_, 2)
                                          : is_pattern(wanted) ? paths_under(*root_, wanted)
                                                               : std::vector{wanted};
    std::vector<Items> members;
    for (const std::string& key : keys) {
      loading_.engine.monitor().check();
      if (keys.size() > 1 && wanted.empty()) break;
      const Handle object(H5Oopen(*root_, key.c_str(), H5P_DEFAULT));
      const std::string name = fmt::format("{} in {}", key, file_->input()->name());
      if (object < 0 && key != wanted) hdf5::refuse_call("read", name);
      if (H5Iget_type(object) == H5I_DATASET) members.push_back(items_of(object, key, name));
    }
    if (members.empty()) refuse_key(file_->input()->name(), wanted, hdf5::leaves_in(*root_, most_listed));
    return members;
  }

 private:
  Items items_of(hid_t dataset, const std::string& key, const std::string& name) const {
    const hdf5::Element element = hdf5::element_of(Handle(H5Dget_type(dataset)), loading_.options, name);
    const Handle space(H5Dget_space(dataset));
    Extents extents(std::max(H5Sget_simple_extent_ndims(space), 0));
    if (H5Sget_simple_extent_dims(space, extents.data(), nullptr) < 0) hdf5::refuse_call("read", name);
    if (H5Sget_simple_extent_type(space) == H5S_NULL) refuse("{} has no shape and no items", name);
    Items items{name, element.format, {extents.begin(), extents.end()}};
    items.shape.insert(items.shape.end(), element.shape.begin(), element.shape.end());
    check_shape(name, items.shape);
    items.notice = element.notice;
    find_bytes(items, dataset, key, extents, element);
    const bool has_attributes = H5Aget_num_attrs(dataset) > 0;
    if (has_attributes) note_matlab_axes(items, dataset);
    if (loading_.options.records) return items;
    if (loading_.unpacks) return hdf5::unpacked(dataset, std::move(items), loading_);
    if (!has_attributes || loading_.options.unpack == false) return items;
    if (const std::vector<std::string> packing = hdf5::packing_of(dataset); !packing.empty()) {
      items.notice = fmt::format(
          R"({} is read as it is stored, without its NetCDF attributes ({}); "unpack": true applies them)",
          name, fmt::join(packing, ", "));
    }
    return items;
  }

  void find_bytes(Items& items, hid_t dataset, const std::string& key, const Extents& extents,
                  const hdf5::Element& element) const {
    // Items that lie in one run are read without the library, and so by several threads.
    const haddr_t start = H5Dget_storage_size(dataset) > 0 ? H5Dget_offset(dataset) : HADDR_UNDEF;
    if (start != HADDR_UNDEF && is_in_this_file(dataset) &&
        H5Tequal(*element.type, Handle(H5Dget_type(dataset))) > 0) {
      const std::uint64_t size = file_->input()->size();
      items.check_room(
          std::min<std::uint64_t>(H5Dget_storage_size(dataset), size - std::min<std::uint64_t>(start, size)));
      items.bytes = bytes_from(file_->input(), start);
      return;
    }
    const std::uint64_t element_bytes = count_items(element.shape) * element.format.bytes();
    if (H5Tget_size(*element.type) != element_bytes)
      refuse("{} has a damaged type; save it again", items.name);
    items.reads_alone = true;
    const auto elements = std::make_shared<Dataset>(
        file_, key, extents, element.type, cache_for(dataset, extents, items.name), loading_.members);
    items.bytes = element.shape.empty() ? loading_.kept_if_revisited(items.byte_count(), elements)
                                        : RecordPart{element_bytes, 0, element_bytes}.of(elements);
  }

  static void note_matlab_axes(Items& items, hid_t dataset) {
    if (H5Aexists(dataset, "MATLAB_empty") > 0)
      refuse("{} is an empty array, of which MATLAB stores only the size", items.name);
    if (H5Aexists(dataset, "MATLAB_class") > 0 && count_items(items.shape) > 1) {
      items.notice =
          fmt::format("{} has the shape {}, as MATLAB stores its axes in reverse; .T gives MATLAB's order",
                      items.name, shape_text(items.shape));
    }
  }

  bool is_in_this_file(hid_t dataset) const {
    const std::string& own = file_->input()->path().native();
    std::string name(own.size(), '\0');
    return H5Fget_name(dataset, name.data(), name.size() + 1) == std::ssize(own) && name == own;
  }

  /// Room for two bands of chunks, so that reading in C order unpacks each chunk once.
  std::uint64_t cache_for(hid_t dataset, const Extents& extents, const std::string& name) const {
    constexpr std::uint64_t largest_cache = std::uint64_t{2} << 30;
    const Handle creation(H5Dget_create_plist(dataset));
    Extents chunk(extents.size());
    if (H5Pget_layout(creation) != H5D_CHUNKED ||
        H5Pget_chunk(creation, static_cast<int>(chunk.size()), chunk.data()) < 1)
      return 0;
    for (int filter = 0; filter < H5Pget_nfilters(creation); ++filter) {
      std::array<char, 64> title{};
      if (H5Zfilter_avail(H5Pget_filter2(creation, filter, nullptr, nullptr, nullptr, title.size(),
                                         title.data(), nullptr)) <= 0)
        refuse("{} needs the HDF5 filter '{}'; install its plugin, or save it with gzip", name, title.data());
    }
    auto band = static_cast<double>(H5Tget_size(Handle(H5Dget_type(dataset))));
    bool is_in_band = false;
    for (std::size_t axis = 0; axis < chunk.size(); ++axis) {
      const hsize_t side = std::max<hsize_t>(chunk[axis], 1);
      band *= static_cast<double>(is_in_band ? round_up<hsize_t>(extents[axis], side) : side);
      is_in_band |= side > 1;
    }
    if (band > largest_cache)
      loading_.engine.notice(fmt::format(
          "{} reads slowly, as a band of its chunks passes 2 GiB; chunks of fewer rows would help", name));
    return static_cast<std::uint64_t>(std::min<double>(2 * band, largest_cache));
  }

  const Turn turn_;
  const Loading& loading_;
  std::shared_ptr<Hdf5File> file_;
  std::shared_ptr<Handle> root_;
};

}  // namespace

std::vector<Items> read_hdf5(const SharedFile& file, const Loading& loading) {
  return Hdf5Reader(file, loading).read();
}

}  // namespace tilecl::detail
