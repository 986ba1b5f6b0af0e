#pragma once

#include <map>

#include "runtime/memory/pool.hpp"

namespace tilecl::runtime {

/// Lets kernels take buffers as images. A buffer keeps its image until it is used as a buffer again, so a run
/// of kernels on images converts nothing.
class Images {
 public:
  Images(const Queues& queues, const Description& device, Pool& pool, Counters& counters)
      : queues_(queues), device_(device), pool_(pool), counters_(counters) {}

  /// Both results last as long as this does.
  const ImageUse* admit(const ImageUse& use);
  cl_sampler sampler(const SamplerForm& form);

  /// Leases an image with the block's content. `use` comes from admit().
  Buffer as_image(Block& block, const ImageUse& use);
  /// One of these has to precede every other use of a block.
  void before_reading(Block& block) {
    if (block.is_outdated) convert(block, *block.image, false);
  }
  void before_writing(Block& block) {
    before_reading(block);
    block.image.reset();
  }

 private:
  void convert(Block& block, Block& image, bool to_image);

  const Queues& queues_;
  const Description& device_;
  Pool& pool_;
  Counters& counters_;
  std::map<ImageUse, ImageUse> admitted_;
  std::map<SamplerForm, cl::Sampler> samplers_;
};

}  // namespace tilecl::runtime
