#pragma once

#include <map>
#include <tilecl/kernel.hpp>

#include "host/graph/node.hpp"

namespace tilecl::detail {

/// Refuses the launches that would go wrong because for_each_block has cut their arrays.
class BlockCheck {
 public:
  /// The arrays are still whole.
  BlockCheck(const Blocks& blocks, std::size_t axis);

  /// While it lives, the arrays stand for the block from `start` on, and the check is this thread's current
  /// one.
  class Block {
   public:
    Block(BlockCheck& check, std::int64_t start);
    Block(const Block&) = delete;
    Block& operator=(const Block&) = delete;
    ~Block();

   private:
    BlockCheck& check_;
  };
  /// It is null unless this thread is working on a block of that engine's arrays.
  static BlockCheck* current(const Engine& engine);

  /// A kernel has written the array.
  void note_write(const Array& x);
  /// Whether a kernel has written, during this block, an array that is not cut.
  bool wrote_others() const { return wrote_others_; }

  /// For a caller that knows that nothing has been derived from the block's size, whoever has asked for it.
  void forget_measures();

  /// Refuses sizes of the whole array, if nobody has asked for the block's.
  void check_sizes(const Launch& launch, const std::vector<Argument>& arguments,
                   const std::map<std::string, std::string>& defines) const;
  /// For a kernel with program-scope variables: refuses a source that differs from an earlier block's.
  void check_same_source(const std::string& kernel, const std::string& source);

 private:
  /// Whether so many items, rounded up to groups of `local`, cover a whole array and overrun its block.
  bool is_whole_size(std::int64_t size, std::int64_t local, std::int64_t slack) const;
  /// Whether it is a size that the cut leaves as it is, such as a row's.
  bool is_uncut_size(std::int64_t size) const;

  const Blocks& blocks_;
  const Engine& engine_;
  BlockCheck* outer_ = nullptr;  ///< The one that was current before the running block.
  bool wrote_others_ = false;
  std::size_t axis_;
  std::vector<Shape> shapes_;
  std::vector<std::shared_ptr<Node>> parts_;
  std::int64_t start_ = 0;
  std::map<std::string, std::string> sources_;
};

}  // namespace tilecl::detail
