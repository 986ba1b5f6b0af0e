#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <tilecl/cluster.hpp>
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

  /// Every rank starts it, and then asks until it gets each rank's message.
  virtual void start_gather(Message message) = 0;
  virtual std::optional<std::vector<Message>> gathered() = 0;
};

}  // namespace tilecl::detail
