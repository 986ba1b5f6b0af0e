#pragma once

#include "host/driver/communicator.hpp"
#include "host/graph/node.hpp"

// These make the arrays that one rank has computed known to all. Call them under the engine's lock.
namespace tilecl::detail {

/// An array that a rank has made during a pass.
struct Publication {
  Shape place;
  Array items;
};

/// Those of all the ranks, in the order of their places and then of their ranks. The items stay where they
/// are.
std::vector<Publication> published(const std::shared_ptr<Engine>& engine, std::vector<Publication> own);
std::vector<Array> published(const std::shared_ptr<Engine>& engine, const std::vector<Array>& own);

/// Copies published boxes, whose places are their first indexes, into the array that they make up.
void put_together(const std::shared_ptr<Storage>& target, const Shape& shape,
                  const std::vector<Publication>& boxes);

}  // namespace tilecl::detail
