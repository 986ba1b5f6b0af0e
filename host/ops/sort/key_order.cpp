#include "host/ops/sort/key_order.hpp"
#include "host/codegen/launch.hpp"

#include <bit>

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
  if (is_real()) preamble_ += fmt::format("#define INFINITY_BITS {:#x}\n", infinity_bits(dtype));
}

std::uint64_t KeyOrder::ordered_bits(std::uint64_t raw) const {
  if (!is_real()) return raw ^ flip_;
  const std::uint64_t sign = std::uint64_t{1} << (8 * key_bytes() - 1);
  if ((raw & ~sign) > infinity_bits(dtype_)) return UINT64_MAX;
  return (raw > sign ? ~raw & (sign - 1) : raw | sign) ^ flip_;
}

Arguments::Item KeyOrder::flip() const {
  if (ordered_bytes() == 8) return Ulong(flip_);
  return Uint(flip_);
}

void KeyOrder::launch(runtime::Device& device, KernelRecipe recipe, std::int64_t groups, std::int64_t group,
                      std::int64_t keys, const Arguments& arguments) const {
  constexpr double cost_of_key = 64;
  const std::string preamble = preamble_ + std::string(recipe.preamble);
  recipe.preamble = preamble;
  launch_kernel(device, std::move(recipe),
                grid_of(groups, group, cost_of_key * static_cast<double>(keys), 2 * keys * key_bytes()),
                arguments);
}

std::string_view raw_type(std::int64_t bytes) { return opencl_name(unsigned_type(bytes)); }

}  // namespace tilecl::detail
