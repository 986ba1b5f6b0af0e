#include "host/cluster/prefix_tree.hpp"

#include <algorithm>

#include "runtime/base/arithmetic.hpp"

namespace tilecl::detail {
namespace {

/// The nodes of each level are a chain too. They go round the ranks, from `first_rank` on.
Chain parents_of(const Place& place, const Chain& children, std::int64_t fan, std::int64_t first_rank) {
  Chain parents{divide_up(children.count, fan),
                [=](std::int64_t node) { return static_cast<int>((first_rank + node) % place.size); },
                {}};
  for (std::int64_t node = (place.rank - first_rank % place.size + place.size) % place.size;
       node < parents.count; node += place.size)
    parents.own.push_back(node);
  return parents;
}

// Both sides of every pair of ranks go by rising children, so messages arrive in the order in which they are
// taken.
std::vector<Message> prefixes_at_level(Messenger& messenger, const Chain& chain, std::vector<Message> totals,
                                       std::int64_t fan, const ScanStates& scan, std::int64_t first_rank) {
  if (chain.count == 1) return std::vector<Message>(chain.own.size());
  const Chain parents = parents_of(messenger.place(), chain, fan, first_rank);
  const auto children_of = [&](std::int64_t node) { return std::min(fan, chain.count - node * fan); };
  for (std::size_t at = 0; at < chain.own.size(); ++at)
    messenger.hand_over(parents.owner(chain.own[at] / fan), std::move(totals[at]));

  // On the way up a node keeps its children's totals. Nothing follows the last, so it needs none of its own.
  std::vector<std::vector<Message>> kept;
  std::vector<Message> totals_of_parents;
  for (const std::int64_t node : parents.own) {
    std::vector<Message>& states = kept.emplace_back();
    for (std::int64_t child = 0; child < children_of(node); ++child)
      states.push_back(messenger.take_over(chain.owner(node * fan + child)));
    std::vector<Message> scanned(1);
    if (node + 1 < parents.count) scan(scanned = states);
    totals_of_parents.push_back(std::move(scanned.back()));
  }
  std::vector<Message> prefixes = prefixes_at_level(messenger, parents, std::move(totals_of_parents), fan,
                                                    scan, first_rank + parents.count);

  // On the way down its own prefix goes in front of them.
  for (std::size_t at = 0; at < parents.own.size(); ++at) {
    const std::int64_t node = parents.own[at];
    std::vector<Message>& states = kept[at];
    states.pop_back();
    if (node > 0) states.insert(states.begin(), std::move(prefixes[at]));
    if (states.size() > 1) scan(states);
    if (node == 0) states.emplace(states.begin());
    for (std::int64_t child = 0; child < children_of(node); ++child)
      messenger.hand_over(chain.owner(node * fan + child), std::move(states[child]));
  }
  for (std::size_t at = 0; at < chain.own.size(); ++at)
    totals[at] = messenger.take_over(parents.owner(chain.own[at] / fan));
  return totals;
}

}  // namespace

std::vector<Message> prefixes_of(Messenger& messenger, const Chain& chain, std::vector<Message> totals,
                                 std::int64_t fan, const ScanStates& scan) {
  return prefixes_at_level(messenger, chain, std::move(totals), fan, scan, chain.owner(0));
}

}  // namespace tilecl::detail
