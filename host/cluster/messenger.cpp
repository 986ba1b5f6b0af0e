#include "host/cluster/messenger.hpp"

#include <boost/container_hash/hash.hpp>
#include <chrono>
#include <cstring>
#include <deque>
#include <map>
#include <thread>
#include <utility>

#include "host/core/refuse.hpp"

namespace tilecl::detail {
namespace {

// An answer or a fault ends in a byte that is this or an ErrorKind. With an ErrorKind, the rest is the
// error's text.
constexpr int no_fault = 0;

/// The words of a ballot. Plans agree if no bit is set both in one of them and in the complement of another.
enum BallotWord { flags_word, plan_word, complement_word, fault_word };

constexpr const char* plans_differ =
    "the ranks are not doing the same work; give them all the same job, params, inputs and calls";

Message fault_message(const Error& error) {
  Message message = message_of(std::string_view(error.what()));
  message.push_back(static_cast<std::byte>(error.kind()));
  return message;
}

bool is_fault(const Message& message) { return std::to_integer<int>(message.back()) != no_fault; }

Error error_in(const Message& message) {
  return {static_cast<ErrorKind>(message.back()),
          {reinterpret_cast<const char*>(message.data()), message.size() - 1}};
}

Message no_fault_message() { return {std::byte{no_fault}}; }

Error error_in_flight() {
  try {
    rethrow_public();
  } catch (const Error& error) {
    return error;
  } catch (const std::exception& error) {
    return {ErrorKind::machine, error.what()};
  } catch (...) {
    return {ErrorKind::machine, "the program threw an exception"};
  }
}

}  // namespace

void Messenger::guard(const std::function<void()>& work) {
  ++guards_;
  try {
    work();
    --guards_;
  } catch (const OtherFailed&) {
    if (--guards_ > 0) throw;
    throw agree_on_failure(std::nullopt);
  } catch (...) {
    if (--guards_ > 0) throw;
    throw agree_on_failure(error_in_flight());
  }
}

void Messenger::together(const std::function<void()>& work) {
  guard([&] {
    work();
    vote();
  });
}

std::uint64_t Messenger::vote(std::uint64_t flags) { return end_round_in(Ending::vote, flags); }

std::vector<Message> Messenger::gather(Message message) {
  end_round_in(Ending::gather);
  sent_bytes_ += message.size() * (place().size - 1);
  return link_->gather(std::move(message));
}

std::vector<Message> Messenger::all_to_all(std::vector<Message> for_each_rank) {
  end_round_in(Ending::all_to_all);
  for (int rank = 0; rank < place().size; ++rank)
    sent_bytes_ += rank != place().rank ? for_each_rank[rank].size() : 0;
  return link_->all_to_all(std::move(for_each_rank));
}

// In a binomial tree, a rank's parent is its number without the lowest set bit.
Message Messenger::merged(Message message, const Merge& merge) {
  end_round_in(Ending::merge);
  const int rank = place().rank;
  const auto message_from = [this](int sender) {
    std::optional<Link::Arrival> arrival;
    wait([&] { return (arrival = link_->receive(sender, tag(Topic::merge))).has_value(); });
    return std::move(arrival->message);
  };
  int reach = 1;
  for (; (rank & reach) == 0 && rank + reach < place().size; reach *= 2)
    merge(message, message_from(rank + reach));
  if (rank > 0) {
    const int parent = rank & (rank - 1);
    send(parent, Topic::merge, std::move(message));
    message = message_from(parent);
  }
  for (reach /= 2; reach > 0; reach /= 2) send(rank + reach, Topic::merge, message);
  wait([this] { return !link_->is_sending(tag(Topic::merge)); });
  return message;
}

void Messenger::note(std::uint64_t fact) { boost::hash_combine(plan_, fact); }

Messenger::Attendance::Attendance(Messenger& messenger, Answer answer, const runtime::Monitor& monitor)
    : messenger_(messenger) {
  messenger_.answer_ = std::move(answer);
  messenger_.monitor_ = &monitor;
}

Messenger::Attendance::~Attendance() {
  messenger_.answer_ = nullptr;
  messenger_.monitor_ = nullptr;
}

std::vector<Message> Messenger::ask(std::vector<Question> questions) {
  std::map<int, std::deque<std::size_t>> open;
  for (std::size_t at = 0; at < questions.size(); ++at) {
    open[questions[at].rank].push_back(at);
    send(questions[at].rank, Topic::question, std::move(questions[at].message));
  }
  std::vector<Message> answers(questions.size());
  std::size_t left = answers.size();
  wait_attending([&] {
    while (auto arrival = link_->receive({}, tag(Topic::answer))) {
      if (is_fault(arrival->message)) throw error_in(arrival->message);
      arrival->message.pop_back();
      answers[open[arrival->rank].front()] = std::move(arrival->message);
      open[arrival->rank].pop_front();
      --left;
    }
    return left == 0 && !link_->is_sending(tag(Topic::answer));
  });
  return answers;
}

// A large answer moves only while its sender is in MPI.
void Messenger::serve() {
  attend();
  wait_attending([this] { return !link_->is_sending(tag(Topic::answer)); });
}

void Messenger::hand_over(int rank, Message message) { send(rank, Topic::handover, std::move(message)); }

Message Messenger::take_over(int rank) {
  std::optional<Link::Arrival> arrival;
  wait_attending([&] { return (arrival = link_->receive(rank, tag(Topic::handover))).has_value(); });
  return std::move(arrival->message);
}

// Ranks are at most one round apart.
int Messenger::tag(Topic topic) const { return 2 * static_cast<int>(topic) + static_cast<int>(round_ % 2); }

void Messenger::send(int rank, Topic topic, Message message) {
  sent_bytes_ += message.size();
  link_->send(rank, tag(topic), std::move(message));
}

// After a moment it sleeps, since a CPU device needs the core.
void Messenger::wait(const std::function<bool()>& is_over) {
  using Clock = std::chrono::steady_clock;
  constexpr std::chrono::microseconds moment(100);
  const Clock::time_point start = Clock::now();
  while (!is_over()) {
    if (Clock::now() - start > moment) std::this_thread::sleep_for(moment / 2);
  }
  waited_seconds_ += std::chrono::duration<double>(Clock::now() - start).count();
}

void Messenger::attend() {
  // After the outermost guard's last vote, the others would not hear of a failure.
  if (monitor_ != nullptr && (!is_voting_ || guards_ > 1)) monitor_->check();
  listen();
}

void Messenger::listen() {
  link_->is_sending({});
  if (link_->receive({}, tag(Topic::alarm))) throw OtherFailed{};
  answer_questions(answer_);
}

void Messenger::answer_questions(const Answer& answer_of) {
  while (const auto question = link_->receive({}, tag(Topic::question))) {
    Message answer;
    try {
      if (!answer_of) refuse(plans_differ);
      answer = answer_of(question->message);
      answer.push_back(std::byte{no_fault});
    } catch (...) {
      answer = fault_message(error_in_flight());
    }
    send(question->rank, Topic::answer, std::move(answer));
  }
}

void Messenger::wait_attending(const std::function<bool()>& is_over) {
  wait([&] { return is_over() || (attend(), false); });
}

std::uint64_t Messenger::end_round_in(Ending ending, std::uint64_t flags) {
  if (failure_) throw OtherFailed{};
  note(static_cast<std::uint64_t>(ending));
  start_vote(flags, no_fault_message());
  // The others would wait for ever in what follows the vote, if this rank were cancelled in it.
  flags = end_round([&] { ending == Ending::vote ? attend() : listen(); });
  if (failure_) throw OtherFailed{};
  return flags;
}

void Messenger::start_vote(std::uint64_t flags, Message fault) {
  fault_ = std::move(fault);
  sent_bytes_ += sizeof(Link::Ballot);
  link_->start_vote({flags, plan_, ~plan_, is_fault(fault_) ? 1U : 0U});
  is_voting_ = true;
}

std::uint64_t Messenger::end_round(const std::function<void()>& meanwhile) {
  std::optional<Link::Ballot> all;
  wait([&] { return (all = link_->votes()) || (meanwhile(), false); });
  is_voting_ = false;
  if ((*all)[fault_word] != 0) {
    failure_ = first_fault();
  } else if (((*all)[plan_word] & (*all)[complement_word]) != 0) {
    failure_ = Error(ErrorKind::usage, plans_differ);
  }
  if (failure_) drop_stray_messages();
  ++round_;
  ids_ = 0;
  plan_ = 0;
  return (*all)[flags_word];
}

Error Messenger::first_fault() {
  const std::vector<Message> faults = link_->gather(fault_);
  const auto first = std::ranges::find_if(faults, is_fault);
  Error error = error_in(*first);
  if (std::ranges::count(faults, *first) == place().size) return error;
  return {error.kind(), fmt::format("rank {}: {}", first - faults.begin(), error.what())};
}

// The second vote keeps a rank from starting anew while another still drops whatever comes.
void Messenger::drop_stray_messages() {
  wait([this] { return !link_->receive({}, {}) && !link_->is_sending({}); });
  link_->start_vote({});
  wait([this] { return !link_->receive({}, {}) && link_->votes(); });
  link_->start_vote({});
  wait([this] { return link_->votes().has_value(); });
}

Error Messenger::agree_on_failure(const std::optional<Error>& own) {
  if (const Error* loss = link_->lost_contact()) return *loss;
  const auto raise_alarm = [this] {
    for (int rank = 0; rank < place().size; ++rank) {
      if (rank != place().rank) send(rank, Topic::alarm, {});
    }
  };
  // A rank that is cancelled in a vote has said that all was well, and can take that back only in the next
  // round. Until then it must not leave a question waiting.
  if (is_voting_)
    end_round([&] {
      if (own) answer_questions([&](const Message&) -> Message { throw Error(*own); });
    });
  if (!failure_) {
    if (own) raise_alarm();
    start_vote(0, own ? fault_message(*own) : no_fault_message());
    end_round([] {});
  }
  return *std::exchange(failure_, std::nullopt);
}

}  // namespace tilecl::detail
