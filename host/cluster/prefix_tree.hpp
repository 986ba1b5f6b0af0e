#pragma once

#include <functional>
#include <vector>

#include "host/cluster/messenger.hpp"

namespace tilecl::detail {

/// The pieces of one line that is scanned, which different ranks have.
struct Chain {
  std::int64_t count;
  std::function<int(std::int64_t piece)> owner;
  std::vector<std::int64_t> own;  ///< The numbers of this rank's pieces, rising.
};

/// Two levels of nodes then serve a thousand pieces.
inline constexpr std::int64_t widest_fan = 32;

/// Replaces each of several states by the total up to and including it.
using ScanStates = std::function<void(std::vector<Message>& states)>;

/// Turns the totals of this rank's pieces into the totals of all the pieces before each. The last piece's
/// total and the first one's prefix are empty. Every rank has to call it, for the same chains in the same
/// order.
///
/// The states go up and down a tree whose nodes have `fan` children and are spread over the ranks. So a
/// rank's work follows its own pieces, and the order of combining depends only on the pieces' count.
std::vector<Message> prefixes_of(Messenger& messenger, const Chain& chain, std::vector<Message> totals,
                                 std::int64_t fan, const ScanStates& scan);

}  // namespace tilecl::detail
