#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <tilecl/error.hpp>

#include "host/cluster/link.hpp"
#include "runtime/base/monitor.hpp"

namespace tilecl::detail {

/// The ranks' conversation. It goes in rounds, each of which ends in a vote of a fixed size on the ranks'
/// status. A rank answers questions whenever it waits, so no thread is needed for that.
class Messenger {
 public:
  using Answer = std::function<Message(const Message& question)>;
  struct Question {
    int rank;
    Message message;
  };

  explicit Messenger(std::unique_ptr<Link> link) : link_(std::move(link)) {}

  const Place& place() const { return link_->place(); }

  /// If `work` throws, the other ranks hear of it in their next wait, and the outermost guard of each throws
  /// the same Error. They can then go on together. All the other calls belong inside a guard.
  void guard(const std::function<void()>& work);
  /// A guard for work that does not end a round of its own.
  void together(const std::function<void()>& work);

  // Each of these four ends the round. Ranks whose plans have differed during it fail.
  /// The bitwise or of all the ranks' flags.
  std::uint64_t vote(std::uint64_t flags = 0);
  /// Each rank's message.
  std::vector<Message> gather(Message message);
  /// What each rank has for this one.
  std::vector<Message> all_to_all(std::vector<Message> for_each_rank);
  /// Joins the messages in the order of the ranks, along a tree, and gives every rank the same bytes.
  /// `earlier` is this rank's message, with all that the calls before have merged into it.
  using Merge = std::function<void(Message& earlier, const Message& later)>;
  Message merged(Message message, const Merge& merge);

  /// Adds to the round's plan.
  void note(std::uint64_t fact);
  /// The same on every rank, and never the same again.
  std::int64_t next_id() { return round_ << 32 | ++ids_; }

  /// While it lives, questions are answered and a wait can be cancelled.
  class Attendance {
   public:
    Attendance(Messenger& messenger, Answer answer, const runtime::Monitor& monitor);
    Attendance(const Attendance&) = delete;
    Attendance& operator=(const Attendance&) = delete;
    ~Attendance();

   private:
    Messenger& messenger_;
  };

  std::vector<Message> ask(std::vector<Question> questions);
  /// Answers the questions that have arrived.
  void serve();

  /// The rank has to take it in this round.
  void hand_over(int rank, Message message);
  Message take_over(int rank);

  /// Whether a rank has fallen silent, after which every call fails. Any thread may ask.
  bool has_lost_contact() const { return link_->lost_contact() != nullptr; }
  std::uint64_t sent_bytes() const { return sent_bytes_; }
  double waited_seconds() const { return waited_seconds_; }

 private:
  enum class Topic { question, answer, handover, alarm, merge };
  enum class Ending { vote, gather, all_to_all, merge };
  /// Unwinds to the outermost guard, past the handlers that add their place to an Error.
  struct OtherFailed {};

  int tag(Topic topic) const;
  void send(int rank, Topic topic, Message message);
  void wait(const std::function<bool()>& is_over);
  void attend();
  void listen();
  void answer_questions(const Answer& answer_of);
  void wait_attending(const std::function<bool()>& is_over);

  std::uint64_t end_round_in(Ending ending, std::uint64_t flags = 0);
  void start_vote(std::uint64_t flags, Message fault);
  std::uint64_t end_round(const std::function<void()>& meanwhile);
  Error first_fault();
  void drop_stray_messages();
  Error agree_on_failure(const std::optional<Error>& own);

  std::unique_ptr<Link> link_;
  Answer answer_;
  const runtime::Monitor* monitor_ = nullptr;
  int guards_ = 0;
  std::int64_t round_ = 0;
  std::int64_t ids_ = 0;
  std::uint64_t plan_ = 0;
  bool is_voting_ = false;
  Message fault_;                 ///< What this rank has to say if the vote finds a fault.
  std::optional<Error> failure_;  ///< Agreed on, and on its way to the outermost guard.
  std::uint64_t sent_bytes_ = 0;
  double waited_seconds_ = 0;
};

}  // namespace tilecl::detail
