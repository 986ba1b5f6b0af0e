#include "host/cluster/ranks.hpp"

#include <algorithm>

#include "host/core/refuse.hpp"

namespace tilecl::detail {
namespace {

struct Write {
  std::int64_t id;
  Interval interval;
};

// The flags of a pass's vote: two for each expectation, and one for any write to another storage.
constexpr std::size_t most_expectations = 31;
constexpr std::uint64_t wrote_unexpected = std::uint64_t{1} << 63;
constexpr std::uint64_t wrote_some(std::size_t expectation) { return std::uint64_t{1} << 2 * expectation; }
constexpr std::uint64_t missed(std::size_t expectation) { return 2 * wrote_some(expectation); }

}  // namespace

Ranks::Ranks(const runtime::Monitor& monitor, std::shared_ptr<Messenger> messenger,
             const std::vector<double>& rates)
    : monitor_(monitor), messenger_(std::move(messenger)), dealer_(std::make_shared<Dealer>(rates)) {}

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
      share_writes();
    } catch (...) {
      // The other ranks will never hear of these writes.
      for (const auto& [id, written] : writes_) {
        if (const auto found = storages_.find(id); found != storages_.end()) found->second->invalidate();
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
  expectations_.clear();
  pass_.reset();
}

bool Ranks::Expectation::is_met_by(int rank, const std::vector<Holding>& written) const {
  if (writes == Writes::all)
    return std::ranges::equal(written, owners.items_of(rank), {}, &Holding::interval);
  const RankMap others(owners, rank);
  return std::ranges::none_of(written, [&](const Holding& write) { return others.has_any(write.interval); });
}

std::uint64_t Ranks::own_surprises() const {
  std::uint64_t flags = 0;
  std::size_t expected = 0;
  for (std::size_t at = 0; at < expectations_.size(); ++at) {
    std::vector<Holding> written;
    if (const auto found = writes_.find(expectations_[at].id); found != writes_.end()) {
      written = found->second.within();
      flags |= wrote_some(at);
      ++expected;
    }
    if (!expectations_[at].is_met_by(messenger_->place().rank, written)) flags |= missed(at);
  }
  return expected < writes_.size() ? flags | wrote_unexpected : flags;
}

void Ranks::share_writes() {
  const std::uint64_t flags = messenger_->vote(own_surprises());
  bool needs_lists = (flags & wrote_unexpected) != 0;
  std::map<std::int64_t, const Ownership*> fulfilled;
  for (std::size_t at = 0; at < expectations_.size(); ++at) {
    if ((flags & missed(at)) == 0) {
      fulfilled[expectations_[at].id] = &expectations_[at].owners;
    } else if ((flags & wrote_some(at)) != 0) {
      needs_lists = true;
    }
  }
  if (needs_lists) {
    std::vector<Write> own;
    for (const auto& [id, written] : writes_) {
      if (fulfilled.contains(id)) continue;
      for (const Holding& entry : written.within()) own.push_back({id, entry.interval});
    }
    learn_writes(messenger_->gather(message_of(own)));
  }
  for (const auto& [id, owners] : fulfilled) {
    if (const auto found = storages_.find(id); found != storages_.end()) found->second->pass_to(*owners);
  }
}

void Ranks::learn_writes(const std::vector<Message>& by_rank) {
  std::map<std::int64_t, RankMap> writers;
  for (int rank = 0; rank < std::ssize(by_rank); ++rank) {
    for (const Write& write : items_in<Write>(by_rank[rank])) {
      for (const Holding& earlier : writers[write.id].within(write.interval)) {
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
  if (found == storages_.end() || found->second != &storage || interval.begin == interval.end) return;
  writes_[id].set(interval, messenger_->place().rank);
}

void Ranks::expect_writes(std::int64_t id, const Ownership& owners, Writes writes) {
  if (expectations_.size() < most_expectations) expectations_.push_back({id, owners, writes});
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
