#include "host/ops/linalg/subscripts.hpp"

#include <algorithm>

#include "host/core/refuse.hpp"

namespace tilecl::detail {
namespace {

constexpr std::string_view ellipsis = "...";

bool is_letter(char label) { return (label | 0x20) >= 'a' && (label | 0x20) <= 'z'; }

/// They count down to 1, so that operands broadcast from the right.
std::string broadcast_labels(std::size_t count) {
  std::string labels;
  for (; count > 0; --count) labels += static_cast<char>(count);
  return labels;
}

/// `spread` gives the count of axes for `...` from that of the letters.
std::string labels_in(std::string term, const auto& spread) {
  const std::size_t dots = term.find(ellipsis);
  if (dots != std::string::npos) term.erase(dots, ellipsis.size());
  if (const auto bad = std::ranges::find_if_not(term, is_letter); bad != term.end())
    refuse("einsum: the subscripts have '{}' where a letter or one '...' should be", *bad);
  return dots == std::string::npos ? term : term.insert(dots, broadcast_labels(spread(term.size())));
}

}  // namespace

Subscripts parse_subscripts(std::string_view text, const std::vector<std::size_t>& ndims) {
  std::string compact(text);
  std::erase(compact, ' ');
  const std::size_t arrow = compact.find("->");
  const std::string terms = compact.substr(0, arrow) + ',';
  if (std::ranges::count(terms, ',') != std::ssize(ndims))
    refuse("einsum: '{}' has subscripts for {} operands, but there are {}", text,
           std::ranges::count(terms, ','), ndims.size());

  Subscripts subscripts;
  std::string all;
  std::size_t broadcast_axes = 0;
  for (std::size_t start = 0; const std::size_t ndim : ndims) {
    const std::string term = terms.substr(start, terms.find(',', start) - start);
    start += term.size() + 1;
    all += subscripts.operands.emplace_back(labels_in(term, [&](std::size_t letters) {
      broadcast_axes = std::max(broadcast_axes, ndim - std::min(letters, ndim));
      return ndim - std::min(letters, ndim);
    }));
    if (subscripts.operands.back().size() != ndim)
      refuse("einsum: the subscripts '{}' do not match an operand of {} axes", term, ndim);
  }

  if (arrow == std::string::npos) {
    std::ranges::sort(all);
    subscripts.result = broadcast_labels(broadcast_axes);
    std::ranges::copy_if(all, std::back_inserter(subscripts.result),
                         [&](char label) { return is_letter(label) && std::ranges::count(all, label) == 1; });
    return subscripts;
  }
  subscripts.result =
      labels_in(compact.substr(arrow + 2), [&](std::size_t /*letters*/) { return broadcast_axes; });
  if (broadcast_axes > 0 && compact.find(ellipsis, arrow) == std::string::npos)
    refuse("einsum: the result of '{}' needs a '...' too", text);
  for (const char label : subscripts.result) {
    if (all.find(label) == std::string::npos || std::ranges::count(subscripts.result, label) > 1)
      refuse("einsum: the result's '{}' has to occur once there, and in an operand", label);
  }
  return subscripts;
}

}  // namespace tilecl::detail
