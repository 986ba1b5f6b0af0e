#pragma once

#include <tilecl/create.hpp>
#include <tilecl/elementwise.hpp>
#include <tilecl/reduce.hpp>
#include <tilecl/reshape.hpp>

#include "host/core/shape.hpp"
#include "host/graph/fuse.hpp"
#include "host/graph/node.hpp"
#include "host/ops/call/families.hpp"
#include "host/ops/shape/axes.hpp"

// The rows of `np`, which have NumPy's own arguments. They compose the operations of the other folders.
namespace tilecl::detail {

void add_ufuncs(const Rows& rows);
void add_comparisons(const Rows& rows);
void add_type_functions(const Rows& rows);
void add_creation(const Rows& rows);
void add_rearranging(const Rows& rows);
void add_joining(const Rows& rows);
void add_statistics(const Rows& rows);
void add_searching(const Rows& rows);
void add_sets(const Rows& rows);
void add_calculus(const Rows& rows);
void add_polynomials(const Rows& rows);
void add_products(const Rows& rows);
void add_decompositions(const Rows& rows);
void add_norms(const Rows& rows);
void add_transforms(const Rows& rows);
void add_methods(const Rows& rows);

}  // namespace tilecl::detail
