#include "host/job/run/checkpoint/folder.hpp"

#include <charconv>

#include "host/core/refuse.hpp"
#include "host/job/run/checkpoint/digest.hpp"

namespace tilecl::detail {
namespace {

constexpr int format_version = 1;
constexpr const char* format_name = "tilecl checkpoint";
constexpr const char* manifest_name = "tilecl-checkpoint.json";
constexpr const char* next_manifest_name = "tilecl-checkpoint.next";
constexpr const char* lock_name = "tilecl-checkpoint.lock";
constexpr std::string_view array_prefix = "tilecl-checkpoint-";

/// Nothing unless array_file_name() gives that name.
std::optional<std::uint64_t> array_file_number(const std::string& name) {
  std::uint64_t number = 0;
  if (name.starts_with(array_prefix))
    std::from_chars(name.data() + array_prefix.size(), name.data() + name.size(), number);
  return name == array_file_name(number) ? std::optional(number) : std::nullopt;
}

/// What stays is removed by the next checkpoint or run.
void try_to_remove(const std::filesystem::path& path) {
  std::error_code ignored;
  std::filesystem::remove(path, ignored);
}

}  // namespace

std::string array_file_name(std::uint64_t number) { return fmt::format("{}{}.npy", array_prefix, number); }

CheckpointFolder::CheckpointFolder(std::filesystem::path path) : path_(std::move(path)) {
  runtime::make_folders(path_);
  runtime::sync_path(path_ / "..");
  // A run that ends removes the file, perhaps just after this one has opened it.
  do {
    lock_.emplace(runtime::File::open_to_write(path_ / lock_name));
    if (!lock_->try_lock()) refuse("another run is using it; wait for that one, or choose another folder");
  } while (lock_->status().st_nlink == 0);
}

std::optional<Json> CheckpointFolder::read() const {
  const std::filesystem::path path = path_ / manifest_name;
  if (std::error_code cause; !exists(path, cause) && !cause) return std::nullopt;
  Json manifest = Json::parse(runtime::File::open(path).text(), nullptr, false);
  const bool is_ours = manifest.is_object() && manifest["format"] == format_name;
  if (is_ours && manifest["version"] != format_version)
    refuse("it has version {}, and this tilecl reads version {}", excerpt(manifest["version"].dump()),
           format_version);
  if (!is_ours || manifest["digest"] != text_digest(Json(manifest["state"]).dump()))
    refuse("{} is damaged; delete it to start again", path.string());
  return std::move(manifest["state"]);
}

void CheckpointFolder::commit(const Json& state) const {
  const Json manifest{{"format", format_name},
                      {"version", format_version},
                      {"digest", text_digest(state.dump())},
                      {"state", state}};
  const std::string text = manifest.dump() + '\n';
  try_to_remove(path_ / next_manifest_name);
  const runtime::File next = runtime::File::open_to_write(path_ / next_manifest_name);
  next.write(0, std::as_bytes(std::span(text)));
  next.sync();
  // The new files' names have to last before the manifest's does, and that before the old files go.
  runtime::sync_path(path_);
  runtime::rename_file(path_ / next_manifest_name, path_ / manifest_name);
  runtime::sync_path(path_);
}

void CheckpointFolder::remove_all_but(const std::set<std::uint64_t>& numbers) const {
  try_to_remove(path_ / next_manifest_name);
  std::error_code cause;
  for (std::filesystem::directory_iterator entry(path_, cause), end; !cause && entry != end;
       entry.increment(cause)) {
    const std::optional<std::uint64_t> number = array_file_number(entry->path().filename());
    if (number && !numbers.contains(*number)) try_to_remove(entry->path());
  }
}

void CheckpointFolder::clear() const {
  try_to_remove(path_ / manifest_name);
  runtime::sync_path(path_);
  remove_all_but({});
  try_to_remove(path_ / lock_name);
}

}  // namespace tilecl::detail
