#include "runtime/memory/image_objects.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <bit>

#include "runtime/base/error.hpp"

namespace tilecl::runtime {
namespace {

struct ImageKind {
  cl_mem_object_type type;
  std::array<const char*, 3> extents;
};

const ImageKind& kind_of(const ImageForm& form) {
  static constexpr std::array kinds{
      ImageKind{CL_MEM_OBJECT_IMAGE1D, {"width"}},
      ImageKind{CL_MEM_OBJECT_IMAGE1D_BUFFER, {"width"}},
      ImageKind{CL_MEM_OBJECT_IMAGE1D_ARRAY, {"width", "layer count"}},
      ImageKind{CL_MEM_OBJECT_IMAGE2D, {"width", "height"}},
      ImageKind{CL_MEM_OBJECT_IMAGE2D_ARRAY, {"width", "height", "layer count"}},
      ImageKind{CL_MEM_OBJECT_IMAGE3D, {"width", "height", "depth"}}};
  return kinds.at(static_cast<std::size_t>(form.kind));
}

/// OpenCL numbers the sizes of each family of channel types in a row.
cl_image_format format_of(const ImageForm& form) {
  const bool is_signed = form.channel == ImageForm::Channel::signed_integer;
  const int of_one_byte = form.channel == ImageForm::Channel::real ? CL_HALF_FLOAT - 1
                          : form.is_normalized ? (is_signed ? CL_SNORM_INT8 : CL_UNORM_INT8)
                                               : (is_signed ? CL_SIGNED_INT8 : CL_UNSIGNED_INT8);
  const int order = form.channels == 1 ? CL_R : form.channels == 2 ? CL_RG : CL_RGBA;
  return {static_cast<cl_channel_order>(order),
          static_cast<cl_channel_type>(of_one_byte + std::countr_zero(form.channel_bytes))};
}

std::string format_name(const ImageForm& form) {
  const char* order = form.channels == 1 ? "CL_R" : form.channels == 2 ? "CL_RG" : "CL_RGBA";
  if (form.channel == ImageForm::Channel::real)
    return fmt::format("{} with {}", order, form.channel_bytes == 2 ? "CL_HALF_FLOAT" : "CL_FLOAT");
  const bool is_signed = form.channel == ImageForm::Channel::signed_integer;
  return fmt::format(
      "{} with CL_{}_INT{}", order,
      form.is_normalized ? (is_signed ? "SNORM" : "UNORM") : (is_signed ? "SIGNED" : "UNSIGNED"),
      8 * form.channel_bytes);
}

bool has_format(const Queues& queues, const ImageForm& form, cl_mem_flags flags) {
  std::vector<cl::ImageFormat> formats;
  queues.context().getSupportedImageFormats(flags, kind_of(form).type, &formats);
  const cl_image_format wanted = format_of(form);
  return std::ranges::any_of(formats, [&](const cl_image_format& format) {
    return format.image_channel_order == wanted.image_channel_order &&
           format.image_channel_data_type == wanted.image_channel_data_type;
  });
}

}  // namespace

ImageForm supported_form(const Queues& queues, const Description& device, const ImageUse& use) {
  ImageForm form = use.form;
  const Triple& most = device.image_extents.at(static_cast<std::size_t>(form.kind));
  if (most[0] == 0) fail(Blame::request, "{} has no such images; pass the array to a pointer", device.name);
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (form.extents.at(axis) <= most.at(axis)) continue;
    fail(Blame::request,
         "the image's {} of {} passes the limit {} of {}; let \"blocks\" cut it along that axis",
         kind_of(form).extents.at(axis), form.extents.at(axis), most.at(axis), device.name);
  }
  // One image can then serve a kernel that writes it and the next, which reads it.
  form.flags = CL_MEM_READ_WRITE;
  if (has_format(queues, form, form.flags)) return form;
  form.flags = use.writes ? CL_MEM_WRITE_ONLY : CL_MEM_READ_ONLY;
  if (use.reads != use.writes && has_format(queues, form, form.flags)) return form;
  fail(Blame::request, "{} lacks the image format {}; {}", device.name, format_name(form),
       form.channels < 4 ? "pad the last axis to 4 channels" : "use another type, such as float32");
}

void create_image(const Queues& queues, Block& block, const ImageForm& form) {
  cl_image_desc shape{};
  shape.image_type = kind_of(form).type;
  shape.image_width = form.extents[0];
  if (form.kind == ImageForm::Kind::lines) {
    shape.image_array_size = form.extents[1];
  } else {
    shape.image_height = form.extents[1];
    (form.kind == ImageForm::Kind::planes ? shape.image_array_size : shape.image_depth) = form.extents[2];
  }
  if (form.kind == ImageForm::Kind::buffer) {
    block.parent = cl::Buffer(queues.context(), form.flags, form.bytes());
    shape.buffer = block.parent();
  }
  const cl_image_format format = format_of(form);
  cl_int status = CL_SUCCESS;
  block.memory = cl::Buffer(clCreateImage(queues.context()(), form.flags, &format, &shape, nullptr, &status));
  if (status != CL_SUCCESS) throw cl::Error(status, "clCreateImage");
  block.form = &form;
}

}  // namespace tilecl::runtime
