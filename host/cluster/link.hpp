#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <tilecl/cluster.hpp>
#include <tilecl/error.hpp>
#include <vector>

namespace tilecl::detail {

using Message = std::vector<std::byte>;

/// Of a contiguous range of plain items. All ranks lay those out alike.
template <class Items>
Message message_of(const Items& items) {
  const auto bytes = std::as_bytes(std::span(items));
  return {bytes.begin(), bytes.end()};
}

template <class T>
std::vector<T> items_in(const Message& message) {
  std::vector<T> items(message.size() / sizeof(T));
  std::ranges::copy(message, std::as_writable_bytes(std::span(items)).begin());
  return items;
}

struct Place {
  int rank = 0;
  int size = 1;
  int rank_on_host = 0;
  int ranks_on_host = 1;
};

/// What libtilecl-mpi gives libtilecl. No call waits for another rank's work. A rank or a tag that is left
/// out stands for any.
class Link {
 public:
  struct Arrival {
    int rank;
    Message message;
  };

  static Cluster cluster_over(std::unique_ptr<Link> link) { return Cluster(std::move(link)); }

  virtual ~Link() = default;

  virtual const Place& place() const = 0;

  /// Messages with one tag from one rank to another keep their order.
  virtual void send(int rank, int tag, Message message) = 0;
  /// Whether a message has yet to be received.
  virtual bool is_sending(std::optional<int> tag) = 0;
  virtual std::optional<Arrival> receive(std::optional<int> rank, std::optional<int> tag) = 0;

  /// Every rank starts it, and then asks until it gets the bitwise or of all the ballots.
  using Ballot = std::array<std::uint64_t, 4>;
  virtual void start_vote(const Ballot& ballot) = 0;
  virtual std::optional<Ballot> votes() = 0;

  // All ranks call these right after a vote, so none waits for long. They give a message from each rank.
  virtual std::vector<Message> gather(Message message) = 0;
  virtual std::vector<Message> all_to_all(std::vector<Message> for_each_rank) = 0;

  /// It is null until a rank has fallen silent. From then on the calls above throw it. Any thread may ask.
  virtual const Error* lost_contact() const = 0;
};

}  // namespace tilecl::detail
