#pragma once

#include <memory>
#include <variant>

#include "host/core/deal.hpp"
#include "host/core/projection.hpp"

namespace tilecl::detail {

/// Which rank has which items of a line: a deal or a list, or what a view sees of one. A rank finds its own
/// items without looking at the others'.
class Ownership {
 public:
  explicit Ownership(const Deal& deal) : base_(deal), extent_(deal.parts.extent) {}
  /// The holdings follow each other from item 0 on.
  explicit Ownership(std::vector<Holding> holdings);

  /// Of an index space, each of whose packs goes to the owner of the item that it maps to.
  Ownership through(Projection view) const;

  std::int64_t extent() const { return extent_; }
  /// It is null unless this is a deal, seen through no view.
  const Deal* as_deal() const { return views_.empty() ? std::get_if<Deal>(&base_) : nullptr; }
  /// Whether the owner is known to change only where the grain allows a cut.
  bool keeps_to(Grain grain) const;

  /// Some items around that one, which have its owner.
  Holding at(std::int64_t item) const;
  /// With neighbours joined.
  std::vector<Interval> items_of(int rank) const;

 private:
  struct List;

  Interval seen_through_views(Interval items) const;

  std::variant<Deal, std::shared_ptr<const List>> base_;
  std::vector<Projection> views_;  ///< Each maps to the one before, and the first to the base.
  std::int64_t extent_;
};

}  // namespace tilecl::detail
