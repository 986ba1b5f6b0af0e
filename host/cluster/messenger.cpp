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

// A fault is an ErrorKind, or one of these. With an ErrorKind, the message is the error's text.
constexpr int no_fault = 0;
constexpr int others_fault = -1;

constexpr const char* plans_differ =
    "the ranks are not doing the same work; give them all the same job, params, inputs and calls";

Message text_message(std::string_view text) { return message_of(text); }

Error error_in(const Message& message, int fault) {
  return {static_cast<ErrorKind>(fault), {reinterpret_cast<const char*>(message.data()), message.size()}};
}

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

/// It follows a rank's message in a gather.
struct Messenger::Status {
  std::int64_t fault;
  std::uint64_t plan;

  static Status taken_from(Message& message) {
    Status status{};
    std::memcpy(&status, &message[message.size() - sizeof status], sizeof status);
    message.resize(message.size() - sizeof status);
    return status;
  }
};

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
    gather({});
  });
}

std::vector<Message> Messenger::gather(Message message) {
  if (failure_) throw OtherFailed{};
  start_round_end(std::move(message), no_fault);
  std::vector<Message> messages = end_round([this] { attend(); });
  if (failure_) throw OtherFailed{};
  return messages;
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
      const auto fault = static_cast<int>(arrival->message.back());
      arrival->message.pop_back();
      if (fault != no_fault) throw error_in(arrival->message, fault);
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
  // After the outermost guard's last gather, the others would not hear of a failure.
  if (monitor_ != nullptr && (!is_gathering_ || guards_ > 1)) monitor_->check();
  link_->is_sending({});
  if (link_->receive({}, tag(Topic::alarm))) throw OtherFailed{};
  answer_questions(answer_);
}

void Messenger::answer_questions(const Answer& answer_of) {
  while (const auto question = link_->receive({}, tag(Topic::question))) {
    Message answer;
    int fault = no_fault;
    try {
      if (!answer_of) refuse(plans_differ);
      answer = answer_of(question->message);
    } catch (...) {
      const Error error = error_in_flight();
      answer = text_message(error.what());
      fault = static_cast<int>(error.kind());
    }
    answer.push_back(static_cast<std::byte>(fault));
    send(question->rank, Topic::answer, std::move(answer));
  }
}

void Messenger::wait_attending(const std::function<bool()>& is_over) {
  wait([&] { return is_over() || (attend(), false); });
}

void Messenger::start_round_end(Message message, int fault) {
  const Message status = message_of(std::array{Status{fault, plan_}});
  message.insert(message.end(), status.begin(), status.end());
  sent_bytes_ += message.size() * (place().size - 1);
  link_->start_gather(std::move(message));
  is_gathering_ = true;
}

std::vector<Message> Messenger::end_round(const std::function<void()>& meanwhile) {
  std::optional<std::vector<Message>> messages;
  wait([&] { return (messages = link_->gathered()) || (meanwhile(), false); });
  is_gathering_ = false;

  bool agree = true;
  bool all_fail_alike = true;
  int culprit = 0;
  for (int rank = 0; rank < place().size; ++rank) {
    const Status status = Status::taken_from((*messages)[rank]);
    agree = agree && status.plan == plan_;
    if (status.fault > no_fault && !failure_) {
      failure_ = error_in((*messages)[rank], static_cast<int>(status.fault));
      culprit = rank;
    }
    all_fail_alike = all_fail_alike && status.fault > no_fault && (*messages)[rank] == (*messages)[0];
  }
  if (failure_ && !all_fail_alike)
    failure_ = Error(failure_->kind(), fmt::format("rank {}: {}", culprit, failure_->what()));
  if (!failure_ && !agree) failure_ = Error(ErrorKind::usage, plans_differ);
  if (failure_) drop_stray_messages();
  ++round_;
  ids_ = 0;
  plan_ = 0;
  return std::move(*messages);
}

// The second gather keeps a rank from starting anew while another still drops whatever comes.
void Messenger::drop_stray_messages() {
  wait([this] { return !link_->receive({}, {}) && !link_->is_sending({}); });
  link_->start_gather({});
  wait([this] { return !link_->receive({}, {}) && link_->gathered(); });
  link_->start_gather({});
  wait([this] { return link_->gathered().has_value(); });
}

Error Messenger::agree_on_failure(const std::optional<Error>& own) {
  const auto raise_alarm = [this] {
    for (int rank = 0; rank < place().size; ++rank) {
      if (rank != place().rank) send(rank, Topic::alarm, {});
    }
  };
  // A rank that is cancelled in a gather has said that all was well, and can take that back only in the next
  // round.
  // Until then it must not leave a question waiting.
  if (is_gathering_)
    end_round([&] {
      if (own) answer_questions([&](const Message&) -> Message { throw Error(*own); });
    });
  if (!failure_) {
    if (own) raise_alarm();
    start_round_end(own ? text_message(own->what()) : Message(),
                    own ? static_cast<int>(own->kind()) : others_fault);
    end_round([] {});
  }
  return *std::exchange(failure_, std::nullopt);
}

}  // namespace tilecl::detail
