#include "host/job/run/checkpoint/kept_storages.hpp"

#include "host/core/shape.hpp"
#include "host/driver/communicator.hpp"
#include "host/io/npy_header.hpp"
#include "host/io/writers.hpp"
#include "host/job/run/checkpoint/digest.hpp"
#include "host/job/run/checkpoint/folder.hpp"
#include "host/job/run/checkpoint/value_records.hpp"
#include "host/storage/storage.hpp"

namespace tilecl::detail {
namespace {

/// The last bytes of a file, and zeros after them.
class KeptItems : public runtime::Store {
 public:
  KeptItems(const std::filesystem::path& path, std::uint64_t bytes)
      : file_(runtime::File::open(path)), start_(file_->size() - bytes), bytes_(bytes) {
    // A process can hold only so many files open.
    constexpr std::uint64_t most_copied = 1 << 20;
    if (bytes > most_copied) return;
    copy_.resize(bytes);
    file_->read(start_, copy_);
    file_.reset();
  }

  void read(std::uint64_t at, std::span<std::byte> bytes) const override {
    const std::span kept = bytes.first(std::min<std::uint64_t>(bytes.size(), bytes_ - std::min(at, bytes_)));
    std::ranges::fill(bytes.subspan(kept.size()), std::byte{});
    if (file_) return file_->read(start_ + at, kept);
    if (!kept.empty()) std::copy_n(&copy_[at], kept.size(), kept.begin());
  }

 private:
  std::optional<runtime::File> file_;
  std::uint64_t start_;
  std::uint64_t bytes_;
  std::vector<std::byte> copy_;
};

}  // namespace

void KeptStorages::remember(const std::shared_ptr<Storage>& storage, Kept kept) {
  // The copy that a write makes of a frozen storage would forget that its one item stays on the device.
  if (storage->size() == 1) return;
  storage->freeze();
  kept_.insert_or_assign(storage, std::move(kept));
}

void KeptStorages::add_input(const std::string& name, const Value& value) {
  std::vector<std::weak_ptr<Storage>>& known = inputs_[name];
  for (const Array& x : all_arrays_in(value)) {
    Node& node = *Handles::node(x);
    // What else a stored array refers to depends on how a program has written it.
    for (const auto* storage :
         node.as_view() != nullptr ? std::vector{&node.as_view()->storage} : storages_below(node)) {
      remember(*storage, {{{"input", name}, {"part", known.size()}}, (*storage)->size()});
      known.emplace_back(*storage);
    }
  }
}

Json KeptStorages::write(const std::vector<UsedStorage>& storages) {
  std::erase_if(kept_, [](const auto& entry) { return entry.first.expired(); });
  return list_record(storages, [&](const UsedStorage& used) {
    const Storage& storage = *used.storage;
    Json record{{"type", name_of(storage.dtype())},
                {"size", storage.size()},
                {"is_host_scalar", storage.is_host_scalar()}};
    if (used.is_placeholder) return record;
    const auto known = kept_.find(used.storage);
    record["place"] =
        known != kept_.end() && known->second.items >= used.items ? known->second.place : write_file(used);
    return record;
  });
}

Json KeptStorages::write_file(const UsedStorage& used) {
  const std::uint64_t number = next_file_++;
  const std::filesystem::path path = folder_ / array_file_name(number);
  const DType dtype = used.storage->dtype();
  const Shape shape = used.shape.empty() ? Shape{used.items} : used.shape;
  const std::string prefix = npy_prefix(dtype == DType::bfloat16 ? DType::uint16 : dtype, shape);
  on_one_rank(*engine_,
              [&] { runtime::File::open_to_write(path).write(0, std::as_bytes(std::span(prefix))); });
  together(*engine_, [&] {
    const runtime::File file = runtime::File::open_to_write(path);
    write_items_at(make_array(engine_, stored({used.items}, used.storage)), file, prefix.size());
    file.sync();
  });
  Json place{{"file", number}, {"items", used.items}};
  on_one_rank(*engine_, [&] { place["digest"] = file_digest(path, engine_->monitor()); });
  remember(used.storage, {place, used.items});
  return place;
}

std::vector<std::shared_ptr<Storage>> KeptStorages::read(const Json& record) {
  std::vector<std::shared_ptr<Storage>> storages;
  for (const Json& entry : record) {
    const DType dtype = engine_->precision().required(type_from(entry.at("type")), "an array in it");
    const std::int64_t size = entry.at("size");
    if (!entry.contains("place")) {
      storages.push_back(std::make_shared<Storage>(engine_, dtype, size, Storage::Placeholder{}));
      continue;
    }
    const Json& place = entry["place"];
    storages.push_back(place.contains("input") ? input_storage(place, dtype, size)
                                               : read_file(place, dtype, size));
    if (!entry.at("is_host_scalar")) storages.back()->keep_on_device();
  }
  return storages;
}

std::shared_ptr<Storage> KeptStorages::read_file(const Json& place, DType dtype, std::int64_t size) {
  const std::uint64_t number = place.at("file");
  const std::int64_t items = place.at("items");
  const std::filesystem::path path = folder_ / array_file_name(number);
  next_file_ = std::max(next_file_, number + 1);
  on_one_rank(*engine_, [&] {
    if (place.at("digest") != file_digest(path, engine_->monitor()))
      refuse("{} is damaged; delete the checkpoint to start again", path.string());
  });
  auto storage = std::make_shared<Storage>(engine_, dtype, size,
                                           std::make_shared<KeptItems>(path, items * item_bytes(dtype)));
  remember(storage, {place, items});
  return storage;
}

std::shared_ptr<Storage> KeptStorages::input_storage(const Json& place, DType dtype,
                                                     std::int64_t size) const {
  const auto name = place.at("input").get<std::string>();
  const std::vector<std::weak_ptr<Storage>>& known = inputs_.at(name);
  const std::size_t part = place.at("part");
  std::shared_ptr<Storage> storage = part < known.size() ? known[part].lock() : nullptr;
  if (!storage || storage->size() != size) refuse("the input '{}' is not read as it was then", name);
  if (storage->dtype() != dtype)
    refuse("the input '{}' was read as {} and is now {}; if fp64 was off then, give --limit fp64=off", name,
           name_of(dtype), name_of(storage->dtype()));
  return storage;
}

std::set<std::uint64_t> KeptStorages::files_in(const Json& record) {
  std::set<std::uint64_t> numbers;
  for (const Json& entry : record) {
    if (entry.contains("place") && entry["place"].contains("file"))
      numbers.insert(entry["place"]["file"].get<std::uint64_t>());
  }
  return numbers;
}

}  // namespace tilecl::detail
