#include "runtime/device/tuning.hpp"

#include <charconv>
#include <map>

#include "runtime/base/text.hpp"

namespace tilecl::runtime {
namespace {

/// "gpu" and "cpu" set every value that they use; the others hold what differs from "gpu". "hopper" follows
/// "nvidia".
const std::map<std::string, std::string_view> records{
    {"gpu",
     "pack_bytes=16, aligned_packs=1, sub_group=1, map_group=256, map_loads=1, map_steps=1, single_loads=8,"
     "transpose_group=256, transpose_side=32, fold_group=256, fold_loads=4, fold_groups_per_unit=8,"
     "fold_least_steps=8, fold_least_team=8, fold_columns=32,"
     "scan_group=256, scan_steps=8, scan_groups_per_unit=8, scan_single_batches=4, look_back=0, "
     "look_back_ns=0,"
     "bins_group=256, bins_groups_per_unit=6, bins_kib=32, segment_groups_per_unit=64,"
     "digits_group=256, radix_groups_per_unit=12,"
     "radix_group=256, radix_bytes=48, network_group=128, network_bytes=64, merged_length=65536,"
     "product_group=256, product_side=64, product_depth=16, product_rows=4, product_row_bytes=16, "
     "ahead_side=64, ahead_first=0, ahead_depth=8, ahead_crew_bytes=128, clblast_side=1024,"
     "sgemm_rows=0, sgemm_columns=128, sgemm_depth=32, sgemm_group_rows=16, sgemm_group_columns=8, "
     "sgemm_lanes=4,"
     "dgemm_rows=0, dgemm_columns=64, dgemm_depth=16, dgemm_group_rows=16, dgemm_group_columns=8, "
     "dgemm_lanes=2,"
     "panel_width=32, panel_rows=64, sparse_group=256, sparse_share=2048, clfft_first=0,"
     "side_queue=0, transfer_threads=12, transfer_kib=4096, unit_rate=8000, link_rate=24000"},
    // A group of one work-item walks a long contiguous run, which the compiler vectorises.
    {"cpu",
     "pack_bytes=64, aligned_packs=0, sub_group=1, map_group=1, map_loads=1, map_steps=2048, single_loads=1,"
     "transpose_group=1, transpose_side=32, fold_group=1, fold_loads=1, fold_groups_per_unit=8,"
     "fold_least_steps=1024, fold_least_team=1, fold_columns=1,"
     "scan_group=1, scan_steps=1, scan_groups_per_unit=4, scan_single_batches=4096, look_back=0, "
     "look_back_ns=0,"
     "bins_group=1, bins_groups_per_unit=4, bins_kib=512, segment_groups_per_unit=8,"
     "digits_group=1, radix_groups_per_unit=8,"
     "radix_group=1, radix_bytes=4, network_group=1, network_bytes=128, merged_length=2048,"
     "product_group=1, product_side=256, product_depth=128, product_rows=8, product_row_bytes=128, "
     "ahead_side=0, ahead_first=0, ahead_depth=8, ahead_crew_bytes=128, clblast_side=0, sgemm_rows=0, "
     "dgemm_rows=0,"
     "panel_width=32, panel_rows=512, sparse_group=1, sparse_share=4096, clfft_first=0,"
     "side_queue=0, transfer_threads=12, transfer_kib=2048, unit_rate=125, link_rate=0"},
    {"nvidia",
     "transpose_side=64, fold_group=512, fold_groups_per_unit=3, side_queue=1, unit_rate=16000,"
     "look_back=1, look_back_ns=2600, bins_group=512, bins_groups_per_unit=3, "
     "digits_group=1024, radix_groups_per_unit=2, radix_bytes=144, network_bytes=256,"
     "ahead_side=128, ahead_crew_bytes=256,"
     "sgemm_rows=128, dgemm_rows=64"},
    {"hopper", "ahead_first=1"},
    // Wider panels spill registers, as do larger crews on Intel.
    {"amd", "sub_group=32, panel_width=16"},
    {"intel", "sub_group=16, panel_width=16, ahead_crew_bytes=64, unit_rate=800"},
    {"integrated", "unit_rate=400, link_rate=0"},
};

struct Parameter {
  std::int64_t Tuning::*member;
  std::int64_t least;
  std::int64_t most;
};

const std::map<std::string, Parameter> parameters{
    {"pack_bytes", {&Tuning::pack_bytes, 1, 64}},
    {"aligned_packs", {&Tuning::aligned_packs, 0, 1}},
    {"sub_group", {&Tuning::sub_group, 1, 32}},
    {"map_group", {&Tuning::map_group, 1, 1024}},
    {"map_loads", {&Tuning::map_loads, 1, 16}},
    {"map_steps", {&Tuning::map_steps, 1, 16384}},
    {"single_loads", {&Tuning::single_loads, 1, 16}},
    {"transpose_group", {&Tuning::transpose_group, 1, 1024}},
    {"transpose_side", {&Tuning::transpose_side, 1, 128}},
    {"fold_group", {&Tuning::fold_group, 1, 1024}},
    {"fold_loads", {&Tuning::fold_loads, 1, 16}},
    {"fold_groups_per_unit", {&Tuning::fold_groups_per_unit, 1, 1024}},
    {"fold_least_steps", {&Tuning::fold_least_steps, 1, 4096}},
    {"fold_least_team", {&Tuning::fold_least_team, 1, 1024}},
    {"fold_columns", {&Tuning::fold_columns, 1, 1024}},
    {"scan_group", {&Tuning::scan_group, 1, 1024}},
    {"scan_steps", {&Tuning::scan_steps, 1, 32}},
    {"scan_groups_per_unit", {&Tuning::scan_groups_per_unit, 1, 1024}},
    {"scan_single_batches", {&Tuning::scan_single_batches, 1, 1000000}},
    {"look_back", {&Tuning::look_back, 0, 1}},
    {"look_back_ns", {&Tuning::look_back_ns, 0, 100000}},
    {"bins_group", {&Tuning::bins_group, 1, 1024}},
    {"bins_groups_per_unit", {&Tuning::bins_groups_per_unit, 1, 1024}},
    {"bins_kib", {&Tuning::bins_kib, 1, 1024}},
    {"segment_groups_per_unit", {&Tuning::segment_groups_per_unit, 1, 1024}},
    {"digits_group", {&Tuning::digits_group, 1, 1024}},
    {"radix_groups_per_unit", {&Tuning::radix_groups_per_unit, 1, 1024}},
    {"radix_group", {&Tuning::radix_group, 1, 1024}},
    {"radix_bytes", {&Tuning::radix_bytes, 4, 512}},
    {"network_group", {&Tuning::network_group, 1, 1024}},
    {"network_bytes", {&Tuning::network_bytes, 8, 512}},
    {"merged_length", {&Tuning::merged_length, 1, 67108864}},
    {"product_group", {&Tuning::product_group, 1, 1024}},
    {"product_side", {&Tuning::product_side, 16, 512}},
    {"product_depth", {&Tuning::product_depth, 4, 256}},
    {"product_rows", {&Tuning::product_rows, 1, 16}},
    {"product_row_bytes", {&Tuning::product_row_bytes, 4, 256}},
    {"ahead_side", {&Tuning::ahead_side, 0, 128}},
    {"ahead_first", {&Tuning::ahead_first, 0, 1}},
    {"ahead_depth", {&Tuning::ahead_depth, 8, 32}},
    {"ahead_crew_bytes", {&Tuning::ahead_crew_bytes, 64, 512}},
    {"clblast_side", {&Tuning::clblast_side, 0, 1000000}},
    {"sgemm_rows", {&Tuning::sgemm_rows, 0, 256}},
    {"sgemm_columns", {&Tuning::sgemm_columns, 0, 256}},
    {"sgemm_depth", {&Tuning::sgemm_depth, 0, 64}},
    {"sgemm_group_rows", {&Tuning::sgemm_group_rows, 0, 32}},
    {"sgemm_group_columns", {&Tuning::sgemm_group_columns, 0, 32}},
    {"sgemm_lanes", {&Tuning::sgemm_lanes, 0, 16}},
    {"dgemm_rows", {&Tuning::dgemm_rows, 0, 256}},
    {"dgemm_columns", {&Tuning::dgemm_columns, 0, 256}},
    {"dgemm_depth", {&Tuning::dgemm_depth, 0, 64}},
    {"dgemm_group_rows", {&Tuning::dgemm_group_rows, 0, 32}},
    {"dgemm_group_columns", {&Tuning::dgemm_group_columns, 0, 32}},
    {"dgemm_lanes", {&Tuning::dgemm_lanes, 0, 16}},
    {"panel_width", {&Tuning::panel_width, 1, 64}},
    {"panel_rows", {&Tuning::panel_rows, 1, 4096}},
    {"sparse_group", {&Tuning::sparse_group, 1, 1024}},
    {"sparse_share", {&Tuning::sparse_share, 32, 16384}},
    {"clfft_first", {&Tuning::clfft_first, 0, 1}},

    {"side_queue", {&Tuning::side_queue, 0, 1}},
    {"transfer_threads", {&Tuning::transfer_threads, 1, 32}},
    {"transfer_kib", {&Tuning::transfer_kib, 1, 65536}},
    {"unit_rate", {&Tuning::unit_rate, 1, 1000000}},
    {"link_rate", {&Tuning::link_rate, 0, 10000000}},
};

bool assign(Tuning& tuning, const std::string& item) {
  const std::size_t equals = item.find('=');
  const auto parameter = parameters.find(item.substr(0, equals));
  if (equals == std::string::npos || parameter == parameters.end()) return false;
  std::int64_t value = -1;
  const char* end = item.data() + item.size();
  const bool whole = std::from_chars(item.data() + equals + 1, end, value).ptr == end;
  if (!whole || value < parameter->second.least || value > parameter->second.most) return false;
  tuning.*parameter->second.member = value;
  return true;
}

void apply(Tuning& tuning, std::string_view setting, std::vector<std::string>& ignored) {
  for (const std::string& item : setting_items(setting)) {
    if (const auto record = records.find(item); record != records.end()) {
      apply(tuning, record->second, ignored);
    } else if (!assign(tuning, item)) {
      ignored.push_back(item);
    }
  }
}

}  // namespace

Tuning tuning_for(const Description& device, std::string_view setting, std::vector<std::string>& ignored) {
  Tuning tuning;
  apply(tuning, device.type == DeviceType::cpu ? "cpu" : "gpu", ignored);
  if (device.type == DeviceType::gpu) {
    if (device.vendor == Vendor::nvidia) apply(tuning, "nvidia", ignored);
    if (device.compute_capability >= 9) apply(tuning, "hopper", ignored);
    if (device.vendor == Vendor::amd) apply(tuning, "amd", ignored);
    if (device.vendor == Vendor::intel) apply(tuning, "intel", ignored);
    if (device.shares_host_memory) apply(tuning, "integrated", ignored);
  }

  apply(tuning, setting, ignored);
  return tuning;
}

std::int64_t tuning_value(const Tuning& tuning, const std::string& name) {
  return tuning.*parameters.at(name).member;
}

}  // namespace tilecl::runtime
