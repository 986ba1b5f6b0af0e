#pragma once

#include <set>

#include "host/ops/user/kernel_arguments.hpp"

namespace tilecl::detail {

/// Refuses a type of image that tilecl does not pass.
runtime::ImageForm::Kind image_kind(const TypedParameter& parameter);

/// How the parameter takes the array. It refuses a shape or a type that no image has.
runtime::ImageUse image_use(const TypedParameter& parameter, const Array& x, bool is_normalized);

/// The device's limit for that axis of the parameter's array. Nothing for the axis of the channels.
std::optional<std::int64_t> most_image_extent(const TypedParameter& parameter, std::size_t axis,
                                              const runtime::Description& device);

/// A notice if the source reaches images only by functions for other types, whose results are undefined.
std::string image_mismatch(const std::set<std::string>& functions, const runtime::ImageUse& use, DType dtype);
/// Those that the source mentions, such as read_imagef.
std::set<std::string> image_functions(const runtime::UserSource& source);

runtime::SamplerForm sampler_form(const Argument& argument);

}  // namespace tilecl::detail
