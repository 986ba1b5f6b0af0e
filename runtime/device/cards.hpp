#pragma once

#include <vector>

#include "runtime/device/description.hpp"

namespace tilecl::runtime {

/// A piece of hardware, as each of its drivers describes it. Its maker's driver comes first.
using Card = std::vector<Description>;

/// Groups the devices that have no defect.
std::vector<Card> cards_of(std::vector<Description> devices);

}  // namespace tilecl::runtime
