#pragma once

#include <tilecl/io.hpp>

#include "host/io/hdf5_support.hpp"

namespace tilecl::detail::hdf5 {

/// What is read of each element of a dataset.
struct Element {
  std::shared_ptr<const Handle> type;  ///< That the library is to give.
  ItemFormat format{};
  Shape shape{};  ///< Of its items: an array type's, or a record's bytes.
  std::string notice{};
};

/// It applies "field" and "records", and refuses a type that tilecl does not have.
Element element_of(hid_t type, const LoadOptions& options, const std::string& name);

}  // namespace tilecl::detail::hdf5
