#include "runtime/base/trace.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "runtime/base/opencl.hpp"

namespace tilecl::runtime {
namespace {

std::string json_string(const std::string& text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

}  // namespace

Trace::Span::Span(Trace* trace, Track track, std::string_view name, std::uint64_t bytes)
    : trace_(trace), track_(std::move(track)), name_(trace != nullptr ? name : ""), bytes_(bytes) {
  if (trace_ != nullptr) start_ = trace_->now();
}

Trace::Span::~Span() {
  if (trace_ == nullptr) return;
  const std::scoped_lock lock(trace_->mutex_);
  trace_->keep({trace_->known(track_), std::move(name_), bytes_, start_, trace_->now()});
}

void Trace::Record::release_events() const {
  clReleaseEvent(static_cast<cl_event>(event));
  if (since != nullptr) clReleaseEvent(static_cast<cl_event>(since));
}

Trace::~Trace() {
  for (const Record& record : running_) record.release_events();
}

const Trace::Track* Trace::known(const Track& track) {
  return &tracks_.try_emplace(track, static_cast<int>(tracks_.size()) + 1).first->first;
}

void Trace::keep(Record record) {
  constexpr std::size_t most_records = 1'000'000;
  if (records_.size() < most_records) return records_.push_back(std::move(record));
  ++dropped_;
}

void Trace::add_command(const Track& track, std::string name, std::uint64_t bytes, void* event, void* since) {
  constexpr std::size_t many_events = 1024;
  const std::int64_t enqueued = now();
  const std::scoped_lock lock(mutex_);
  clRetainEvent(static_cast<cl_event>(event));
  if (since != nullptr) clRetainEvent(static_cast<cl_event>(since));
  running_.push_back({known(track), std::move(name), bytes, enqueued, 0, event, since});
  if (running_.size() > many_events) collect_completed(true);
}

void Trace::collect_completed(bool from_front_only) {
  for (auto record = running_.begin(); record != running_.end();) {
    const cl::Event event(static_cast<cl_event>(record->event), true);
    const cl_int status = event.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>();
    if (status > CL_COMPLETE && from_front_only) return;
    if (status > CL_COMPLETE) {
      ++record;
      continue;
    }
    if (status == CL_COMPLETE) {
      constexpr std::size_t enough_gaps = 4096;
      std::vector<std::int64_t>& gaps = clock_gaps_[record->track->owner];
      if (gaps.size() < enough_gaps)
        gaps.push_back(record->start -
                       static_cast<std::int64_t>(event.getProfilingInfo<CL_PROFILING_COMMAND_QUEUED>()));
      const cl::Event since(static_cast<cl_event>(record->since), true);
      record->start = static_cast<std::int64_t>(since() != nullptr
                                                    ? since.getProfilingInfo<CL_PROFILING_COMMAND_END>()
                                                    : event.getProfilingInfo<CL_PROFILING_COMMAND_START>());
      record->end = static_cast<std::int64_t>(event.getProfilingInfo<CL_PROFILING_COMMAND_END>());
      keep(*record);
    }
    record->release_events();
    record = running_.erase(record);
  }
}

std::map<std::string, std::vector<double>> Trace::compute_seconds() {
  const std::scoped_lock lock(mutex_);
  collect_completed(false);
  std::map<std::string, std::vector<double>> seconds;
  for (const Record& record : records_) {
    if (record.track->name.starts_with("compute"))
      seconds[record.name].push_back(static_cast<double>(record.end - record.start) / 1e9);
  }
  return seconds;
}

std::string Trace::json() {
  const std::scoped_lock lock(mutex_);
  collect_completed(false);
  std::map<std::string, int> owners;
  std::map<std::string, std::int64_t> offsets;
  std::vector<std::string> events;
  constexpr std::string_view label =
      R"({{"ph": "M", "name": "{}_name", "pid": {}, "tid": {}, "args": {{"name": {}}}}})";
  for (const auto& [track, number] : tracks_) {
    const auto [owner, is_new] = owners.try_emplace(track.owner, number);
    if (is_new) events.push_back(fmt::format(label, "process", number, number, json_string(track.owner)));
    events.push_back(fmt::format(label, "thread", owner->second, number, json_string(track.name)));
  }
  // The host reads its clock just after a command is queued, so the small gaps are the true ones. The very
  // smallest are not, since NVIDIA's driver stamps some commands late.
  for (auto& [owner, gaps] : clock_gaps_) {
    std::ranges::sort(gaps);
    offsets[owner] = gaps[gaps.size() / 4];
  }
  for (const Record& record : records_) {
    const std::int64_t start = record.start + (record.event != nullptr ? offsets.at(record.track->owner) : 0);
    events.push_back(fmt::format(
        R"({{"ph": "X", "name": {}, "pid": {}, "tid": {}, "ts": {:.3f}, "dur": {:.3f}, "args": {{"bytes": {}}}}})",
        json_string(record.name), owners.at(record.track->owner), tracks_.at(*record.track),
        static_cast<double>(start) / 1e3, static_cast<double>(record.end - record.start) / 1e3,
        record.bytes));
  }
  return fmt::format("{{\"traceEvents\": [\n{}\n], \"otherData\": {{\"dropped_events\": {}}}}}\n",
                     fmt::join(events, ",\n"), dropped_);
}

}  // namespace tilecl::runtime
