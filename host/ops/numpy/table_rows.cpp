#include "host/ops/numpy/families.hpp"

namespace tilecl::detail {

void add_numpy(Table& table) {
  add_ufuncs({table, "np: element-wise"});
  add_comparisons({table, "np: compare"});
  add_type_functions({table, "np: types"});
  add_creation({table, "np: create"});
  add_rearranging({table, "np: rearrange"});
  add_joining({table, "np: join, split"});
  add_statistics({table, "np: statistics"});
  add_searching({table, "np: search, sort"});
  add_sets({table, "np: sets"});
  add_calculus({table, "np: calculus, filters"});
  add_polynomials({table, "np: polynomials"});
  add_products({table, "np: products"});
  add_decompositions({table, "np: decompositions"});
  add_norms({table, "np: norms"});
  add_transforms({table, "np: Fourier"});
  add_methods({table, "methods of arrays, beside those that are NumPy's functions"});
}

}  // namespace tilecl::detail
