#include "host/ops/user/kernel_images.hpp"

#include <algorithm>

#include "host/core/shape.hpp"
#include "runtime/program/source_lines.hpp"

namespace tilecl::detail {
namespace {

using runtime::ImageForm;

struct ImageType {
  std::string_view name;
  std::size_t axes;
  std::string_view shape;
};

/// In the order of ImageForm::Kind.
constexpr std::array image_types{ImageType{"image1d_t", 1, "width"},
                                 ImageType{"image1d_buffer_t", 1, "width"},
                                 ImageType{"image1d_array_t", 2, "layers, width"},
                                 ImageType{"image2d_t", 2, "height, width"},
                                 ImageType{"image2d_array_t", 3, "layers, height, width"},
                                 ImageType{"image3d_t", 3, "depth, height, width"}};

void check_pixel_type(DType dtype, bool is_normalized) {
  const bool is_integer = kind_of(dtype) == Kind::integer;
  if (dtype != DType::float32 && dtype != DType::float16 && (!is_integer || item_bytes(dtype) > 4)) {
    refuse(ErrorCause::type, "an image holds float32, float16 or integers of up to 32 bits, not {}; {}",
           name_of(dtype),
           kind_of(dtype) == Kind::complex ? "stack its real and imaginary parts as two channels of float32"
           : is_inexact(dtype)             ? "convert it with float32()"
                                           : "if its values fit, convert it with int32()");
  }
  if (is_normalized && (!is_integer || item_bytes(dtype) > 2))
    refuse(ErrorCause::type, "a normalized image holds integers of 8 or 16 bits, not {}", name_of(dtype));
}

}  // namespace

ImageForm::Kind image_kind(const TypedParameter& parameter) {
  // Some drivers put the access in front.
  const std::string name = parameter.type.substr(parameter.type.rfind(' ') + 1);
  const auto* type = std::ranges::find(image_types, name, &ImageType::name);
  if (type == image_types.end()) {
    refuse(
        "its parameter '{}' is an image of a type that tilecl does not pass; declare it as image1d_t, "
        "image1d_buffer_t, image1d_array_t, image2d_t, image2d_array_t or image3d_t, without a typedef",
        parameter.declaration());
  }
  return static_cast<ImageForm::Kind>(type - image_types.begin());
}

runtime::ImageUse image_use(const TypedParameter& parameter, const Array& x, bool is_normalized) {
  using enum ImageForm::Channel;
  const ImageForm::Kind kind = image_kind(parameter);
  const ImageType& type = image_types.at(static_cast<std::size_t>(kind));
  const Shape& shape = x.shape();
  const std::int64_t channels = shape.size() == type.axes + 1 ? shape.back()
                                : shape.size() == type.axes   ? 1
                                                              : 0;
  if ((channels != 1 && channels != 2 && channels != 4) || x.size() == 0) {
    refuse("it takes an array of shape ({}[, 1, 2 or 4 channels]) that is not empty, not {}{}", type.shape,
           shape_text(shape), channels == 3 ? "; pad the last axis to 4" : "");
  }
  check_pixel_type(x.dtype(), is_normalized);
  ImageForm form{kind,
                 is_inexact(x.dtype())    ? real
                 : is_unsigned(x.dtype()) ? unsigned_integer
                                          : signed_integer,
                 is_normalized, size_of(x.dtype()), static_cast<std::uint64_t>(channels)};
  for (std::size_t axis = 0; axis < type.axes; ++axis) form.extents.at(type.axes - 1 - axis) = shape[axis];
  return {form, !parameter.is_write_only, parameter.is_written()};
}

std::optional<std::int64_t> most_image_extent(const TypedParameter& parameter, std::size_t axis,
                                              const runtime::Description& device) {
  const auto kind = static_cast<std::size_t>(image_kind(parameter));
  const std::size_t axes = image_types.at(kind).axes;
  if (axis >= axes) return std::nullopt;
  return device.image_extents.at(kind).at(axes - 1 - axis);
}

std::set<std::string> image_functions(const runtime::UserSource& source) {
  std::set<std::string> names;
  for (const std::string_view token : runtime::source_tokens(source.text)) {
    if (token.starts_with("read_image") || token.starts_with("write_image")) names.emplace(token);
  }
  return names;
}

std::string image_mismatch(const std::set<std::string>& functions, const runtime::ImageUse& use,
                           DType dtype) {
  const bool gives_floats = is_inexact(dtype) || use.form.is_normalized;
  const char* ending = gives_floats ? "f" : is_unsigned(dtype) ? "ui" : "i";
  for (const std::string verb : {"read_image", "write_image"}) {
    const auto has = [&](const char* type) { return functions.contains(verb + type); };
    // Without an ending, a macro completes the name.
    if (!(verb[0] == 'r' ? use.reads : use.writes) || has(ending) || has("") || (gives_floats && has("h")) ||
        !(has("f") || has("i") || has("ui")))
      continue;
    return fmt::format(
        "{} image of {} needs {}{}, which the source does not call, so the pixels are undefined{}",
        use.form.is_normalized ? "a normalized" : "an", name_of(dtype), verb, ending,
        gives_floats || !has("f") ? ""
        : item_bytes(dtype) > 2   ? "; convert it with float32()"
                                  : R"(; for floats, pass {"image": ..., "normalized": true})");
  }
  return {};
}

runtime::SamplerForm sampler_form(const Argument& argument) {
  const auto* sampler = std::get_if<Sampler>(&Handles::held(argument));
  if (sampler == nullptr)
    refuse_argument(R"(a sampler, such as {"sampler": {"filter": "linear"}})", argument);
  if (sampler->addressing >= Sampler::Addressing::repeat && !sampler->normalized)
    refuse("a sampler that repeats needs normalized coordinates");
  return {sampler->normalized, static_cast<int>(sampler->addressing), static_cast<int>(sampler->filter)};
}

}  // namespace tilecl::detail
