#pragma once

#include "host/io/hdf5_support.hpp"
#include "host/io/loading.hpp"

namespace tilecl::detail::hdf5 {

/// The object's attributes by which NetCDF scales or masks items, as "scale_factor = 0.5" and the like.
std::vector<std::string> packing_of(hid_t object);

/// The dataset's items with those attributes applied.
Items unpacked(hid_t dataset, Items items, const Loading& loading);

}  // namespace tilecl::detail::hdf5
