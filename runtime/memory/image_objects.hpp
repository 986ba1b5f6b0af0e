#pragma once

#include "runtime/device/queues.hpp"

// Turns the form of an image into OpenCL's terms.
namespace tilecl::runtime {

/// The form with its flags. It refuses a format or a size that the device lacks.
ImageForm supported_form(const Queues& queues, const Description& device, const ImageUse& use);

/// Makes the block an image of undefined content. The form has to outlive it.
void create_image(const Queues& queues, Block& block, const ImageForm& form);

}  // namespace tilecl::runtime
