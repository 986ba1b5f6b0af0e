#include "host/passes/fused_product_pass.hpp"

#include <algorithm>
#include <list>

#include "host/codegen/cost.hpp"
#include "host/core/shape.hpp"
#include "host/graph/evaluate.hpp"
#include "host/graph/flatten.hpp"
#include "host/graph/growth.hpp"
#include "host/storage/storage.hpp"

namespace tilecl::detail {
namespace {

/// The input that the kernel can load as its operand. The others have to be rows or columns, which stay in
/// the cache, as their loads are not made ahead.
std::optional<std::size_t> loaded_input_of(const Expression& code) {
  const auto is_own = [&](const Input& input) {
    return input.storage->dtype() == code.dtype() && is_matrix_layout(input.layout, code.shape);
  };
  const auto is_line = [](const Input& input) {
    return input.layout.strides[1] == 0 || input.layout.strides[2] == 0;
  };
  if (!suits_fused_code(code) || std::ranges::count_if(code.inputs, is_line) + 1 != std::ssize(code.inputs))
    return std::nullopt;
  const auto own = std::ranges::find_if_not(code.inputs, is_line);
  return is_own(*own) ? std::optional(own - code.inputs.begin()) : std::nullopt;
}

/// Fused code runs again for each tile of results that reads an item, and `uses` results do. Code that waits
/// for reductions is better stored together with those.
bool gains_by_fusion(const Array& operand, std::int64_t uses) {
  constexpr std::int64_t one_tile = 64;
  constexpr std::int64_t few_tiles = 512;
  if (!is_computed(operand)) return false;
  const Flattened flat = flatten(*Handles::node(operand));
  if (flat.obstacle != nullptr || !loaded_input_of(flat.expression)) return false;
  if (is_costly(flat.expression)) return uses <= one_tile && flat.is_ready();
  return uses <= (flat.expression.inputs.size() == 1 ? few_tiles : 2 * one_tile);
}

/// Keeps the code that a FusedCode points to.
class WholeProduct {
 public:
  WholeProduct(std::shared_ptr<Engine> engine, runtime::Device& device)
      : engine_(std::move(engine)), device_(device) {}

  FusedCode bound(const Expression& code, std::size_t own_input) const {
    FusedCode fused{&code, own_input};
    for (std::size_t at = 0; at < code.inputs.size(); ++at)
      fused.inputs.push_back(at == own_input ? Binding{{}, dense_layout(code.shape)} : fetch(code, at));
    return fused;
  }

  std::pair<Binding, FusedCode> operand(const Array& x, std::int64_t uses) {
    if (gains_by_fusion(x, uses)) {
      const Expression& code = codes_.emplace_back(expression_of(x));
      if (const std::optional<std::size_t> own = loaded_input_of(code))
        return {fetch(code, *own), bound(code, *own)};
    }
    if (!is_computed(x) && is_matrix_view(x)) return {fetch_view(x, device_), {}};
    cut_loop_before_reading(*Handles::node(x));
    return {{whole_storage(x)->read_whole(device_), dense_layout(x.shape())}, {}};
  }

 private:
  Binding fetch(const Expression& code, std::size_t at) const {
    const Input& input = code.inputs[at];
    return fetch_view(make_array(engine_, Expression::load(code.shape, {input.storage, input.layout})),
                      device_);
  }

  std::shared_ptr<Engine> engine_;
  runtime::Device& device_;
  std::list<Expression> codes_;
};

}  // namespace

runtime::Device* device_for_whole(Engine& engine, const ProductSize& size, DType dtype) {
  if (engine.devices().size() != 1 || engine.ranks() != nullptr) return nullptr;
  const DType sums = widened_half(dtype);
  // Sums of halves have digits to spare.
  const std::int64_t longest_sum = is_half(dtype) ? size.depth : longest_block_sum;
  return product_block(size, engine.plan().chunk_items(sums), longest_sum) == size ? engine.devices()[0].get()
                                                                                   : nullptr;
}

bool can_end_with(const Engine& engine, const Expression& epilogue) {
  const auto fits = [&](DType dtype) {
    return count_items(epilogue.shape) <= engine.plan().chunk_items(dtype);
  };
  return fits(epilogue.dtype()) && std::ranges::all_of(epilogue.inputs, [&](const Input& input) {
           return fits(input.storage->dtype()) &&
                  (input.layout.strides[2] == 1 || input.layout.strides[2] == 0 ||
                   input.layout.strides[1] == 0);
         });
}

Array multiply_whole(const Array& left, const Array& right, bool is_symmetric, const ProductEnd& end,
                     const Multiply& multiply) {
  const std::shared_ptr<Engine>& engine = engine_of(left);
  const ProductSize size{left.shape()[0], left.shape()[1], right.shape()[2], left.shape()[2]};
  const Shape shape{size.count, size.rows, size.columns};
  runtime::Device& device = *engine->devices()[0];
  WholeProduct whole(engine, device);
  BlockProduct product{.size = size, .left = {}, .right = {}, .result = {}, .is_on_diagonal = true};
  std::tie(product.right, product.fused.right) = whole.operand(right, size.rows);
  if (is_symmetric) {
    product.left = product.right;
    std::swap(product.left.layout.strides[1], product.left.layout.strides[2]);
    product.fused.left = product.fused.right.transposed();
  } else {
    std::tie(product.left, product.fused.left) = whole.operand(left, size.columns);
  }
  if (end.epilogue != nullptr) product.fused.result = whole.bound(*end.epilogue, end.own_input);
  Array result = uninitialised(engine, shape, end.dtype);
  product.result = {whole_storage(result)->write_whole(device), dense_layout(shape)};
  multiply(device, product);
  return result;
}

}  // namespace tilecl::detail
