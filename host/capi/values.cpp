#include <cstring>
#include <tilecl/create.hpp>

#include "host/capi/handles.hpp"
#include "host/core/convert.hpp"
#include "host/core/shape.hpp"
#include "host/job/run/file_options.hpp"
#include "host/ops/call/coerce.hpp"

namespace tilecl::detail {
namespace {

const Shape* shape_in(const Value& value) {
  if (value.array() != nullptr) return &value.array()->shape();
  return value.sparse() != nullptr ? &value.sparse()->shape() : nullptr;
}

/// On the host, since a device may lack doubles.
void read_number(const Number& number, DType dtype, std::span<std::byte> item) {
  if (item.size() != size_of(dtype))
    refuse("one {} has {} bytes, not {}", name_of(dtype), size_of(dtype), item.size());
  std::memcpy(item.data(), cast(scalar_of(number, default_type(number)), dtype).bytes.data(), item.size());
}

template <class Entry>
auto file_options_in(const char* options) {
  const Json given = options_in(options);
  Entry entry;
  parse_file_options(given, entry);
  if (entry.labels || given.contains("path") || given.contains("default"))
    refuse("only a job takes categories, and the keys 'path' and 'default'");
  if constexpr (std::is_same_v<Entry, JobPlan::Output>) {
    if (!entry.column_labels.empty() || entry.rate || entry.range)
      refuse("only a job takes labels, and expressions as options");
  }
  return entry.options;
}

tilecl_status give_number(const char* function, const tilecl_context* context, Number number,
                          tilecl_value** value) {
  return give(function, value, [&] { return tilecl_value{non_null(context, "context")->context, number}; });
}

}  // namespace

Values values_named(std::size_t count, const char* const* names, tilecl_value* const* values) {
  Values named;
  for (std::size_t at = 0; at < count; ++at) {
    const char* name = non_null(non_null(names, "names")[at], "a name");
    if (!named.emplace(name, non_null(non_null(values, "values")[at], name)->value).second)
      refuse("the name '{}' is given twice", name);
  }
  return named;
}

}  // namespace tilecl::detail

tilecl_status tilecl_value_from_array(const tilecl_context* context, const char* dtype, size_t ndim,
                                      const int64_t* shape, const void* items, tilecl_value** value) {
  using namespace tilecl;
  using namespace detail;
  return give(__func__, value, [&] {
    const Context& on = non_null(context, "context")->context;
    const DType type = dtype_named(non_null(dtype, "dtype"));
    const Shape extents = ndim > 0 ? Shape(non_null(shape, "shape"), shape + ndim) : Shape{};
    check_shape("the shape", extents);
    const std::size_t bytes = count_items(extents) * size_of(type);
    const auto* first = static_cast<const std::byte*>(bytes > 0 ? non_null(items, "items") : items);
    return tilecl_value{on, array(on, type, {first, bytes}, extents)};
  });
}

tilecl_status tilecl_value_from_integer(const tilecl_context* context, int64_t number, tilecl_value** value) {
  return tilecl::detail::give_number(__func__, context, number, value);
}

tilecl_status tilecl_value_from_real(const tilecl_context* context, double number, tilecl_value** value) {
  return tilecl::detail::give_number(__func__, context, number, value);
}

void tilecl_value_release(tilecl_value* value) { delete value; }

const char* tilecl_value_kind(const tilecl_value* value) {
  if (value == nullptr || value->value.is_none()) return "none";
  if (value->value.number() != nullptr) return "number";
  if (value->value.array() != nullptr) return "array";
  if (value->value.sparse() != nullptr) return "sparse";
  return value->value.text() != nullptr ? "string" : "tuple";
}

const char* tilecl_value_dtype(const tilecl_value* value) {
  if (value == nullptr) return nullptr;
  // The names are literals, and so end in a NUL.
  if (const auto* number = value->value.number())
    return name_of(tilecl::detail::default_type(*number)).data();
  if (const auto* items = value->value.array()) return name_of(items->dtype()).data();
  return value->value.sparse() != nullptr ? name_of(value->value.sparse()->dtype()).data() : nullptr;
}

size_t tilecl_value_ndim(const tilecl_value* value) {
  if (value == nullptr) return 0;
  if (const tilecl::Shape* shape = tilecl::detail::shape_in(value->value)) return shape->size();
  return value->value.tuple() != nullptr ? 1 : 0;
}

int64_t tilecl_value_extent(const tilecl_value* value, size_t axis) {
  if (axis >= tilecl_value_ndim(value)) return -1;
  const tilecl::Shape* shape = tilecl::detail::shape_in(value->value);
  return shape != nullptr ? (*shape)[axis] : std::ssize(*value->value.tuple());
}

tilecl_status tilecl_value_compute(const tilecl_value* value) {
  using namespace tilecl::detail;
  return status_of(__func__, [&] { compute_lazy(non_null(value, "value")->value); });
}

tilecl_status tilecl_value_read(const tilecl_value* value, const char* dtype, void* items, size_t bytes) {
  using namespace tilecl::detail;
  return status_of(__func__, [&] {
    const tilecl::Value& held = non_null(value, "value")->value;
    const tilecl::DType type = tilecl::dtype_named(non_null(dtype, "dtype"));
    const std::span destination(static_cast<std::byte*>(bytes > 0 ? non_null(items, "items") : items), bytes);
    if (held.number() != nullptr) return read_number(*held.number(), type, destination);
    to_array(value->context, held, "the value").read(type, destination);
  });
}

tilecl_status tilecl_value_json(const tilecl_value* value, char** text) {
  using namespace tilecl::detail;
  return status_of(__func__, [&] {
    *non_null(text, "text") = nullptr;
    *text = strdup(to_json(non_null(value, "value")->value).c_str());
    if (*text == nullptr) throw std::bad_alloc();
  });
}

void tilecl_text_release(char* text) { std::free(text); }

tilecl_status tilecl_eval(const tilecl_context* context, const char* expression, size_t count,
                          const char* const* names, tilecl_value* const* values, tilecl_value** result) {
  using namespace tilecl::detail;
  // The caller may take the result in place of one of its values.
  tilecl_value* made = nullptr;
  const tilecl_status status = give(__func__, result != nullptr ? &made : nullptr, [&] {
    const tilecl::Context& on = non_null(context, "context")->context;
    return tilecl_value{on,
                        evaluate(on, non_null(expression, "expression"), values_named(count, names, values))};
  });
  if (result != nullptr) *result = made;
  return status;
}

tilecl_status tilecl_load(const tilecl_context* context, const char* path, const char* options,
                          tilecl_value** value) {
  using namespace tilecl::detail;
  return give(__func__, value, [&] {
    const tilecl::Context& on = non_null(context, "context")->context;
    return tilecl_value{on, load_value(on, non_null(path, "path"), file_options_in<JobPlan::Input>(options))};
  });
}

tilecl_status tilecl_save(const tilecl_value* value, const char* path, const char* options) {
  using namespace tilecl::detail;
  return status_of(__func__, [&] {
    const tilecl_value& given = *non_null(value, "value");
    save_value(given.context, given.value, non_null(path, "path"), file_options_in<JobPlan::Output>(options));
  });
}
