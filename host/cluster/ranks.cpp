#include "host/cluster/ranks.hpp"

#include <cmath>
#include <numeric>

#include "host/core/refuse.hpp"

namespace tilecl::detail {

Ranks::Ranks(const runtime::Monitor& monitor, std::shared_ptr<Messenger> messenger, std::vector<double> rates)
    : monitor_(monitor),
      messenger_(std::move(messenger)),
      rates_before_(rates.size() + 1),
      round_robin_(rates) {
  std::partial_sum(rates.begin(), rates.end(), rates_before_.begin() + 1);
}

std::int64_t Ranks::start_of_run(int rank, std::int64_t count) const {
  const double start = std::ceil(static_cast<double>(count) * rates_before_[rank] / rates_before_.back());
  return rank == messenger_->place().size ? count : std::min(static_cast<std::int64_t>(start), count);
}

void Ranks::before_side_effect() const {
  if (pass_ == SideEffects::refused) throw SideEffect{};
}

void Ranks::run_apart(const std::function<void()>& work, SideEffects side_effects) {
  messenger_->guard([&] {
    const Messenger::Attendance attendance(
        *messenger_, [this](const Message& question) { return answer(question); }, monitor_);
    pass_ = side_effects;
    try {
      work();
      learn_writes(messenger_->gather(message_of(writes_)));
    } catch (...) {
      // The other ranks will never hear of these writes.
      for (const Write& write : writes_) {
        if (const auto found = storages_.find(write.id); found != storages_.end())
          found->second->invalidate();
      }
      rejoin();
      throw;
    }
    rejoin();
  });
}

void Ranks::rejoin() {
  for (; !undos_.empty(); undos_.pop_back()) undos_.back()();
  writes_.clear();
  pass_.reset();
}

void Ranks::learn_writes(const std::vector<Message>& by_rank) {
  std::map<std::int64_t, RankMap> writers;
  for (int rank = 0; rank < std::ssize(by_rank); ++rank) {
    for (const Write& write : items_in<Write>(by_rank[rank])) {
      for (const RankMap::Entry& earlier : writers[write.id].within(write.interval)) {
        if (earlier.rank != rank)
          throw Error(ErrorKind::machine, "two ranks have written the same items; please report this");
      }
      writers[write.id].set(write.interval, rank);
      if (const auto found = storages_.find(write.id); found != storages_.end())
        found->second->pass_to(rank, write.interval);
    }
  }
}

std::int64_t Ranks::register_shared(SharedItems& storage) {
  messenger_->note(storage.size());
  const std::int64_t id = messenger_->next_id();
  storages_[id] = &storage;
  return id;
}

void Ranks::unregister_shared(std::int64_t id, const SharedItems& storage) {
  if (const auto found = storages_.find(id); found != storages_.end() && found->second == &storage)
    storages_.erase(found);
}

void Ranks::record_write(std::int64_t id, const SharedItems& storage, Interval interval) {
  const auto found = storages_.find(id);
  if (found == storages_.end() || found->second != &storage) return;
  if (!writes_.empty()) {
    Write& last = writes_.back();
    if (last.id == id && last.interval.begin <= interval.begin && interval.begin <= last.interval.end) {
      last.interval.end = std::max(last.interval.end, interval.end);
      return;
    }
  }
  writes_.push_back({id, interval});
}

// A question is the storage's id and the region's offset, then each axis.
std::vector<Message> Ranks::fetch(std::int64_t id, const std::vector<Request>& requests) {
  std::vector<Messenger::Question> questions;
  for (const auto& [rank, region] : requests) {
    std::vector<std::int64_t> numbers{id, region.offset};
    for (const Axis& axis : region.axes) numbers.insert(numbers.end(), {axis.extent, axis.stride});
    questions.push_back({rank, message_of(numbers)});
  }
  return messenger_->ask(std::move(questions));
}

Message Ranks::answer(const Message& question) const {
  const auto numbers = items_in<std::int64_t>(question);
  Region region{numbers[1], {}};
  for (std::size_t at = 2; at < numbers.size(); at += 2)
    region.axes.push_back({numbers[at], numbers[at + 1]});
  const auto found = storages_.find(numbers[0]);
  if (found == storages_.end() || region.address(region.size() - 1) >= found->second->size())
    refuse("the ranks do not hold the same arrays; give them all the same job, params, inputs and calls");
  return found->second->packed(region);
}

}  // namespace tilecl::detail
