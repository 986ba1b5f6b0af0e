#include "host/mpi/watch.hpp"

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <set>
#include <string>
#include <utility>

namespace tilecl::detail {
namespace {

constexpr int default_timeout_seconds = 120;
constexpr std::chrono::milliseconds between_looks(20);

/// It is negative if the variable is not a count of seconds.
int timeout_setting() {
  const char* setting = std::getenv("TILECL_RANK_TIMEOUT");
  if (setting == nullptr || *setting == '\0') return default_timeout_seconds;
  const std::string_view text = setting;
  int seconds = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), seconds);
  return error == std::errc() && end == text.end() ? seconds : -1;
}

/// They lie a power of two away on either side, so a rank has few, and an alarm needs few steps to reach all.
std::set<int> partners_of(const Place& place) {
  std::set<int> partners;
  for (int distance = 1; distance < place.size; distance *= 2)
    partners.insert(
        {(place.rank + distance) % place.size, (place.rank - distance + place.size) % place.size});
  return partners;
}

}  // namespace

std::shared_ptr<Watch> Watch::start(MPI_Comm communicator, const Place& place) {
  int level = 0;
  MPI_Query_thread(&level);
  MPI_Allreduce(MPI_IN_PLACE, &level, 1, MPI_INT, MPI_MIN, communicator);
  // A launcher need not pass the variable on to other hosts.
  int seconds = timeout_setting();
  MPI_Bcast(&seconds, 1, MPI_INT, 0, communicator);
  if (seconds < 0)
    throw Error(ErrorKind::usage,
                "TILECL_RANK_TIMEOUT has to be a whole number of seconds, or 0 for no limit");
  if (seconds == 0 || place.ranks_on_host == place.size || level < MPI_THREAD_MULTIPLE) return nullptr;
  return std::make_shared<Watch>(communicator, place, seconds);
}

Watch::Watch(MPI_Comm communicator, const Place& place, int timeout_seconds)
    : rank_(place.rank), timeout_(timeout_seconds) {
  MPI_Comm_dup(communicator, &communicator_);
  for (const int rank : partners_of(place)) partners_.push_back({rank});
  // MPI_Finalize deletes the attributes of MPI_COMM_SELF first, while all of MPI still works.
  const auto stop = [](MPI_Comm /*self*/, int /*key*/, void* attribute, void* /*state*/) {
    Watch& watch = *static_cast<Watch*>(attribute);
    watch.is_leaving_ = true;
    watch.thread_.join();
    if (watch.loss() == nullptr) MPI_Comm_free(&watch.communicator_);
    return MPI_SUCCESS;
  };
  thread_ = std::thread(&Watch::keep_watch, this);
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, stop, &finalizer_, nullptr);
  MPI_Comm_set_attr(MPI_COMM_SELF, finalizer_, this);
}

void Watch::end() {
  if (!thread_.joinable()) return;
  MPI_Comm_delete_attr(MPI_COMM_SELF, finalizer_);
  MPI_Comm_free_keyval(&finalizer_);
}

void Watch::keep_watch() {
  const Clock::duration between_beats =
      std::min<Clock::duration>(Clock::duration(timeout_) / 8, std::chrono::seconds(5));
  Clock::time_point last_look = Clock::now();
  Clock::time_point next_beat = last_look;
  for (bool has_said_farewell = false; !partners_.empty(); std::this_thread::sleep_for(between_looks)) {
    const Clock::time_point now = Clock::now();
    // Time in which this rank did not run, as when the whole job is suspended, is no partner's silence.
    const Clock::duration passed = std::min(now - std::exchange(last_look, now), between_beats);
    for (Partner& partner : partners_) partner.silence += passed;
    if (const std::optional<Report> report = listen(has_said_farewell)) return raise_alarm(*report);
    for (const Partner& partner : partners_) {
      if (partner.silence > timeout_) return raise_alarm({partner.rank, rank_});
    }
    if (has_said_farewell || (now < next_beat && !is_leaving_)) continue;
    has_said_farewell = is_leaving_;
    for (const Partner& partner : partners_) signal(partner.rank, has_said_farewell ? farewell : beat);
    next_beat = now + between_beats;
  }
}

// A farewell is the last message from each side, so none is left on its way.
std::optional<Watch::Report> Watch::listen(bool has_said_farewell) {
  while (true) {
    int is_there = 0;
    MPI_Status status{};
    MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, communicator_, &is_there, &status);
    if (is_there == 0) return std::nullopt;
    Report report{};
    MPI_Recv(report.data(), 2, MPI_INT, status.MPI_SOURCE, status.MPI_TAG, communicator_, MPI_STATUS_IGNORE);
    if (status.MPI_TAG == alarm) return report;
    const auto partner = std::ranges::find(partners_, status.MPI_SOURCE, &Partner::rank);
    partner->silence = {};
    if (status.MPI_TAG != farewell) continue;
    if (!has_said_farewell) signal(partner->rank, farewell);
    partners_.erase(partner);
  }
}

// So small a message leaves at once, and nothing may wait for one to a partner that is cut off.
void Watch::signal(int rank, Signal kind) {
  MPI_Request request{};
  MPI_Isend(report_.data(), kind == alarm ? 2 : 0, MPI_INT, rank, kind, communicator_, &request);
  MPI_Request_free(&request);
}

void Watch::raise_alarm(const Report& report) {
  report_ = report;
  for (const Partner& partner : partners_) signal(partner.rank, alarm);
  loss_.emplace(ErrorKind::machine,
                "the ranks have lost contact: rank " + std::to_string(report[1]) +
                    " has heard nothing from rank " + std::to_string(report[0]) + " for " +
                    std::to_string(timeout_.count()) +
                    " s; check their hosts and the network, or raise TILECL_RANK_TIMEOUT");
  has_loss_ = true;
}

}  // namespace tilecl::detail
