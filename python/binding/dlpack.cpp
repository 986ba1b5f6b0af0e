#include <nanobind/ndarray.h>

#include <cstdint>

#include "parts.hpp"

namespace tilecl::python {
namespace {

/// DLPack's DLManagedTensorVersioned.
struct VersionedTensor {
  std::uint32_t major;
  std::uint32_t minor;
  void* manager;
  void* deleter;
  std::uint64_t flags;
  nb::dlpack::dltensor tensor;
};

/// Null for any other object, a capsule that has been used, or a version of another layout.
nb::dlpack::dltensor* tensor_in(PyObject* capsule) {
  if (PyCapsule_IsValid(capsule, "dltensor") != 0)
    return static_cast<nb::dlpack::dltensor*>(PyCapsule_GetPointer(capsule, "dltensor"));
  if (PyCapsule_IsValid(capsule, "dltensor_versioned") == 0) return nullptr;
  auto* versioned = static_cast<VersionedTensor*>(PyCapsule_GetPointer(capsule, "dltensor_versioned"));
  return versioned->major == 1 ? &versioned->tensor : nullptr;
}

}  // namespace

void bind_dlpack(nb::module_& module) {
  // If the items have 16 bits and the type code `from`, it gives them the code `to`, and returns true.
  module.def("retype_capsule", [](nb::handle capsule, std::uint8_t from, std::uint8_t to) {
    nb::dlpack::dltensor* tensor = tensor_in(capsule.ptr());
    if (tensor == nullptr || tensor->dtype.code != from || tensor->dtype.bits != 16) return false;
    tensor->dtype.code = to;
    return true;
  });
}

}  // namespace tilecl::python
