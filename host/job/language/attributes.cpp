#include "host/job/language/attributes.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <tilecl/elementwise.hpp>
#include <tilecl/reshape.hpp>

#include "host/driver/communicator.hpp"
#include "host/graph/node.hpp"
#include "host/job/language/categories.hpp"
#include "host/ops/function_table.hpp"
#include "runtime/base/text.hpp"

namespace tilecl::detail {
namespace {

using Names = std::vector<std::string>;

const Names array_attributes{"shape", "size", "ndim", "dtype",    "T",
                             "mT",    "real", "imag", "itemsize", "nbytes"};
const Names sparse_attributes{"shape", "size", "ndim", "dtype", "T", "nnz", "data", "indices", "indptr"};
/// Those of the named tuples that functions give.
const Names item_attributes{"Q",
                            "R",
                            "U",
                            "S",
                            "Vh",
                            "eigenvalues",
                            "eigenvectors",
                            "sign",
                            "logabsdet",
                            "values",
                            "inverse_indices",
                            "counts",
                            "bits",
                            "eps",
                            "max",
                            "min",
                            "smallest_normal",
                            "tiny"};
const Names device_attributes{"max_group", "local_bytes", "compute_units", "fp64"};
/// The methods that are NumPy's functions of the same name. Others have rows of their own.
const Names function_methods{"all",   "any",       "argmax", "argmin",       "argpartition", "argsort",
                             "conj",  "conjugate", "copy",   "cumprod",      "cumsum",       "diagonal",
                             "dot",   "max",       "mean",   "min",          "nonzero",      "prod",
                             "ravel", "repeat",    "round",  "searchsorted", "squeeze",      "std",
                             "sum",   "swapaxes",  "take",   "trace",        "var"};

bool is_among(const Names& names, std::string_view name) { return std::ranges::count(names, name) > 0; }

const Builtin* array_method(const std::string& name) {
  return find_builtin((is_among(function_methods, name) ? "np." : "ndarray.") + name);
}

[[noreturn]] void refuse_method(std::string_view owner, const std::string& name) {
  if (is_among(array_attributes, name))
    refuse("'{0}' is an attribute, not a method; write .{0} without ()", name);
  const bool has_function = find_builtin("np." + name) != nullptr;
  refuse("{} has no method '{}'{}", owner, name,
         has_function ? fmt::format("; np.{}(x) gives a new array", name) : "");
}

std::optional<Value> numpy_constant(std::string_view name) {
  if (name == "newaxis") return Value();
  if (name == "e") return std::numbers::e;
  if (name == "euler_gamma") return std::numbers::egamma;
  if (name == "bool_") return "bool";
  if (name == "int_" || name == "intp") return "int64";
  if (name == "double") return "float64";
  if (name == "single") return "float32";
  return predefined(name);
}

Value sparse_attribute(const Sparse& a, std::string_view name) {
  if (name == "shape") return Value::tuple_of({a.shape()[0], a.shape()[1]});
  if (name == "ndim") return 2;
  if (name == "dtype") return std::string(name_of(a.dtype()));
  if (name == "T") return transpose(a);
  if (engine_of(a.data())->is_dry()) throw ValueUnknown{};
  if (name == "size" || name == "nnz") return a.data().size();
  return name == "data" ? a.data() : name == "indices" ? a.indices() : a.indptr();
}

Value array_attribute(const Context& context, const Array& x, std::string_view name) {
  if (name == "size") return x.size();
  if (name == "ndim") return x.ndim();
  if (name == "dtype") return std::string(name_of(x.dtype()));
  if (name == "itemsize") return item_bytes(x.dtype());
  if (name == "nbytes") return x.size() * item_bytes(x.dtype());
  if (name == "T") return transpose(x);
  if (name == "real") return real(x);
  if (name == "imag") return imag(x);
  if (name == "shape") return Value::tuple_of({x.shape().begin(), x.shape().end()});
  const Builtin& row = builtin_named("np.matrix_transpose");
  return row.run(Call(context, {}, row, {""}, {x}));
}

Value device_attribute(const Context& context, std::string_view name) {
  Engine& engine = *engine_of(context);
  if (name == "fp64" && !(engine.is_dry() && engine.precision().has_fp64()))
    return engine.precision().has_fp64();
  if (engine.is_dry()) throw ValueUnknown{};
  // With several devices, what all of them can give.
  const auto member = name == "max_group"     ? &DeviceInfo::max_group
                      : name == "local_bytes" ? &DeviceInfo::local_bytes
                                              : &DeviceInfo::compute_units;
  const auto own = static_cast<std::int64_t>(std::ranges::min(context.devices(), {}, member).*member);
  return engine.locked([&] { return least_of_ranks(engine, own); });
}

}  // namespace

std::optional<Value> predefined(std::string_view name) {
  if (name == "pi") return std::numbers::pi;
  if (name == "inf") return INFINITY;
  if (name == "nan") return NAN;
  if (name == "int" || name == "float" || name == "complex") return std::string(name_of(dtype_named(name)));
  if (std::ranges::count(all_types, name, &TypeTraits::name) > 0) return std::string(name);
  return std::nullopt;
}

bool is_module(std::string_view name) {
  return name == "np" || name == "ndimage" || name == "signal" || name == "special";
}

bool is_method(const std::string& name) {
  return array_method(name) != nullptr || find_builtin("csr_array." + name) != nullptr;
}

std::optional<std::string> module_member(const Syntax& syntax,
                                         const std::function<bool(const std::string&)>& is_variable) {
  const Syntax* root = syntax.children.data();
  while (root->kind == Syntax::Kind::attribute) root = root->children.data();
  const bool is_of_device =
      root == syntax.children.data() && root->text == "device" && syntax.kind == Syntax::Kind::attribute;
  return root->kind == Syntax::Kind::name && (is_module(root->text) || is_of_device) &&
                 !is_variable(root->text)
             ? dotted_name(syntax)
             : std::nullopt;
}

void check_member(const std::string& name) {
  const std::string member = name.substr(name.find('.') + 1);
  if (name.starts_with("device.")) {
    if (is_among(device_attributes, member)) return;
    refuse("device has no attribute '{}', only {}{}", member, fmt::join(device_attributes, ", "),
           runtime::suggestion(member, device_attributes));
  }
  if (name.starts_with("np.") && numpy_constant(member)) return;
  if (find_builtin(name) != nullptr) refuse("'{0}' is a function, not a value; call it as {0}(...)", name);
  refuse("unknown constant or type '{}'", name);
}

void check_attribute(std::string_view name) {
  if (is_among(array_attributes, name) || is_among(sparse_attributes, name) ||
      is_among(item_attributes, name))
    return;
  if (array_method(std::string(name)) != nullptr) refuse("'{0}' is a method; call it as .{0}()", name);
  refuse("there is no attribute '{}'; an array has {}{}", name, fmt::join(array_attributes, ", "),
         runtime::suggestion(name, array_attributes));
}

void check_method(const std::string& name, const std::vector<std::string>& keywords) {
  const Builtin* dense = array_method(name);
  const Builtin* sparse = find_builtin("csr_array." + name);
  if (dense == nullptr && sparse == nullptr) refuse_method("an array", name);
  if (dense == nullptr || sparse == nullptr) (dense != nullptr ? dense : sparse)->match(keywords);
}

Value member_value(const Context& context, const std::string& name) {
  const std::string member = name.substr(name.find('.') + 1);
  if (name.starts_with("device.")) return device_attribute(context, member);
  check_member(name);
  return *numpy_constant(member);
}

Value attribute_of(const Context& context, const Value& owner, std::string_view name) {
  if (owner.sparse() != nullptr && is_among(sparse_attributes, name))
    return sparse_attribute(*owner.sparse(), name);
  if (owner.array() != nullptr && name == "T") return reordered_category(owner, transpose(*owner.array()));
  if ((owner.array() != nullptr || owner.number() != nullptr) && is_among(array_attributes, name))
    return array_attribute(context, to_array(context, owner, name), name);
  const Names names = owner.item_names();
  if (is_among(names, name)) return (*owner.tuple())[std::ranges::find(names, name) - names.begin()];
  refuse_value(fmt::format("what stands before '.{}'", name),
               is_among(array_attributes, name)    ? "an array"
               : is_among(sparse_attributes, name) ? "a sparse matrix"
                                                   : "a result with that name",
               owner);
}

const Builtin& method_of(const Value& owner, const std::string& name) {
  if (owner.array() == nullptr && owner.number() == nullptr && owner.sparse() == nullptr)
    refuse_value(fmt::format("what stands before '.{}()'", name), "an array", owner);
  const Builtin* row = owner.sparse() != nullptr ? find_builtin("csr_array." + name) : array_method(name);
  if (row == nullptr) refuse_method(owner.sparse() != nullptr ? "a sparse matrix" : "an array", name);
  return *row;
}

}  // namespace tilecl::detail
