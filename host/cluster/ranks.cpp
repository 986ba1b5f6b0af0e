#include "host/cluster/ranks.hpp"

#include <cmath>
#include <numeric>

#include "host/graph/node.hpp"
#include "host/storage/storage.hpp"

namespace tilecl::detail {

Ranks::Ranks(Engine& engine, std::shared_ptr<Messenger> messenger, std::vector<double> rates)
    : engine_(engine), messenger_(std::move(messenger)), rates_before_(rates.size() + 1), shares_(rates) {
  std::partial_sum(rates.begin(), rates.end(), rates_before_.begin() + 1);
}

std::int64_t Ranks::start_of_run(int rank, std::int64_t count) const {
  const double start = std::ceil(static_cast<double>(count) * rates_before_[rank] / rates_before_.back());
  return rank == messenger_->place().size ? count : std::min(static_cast<std::int64_t>(start), count);
}

void Ranks::run_apart(const std::function<void()>& work) {
  messenger_->guard([&] {
    const Messenger::Attendance attendance(
        *messenger_, [this](const Message& question) { return answer(question); }, engine_.monitor());
    is_apart_ = true;
    try {
      work();
      learn_writes(messenger_->gather(message_of(writes_)));
    } catch (...) {
      // The other ranks will never hear of these writes.
      for (const Write& write : writes_) {
        if (const auto found = storages_.find(write.id); found != storages_.end()) found->second->spoil();
      }
      rejoin();
      throw;
    }
    rejoin();
  });
}

void Ranks::rejoin() {
  for (; !originals_.empty(); originals_.pop_back())
    originals_.back().first->expression = std::move(originals_.back().second);
  writes_.clear();
  forbids_common_writes = false;
  is_apart_ = false;
}

void Ranks::learn_writes(const std::vector<Message>& by_rank) {
  std::map<std::int64_t, RankMap> writers;
  for (int rank = 0; rank < std::ssize(by_rank); ++rank) {
    for (const Write& write : items_in<Write>(by_rank[rank])) {
      for (const RankMap::Entry& earlier : writers[write.id].within(write.stretch)) {
        if (earlier.rank != rank)
          throw Error(ErrorKind::machine, "two ranks have written the same items; please report this");
      }
      writers[write.id].set(write.stretch, rank);
      if (const auto found = storages_.find(write.id); found != storages_.end())
        found->second->pass_to(rank, write.stretch);
    }
  }
}

std::int64_t Ranks::enrol(Storage& storage) {
  messenger_->note(storage.size());
  const std::int64_t id = messenger_->next_id();
  storages_[id] = &storage;
  return id;
}

void Ranks::strike_off(std::int64_t id, const Storage& storage) {
  if (const auto found = storages_.find(id); found != storages_.end() && found->second == &storage)
    storages_.erase(found);
}

void Ranks::record_write(std::int64_t id, const Storage& storage, Stretch stretch) {
  const auto found = storages_.find(id);
  if (found == storages_.end() || found->second != &storage) return;
  if (!writes_.empty()) {
    Write& last = writes_.back();
    if (last.id == id && last.stretch.begin <= stretch.begin && stretch.begin <= last.stretch.end) {
      last.stretch.end = std::max(last.stretch.end, stretch.end);
      return;
    }
  }
  writes_.push_back({id, stretch});
}

// A question is the storage's id and the region's offset, then each axis.
std::vector<Message> Ranks::fetch(std::int64_t id, const std::vector<Wish>& wishes) {
  std::vector<Messenger::Question> questions;
  for (const auto& [rank, region] : wishes) {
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

void Ranks::keep_original(const std::shared_ptr<Node>& node) {
  if (is_apart_ && node->is_common) originals_.emplace_back(node, node->expression);
}

}  // namespace tilecl::detail
