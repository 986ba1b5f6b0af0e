#include "host/ops/sort/key_order.hpp"

#include <bit>

#include "host/codegen/vendor_paths.hpp"
#include "host/passes/tile_pass.hpp"

namespace tilecl::detail {

KeyOrder::KeyOrder(std::string_view function, DType dtype, bool descending) : dtype_(dtype) {
  check_not_complex(function, dtype);
  const std::uint64_t sign = std::uint64_t{1} << (8 * key_bytes() - 1);
  if (kind_of(dtype) == Kind::integer && !is_unsigned(dtype)) flip_ = sign;
  if (descending) flip_ ^= sign | (sign - 1);
  preamble_ = fmt::format(
      "typedef {0} raw_t;\ntypedef {1} ordered_t;\n#define AS_RAW as_{0}\n#define RAW_BYTES {2}\n#define "
      "IS_REAL {3:d}\n",
      raw_type(key_bytes()), raw_type(ordered_bytes()), key_bytes(), is_real());
}

std::uint64_t KeyOrder::ordered_bits(std::uint64_t raw) const {
  if (!is_real()) return raw ^ flip_;
  const std::uint64_t sign = std::uint64_t{1} << (8 * key_bytes() - 1);
  if ((raw & ~sign) > infinity_bits(dtype_)) return UINT64_MAX;
  return (raw > sign ? ~raw & (sign - 1) : raw | sign) ^ flip_;
}

void KeyOrder::add_flip(runtime::Arguments& arguments) const {
  ordered_bytes() == 8 ? arguments.add<std::uint64_t>(flip_) : arguments.add<std::uint32_t>(flip_);
}

void KeyOrder::launch(runtime::Device& device, KernelRecipe recipe, std::int64_t groups, std::int64_t group,
                      std::int64_t keys, const runtime::Arguments& arguments) const {
  constexpr double cost_of_key = 64;
  const std::string preamble = preamble_ + std::string(recipe.preamble);
  recipe.preamble = preamble;
  for (const Define& define : group_defines(device, group)) recipe.defines.push_back(define);
  device.launch(kernel_for(device, recipe),
                {static_cast<std::uint64_t>(groups), static_cast<std::uint64_t>(group),
                 cost_of_key * static_cast<double>(keys), static_cast<std::uint64_t>(2 * keys * key_bytes())},
                arguments);
}

std::string_view raw_type(std::int64_t bytes) { return opencl_name(unsigned_type(bytes)); }

runtime::Device& sorting_device(const Array& x) {
  return *engine_of(x)->devices()[engine_of(x)->single_device()];
}

}  // namespace tilecl::detail
