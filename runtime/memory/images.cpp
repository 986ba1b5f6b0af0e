#include "runtime/memory/images.hpp"

#include "runtime/base/error.hpp"
#include "runtime/memory/image_objects.hpp"

namespace tilecl::runtime {

const ImageUse* Images::admit(const ImageUse& use) {
  if (const auto known = admitted_.find(use); known != admitted_.end()) return &known->second;
  return &admitted_.emplace(use, ImageUse{supported_form(queues_, device_, use), use.reads, use.writes})
              .first->second;
}

cl_sampler Images::sampler(const SamplerForm& form) {
  if (device_.image_extents[0][0] == 0) fail(Blame::request, "{} has no images or samplers", device_.name);
  return samplers_
      .try_emplace(form, queues_.context(), form.is_normalized ? CL_TRUE : CL_FALSE,
                   CL_ADDRESS_NONE + form.addressing, CL_FILTER_NEAREST + form.filter)
      .first->second();
}

Buffer Images::as_image(Block& block, const ImageUse& use) {
  if (!block.image || *block.image->form != use.form) {
    before_writing(block);
    Buffer image = pool_.allocate(use.form);
    convert(block, *image, true);
    block.image = std::move(image);
  }
  block.is_outdated = block.is_outdated || use.writes;
  return block.image;
}

void Images::convert(Block& block, Block& image, bool to_image) {
  std::vector<cl::Event> waits;
  queues_.order_after(block, Queue::compute, waits);
  const cl::CommandQueue& queue = queues_[Queue::compute];
  const cl::Image2D pixels(image.memory(), true);
  const auto [width, height, depth] = image.form->extents;
  // PoCL crashes in a copy between a sub-buffer and an image.
  cl_mem parent = nullptr;
  block.memory.getInfo(CL_MEM_ASSOCIATED_MEMOBJECT, &parent);
  const cl::Buffer items = parent != nullptr ? cl::Buffer(parent, true) : block.memory;
  const std::size_t at = block.memory.getInfo<CL_MEM_OFFSET>();
  cl::Event done;
  if (image.form->kind == ImageForm::Kind::buffer) {
    // It also crashes in a copy from such an image.
    queue.enqueueCopyBuffer(to_image ? block.memory : image.parent, to_image ? image.parent : block.memory, 0,
                            0, image.bytes, &waits, &done);
  } else if (image.form->kind == ImageForm::Kind::lines) {
    // NVIDIA's driver copies only the first of these lines to or from a buffer, so they pass through a plane.
    ImageForm form = *image.form;
    form.kind = ImageForm::Kind::plane;
    Block between;
    create_image(queues_, between, form);
    const cl::Image2D plane(between.memory(), true);
    if (to_image) queue.enqueueCopyBufferToImage(items, plane, at, {0, 0, 0}, {width, height, 1}, &waits);
    for (std::size_t line = 0; line < height; ++line) {
      queue.enqueueCopyImage(to_image ? plane : pixels, to_image ? pixels : plane, {0, line, 0}, {0, line, 0},
                             {width, 1, 1}, nullptr, &done);
    }
    if (!to_image)
      queue.enqueueCopyImageToBuffer(plane, items, {0, 0, 0}, {width, height, 1}, at, &waits, &done);
  } else if (to_image) {
    queue.enqueueCopyBufferToImage(items, pixels, at, {0, 0, 0}, {width, height, depth}, &waits, &done);
  } else {
    queue.enqueueCopyImageToBuffer(pixels, items, {0, 0, 0}, {width, height, depth}, at, &waits, &done);
  }
  block.is_outdated = false;
  block.used(Queue::compute, done);
  image.used(Queue::compute, done);
  queues_.record(Queue::compute, to_image ? "array to image" : "image to array", 2 * image.bytes, done);
  counters_.kernel_bytes += 2 * image.bytes;
}

}  // namespace tilecl::runtime
