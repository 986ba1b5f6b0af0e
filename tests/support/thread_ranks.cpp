#include "tests/support/thread_ranks.hpp"

#include <barrier>
#include <condition_variable>
#include <deque>
#include <map>
#include <mutex>
#include <thread>

#include "host/cluster/messenger.hpp"

namespace support {
namespace {

using tilecl::detail::Link;
using tilecl::detail::Message;

struct Mailbox {
  std::mutex mutex;
  std::condition_variable arrival;
  std::map<std::pair<int, int>, std::deque<Message>> by_sender_and_tag;
};

/// What the threads share.
struct Meeting {
  explicit Meeting(int count) : barrier(count), mailboxes(count), ballots(count), offers(count) {}

  std::barrier<> barrier;
  std::vector<Mailbox> mailboxes;
  std::vector<Link::Ballot> ballots;
  std::vector<std::vector<Message>> offers;
};

class ThreadLink : public Link {
 public:
  ThreadLink(Meeting& meeting, int rank, int count) : meeting_(meeting), place_{rank, count} {}

  const tilecl::detail::Place& place() const override { return place_; }
  const tilecl::Error* lost_contact() const override { return nullptr; }

  void send(int rank, int tag, Message message) override {
    Mailbox& mailbox = meeting_.mailboxes[rank];
    const std::scoped_lock lock(mailbox.mutex);
    mailbox.by_sender_and_tag[{place_.rank, tag}].push_back(std::move(message));
    mailbox.arrival.notify_one();
  }
  bool is_sending(std::optional<int> /*tag*/) override { return false; }

  std::optional<Arrival> receive(std::optional<int> rank, std::optional<int> tag) override {
    if (!rank || !tag) return std::nullopt;
    Mailbox& mailbox = meeting_.mailboxes[place_.rank];
    std::unique_lock lock(mailbox.mutex);
    std::deque<Message>& queue = mailbox.by_sender_and_tag[{*rank, *tag}];
    mailbox.arrival.wait(lock, [&] { return !queue.empty(); });
    Arrival arrival{*rank, std::move(queue.front())};
    queue.pop_front();
    return arrival;
  }

  void start_vote(const Ballot& ballot) override { meeting_.ballots[place_.rank] = ballot; }
  std::optional<Ballot> votes() override {
    meeting_.barrier.arrive_and_wait();
    Ballot all{};
    for (const Ballot& ballot : meeting_.ballots)
      std::ranges::transform(all, ballot, all.begin(), std::bit_or{});
    meeting_.barrier.arrive_and_wait();
    return all;
  }

  std::vector<Message> gather(Message message) override {
    return traded({std::move(message)}, [](const std::vector<Message>& offer) { return offer[0]; });
  }
  std::vector<Message> all_to_all(std::vector<Message> for_each_rank) override {
    return traded(std::move(for_each_rank),
                  [this](std::vector<Message>& offer) { return std::move(offer[place_.rank]); });
  }

 private:
  std::vector<Message> traded(std::vector<Message> own,
                              const std::function<Message(std::vector<Message>&)>& take) {
    meeting_.offers[place_.rank] = std::move(own);
    meeting_.barrier.arrive_and_wait();
    std::vector<Message> taken;
    for (std::vector<Message>& offer : meeting_.offers) taken.push_back(take(offer));
    meeting_.barrier.arrive_and_wait();
    return taken;
  }

  Meeting& meeting_;
  tilecl::detail::Place place_;
};

}  // namespace

void on_thread_ranks(int count, const std::function<void(std::unique_ptr<Link>)>& work) {
  Meeting meeting(count);
  std::vector<std::jthread> threads;
  for (int rank = 0; rank < count; ++rank)
    threads.emplace_back(work, std::make_unique<ThreadLink>(meeting, rank, count));
}

std::shared_ptr<tilecl::detail::Engine> planning_engine(std::unique_ptr<Link> link, double rate) {
  using tilecl::detail::Engine;
  auto engine = std::make_shared<Engine>(Engine::Dry{true, nullptr});
  engine->join(std::make_shared<tilecl::detail::Messenger>(std::move(link)), rate, true);
  return engine;
}

}  // namespace support
