#include "host/ops/sort/several_keys.hpp"

#include <tilecl/elementwise.hpp>
#include <tilecl/order.hpp>
#include <tilecl/select.hpp>

#include "host/core/shape.hpp"
#include "host/core/types.hpp"

namespace tilecl::detail {

Array lexsort(const std::vector<Array>& keys, int axis) {
  if (keys.empty()) refuse("lexsort needs at least one key");
  std::optional<Array> order;
  const auto sort_by = [&](const Array& key) {
    order =
        order ? sort_by_key(take_along_axis(key, *order, axis), *order, {axis}).second : argsort(key, {axis});
  };
  for (const Array& key : keys) {
    if (key.shape() != keys[0].shape())
      refuse("lexsort: the keys' shapes {} and {} differ", shape_text(keys[0].shape()),
             shape_text(key.shape()));
    if (kind_of(key.dtype()) == Kind::complex) sort_by(imag(key));
    sort_by(real(key));
  }
  return *order;
}

}  // namespace tilecl::detail
