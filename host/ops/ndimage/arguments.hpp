#pragma once

#include "host/ops/call/families.hpp"
#include "host/ops/ndimage/windows.hpp"

// The arguments that the functions of scipy.ndimage share, and the families of its rows.
namespace tilecl::detail {

/// One value for all of so many axes, or one for each.
std::vector<Value> for_each_axis(const Call& call, std::string_view name, std::size_t count);
/// From one of SciPy's modes, and the call's `cval`.
PadOptions border_from(const Call& call, const Value& mode);
/// The call's `output`, which may only be a type.
DType output_type(const Call& call, DType usual);
/// Casts as C does, and so as SciPy's filters do: integers wrap.
Array as_output(const Array& x, DType dtype);

/// The window with those extents along the call's `axes`, its `origin` and that border.
Neighbourhood neighbourhood_from(const Call& call, const Array& x, const Shape& extents,
                                 const PadOptions& border);

void add_linear_filters(const Rows& rows);
void add_rank_filters(const Rows& rows);
void add_interpolation(const Rows& rows);
void add_measurements(const Rows& rows);

}  // namespace tilecl::detail
