#pragma once

#include <optional>

#include "host/core/shape.hpp"
#include "host/graph/evaluate.hpp"

// An operation infers the shape and type of its result, and leaves the computing to a function. A dry run, as
// for `tilecl check`, skips that function here, so no operation asks whether it is in one.
namespace tilecl::detail {

/// What `compute` gives under the engine's lock, or nothing in a dry run.
template <class Compute>
auto computed_if_possible(Engine& engine, Compute compute) -> std::optional<decltype(compute())> {
  if (engine.is_dry()) return std::nullopt;
  return engine.locked(compute);
}

/// The array that `compute` gives, which has to have that shape and type. It is not called for an empty one.
template <class Compute>
Array inferred(const std::shared_ptr<Engine>& engine, const Shape& shape, DType dtype, Compute compute) {
  if (engine->is_dry() || count_items(shape) == 0) return uninitialised(engine, shape, dtype);
  Array result = engine->locked(compute);
  if (result.shape() != shape || result.dtype() != dtype)
    throw Error(ErrorKind::machine,
                "a result does not have the shape and type that were inferred; please report this");
  return result;
}

/// The same for several arrays of one size, which `replace` replaces by others of their shapes and types.
template <class Replace>
std::vector<Array> inferred_like(std::vector<Array> arrays, Replace replace) {
  const std::shared_ptr<Engine> engine = engine_of(arrays[0]);
  if (engine->is_dry() || arrays[0].size() == 0) {
    for (Array& x : arrays) x = uninitialised(engine, x.shape(), x.dtype());
  } else {
    engine->locked([&] { replace(arrays); });
  }
  return arrays;
}

/// The one item of an array, for a check of the input that a dry run cannot make.
template <class T>
std::optional<T> item_if_known(const Array& x) {
  return engine_of(x)->is_dry() ? std::nullopt : std::optional(x.item<T>());
}

/// Throws ValueUnknown in a dry run, for a result that cannot be inferred.
inline void require_values(const Engine& engine) {
  if (engine.is_dry()) throw ValueUnknown{};
}

}  // namespace tilecl::detail
