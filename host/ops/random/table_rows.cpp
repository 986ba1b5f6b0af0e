#include <tilecl/random.hpp>

#include "host/core/convert.hpp"
#include "host/core/refuse.hpp"
#include "host/graph/node.hpp"
#include "host/ops/call/families.hpp"

namespace tilecl::detail {
namespace {

/// Whole floats serve too.
Number whole(const Call& call, std::string_view name) {
  const Number number = call.number(name);
  return kind_of(number) == Kind::integer ? number : Number(call.integer(name));
}

std::uint64_t word(const Call& call, std::string_view name) {
  const Number number = whole(call, name);
  if (!fits(number, DType::uint64)) refuse_value(call.label(name), "from 0 to 2**64 - 1", number);
  return as<std::uint64_t>(number);
}

RandomOptions random_options(const Call& call, std::optional<DType> dtype) {
  RandomOptions options{word(call, "seed"), std::nullopt, dtype};
  if (!call["stream"].is_none()) {
    options.stream = word(call, "stream");
    const Number* extent = call["shape"].number();
    if (extent != nullptr && as<double>(*extent) == 0) {
      engine_of(call.context())
          ->notice(
              "a random function was given the shape 0; its arguments are (shape, seed, stream), not NumPy's "
              "(low, high, size)");
    }
  } else if (std::optional<std::uint64_t>& count = call.scope().streams) {
    engine_of(call.context())->before_side_effect();
    options.stream = (*count)++;
  }
  return options;
}

}  // namespace

void add_random(Table& table) {
  const auto add = [&](const char* signature, const char* summary, Value (*run)(const Call&)) {
    table.emplace_back("random", signature, summary, run);
  };
  add("random_bits(shape, seed=0, stream=None)", "Philox4x32-10's words, as uint32.",
      [](const Call& call) -> Value {
        return random_bits(call.context(), call.integers("shape"), random_options(call, {}));
      });
  add("uniform(shape, seed=0, stream=None, dtype=None)", "Evenly spread in [0, 1); float32 by default.",
      [](const Call& call) -> Value {
        return uniform(call.context(), call.integers("shape"), random_options(call, call.dtype()));
      });
  add("normal(shape, seed=0, stream=None, dtype=None)",
      "Normal, with mean 0 and deviation 1; float32 by default.", [](const Call& call) -> Value {
        return normal(call.context(), call.integers("shape"), random_options(call, call.dtype()));
      });
  add("integers(low, high, shape, seed=0, stream=None, dtype=None)",
      "From low up to, but without, high; int64 by default.", [](const Call& call) -> Value {
        return integers(call.context(), whole(call, "low"), whole(call, "high"), call.integers("shape"),
                        random_options(call, call.dtype()));
      });
}

}  // namespace tilecl::detail
