#include <nanobind/stl/array.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include <tilecl/io.hpp>

#include "convert.hpp"
#include "parts.hpp"

namespace tilecl::python {
namespace {

using std::filesystem::path;

/// Leaves the option as it is if Python gives None.
template <class Option>
void set(Option& option, const nb::dict& given, const char* name) {
  const nb::object value = given[name];
  if (!value.is_none() && !nb::try_cast(value, option))
    nb::raise_type_error("'%s' cannot be %s", name, nb::repr(value).c_str());
}

void set(std::optional<char>& option, const nb::dict& given, const char* name) {
  std::optional<std::string> text;
  set(text, given, name);
  if (text && text->size() != 1)
    throw nb::value_error((std::string("'") + name + "' has to be one ASCII character").c_str());
  if (text) option = text->front();
}

LoadOptions load_options(const nb::dict& given) {
  LoadOptions options;
  if (!given["dtype"].is_none()) options.dtype = dtype_named(nb::cast<std::string>(given["dtype"]));
  set(options.key, given, "key");
  set(options.columns, given, "columns");
  set(options.column, given, "column");
  set(options.ragged, given, "ragged");
  set(options.skip_rows, given, "skip_rows");
  set(options.delimiter, given, "delimiter");
  set(options.decimal, given, "decimal");
  set(options.header, given, "header");
  set(options.encoding, given, "encoding");
  set(options.shape, given, "shape");
  set(options.offset, given, "offset");
  set(options.missing, given, "missing");
  set(options.skip_footer, given, "skip_footer");
  set(options.keep_empty_rows, given, "keep_empty_rows");
  set(options.short_rows, given, "short_rows");
  set(options.unpack, given, "unpack");
  set(options.field, given, "field");
  set(options.records, given, "records");
  return options;
}

nb::object load_file(nb::handle context, const path& file, const nb::dict& given) {
  const Context& target = context_in(context);
  const LoadOptions options = load_options(given);
  return to_python(*run([&] { return load_value(target, file, options); }), context);
}

nb::tuple load_labels(nb::handle context, const path& file, const nb::dict& given) {
  const Context& target = context_in(context);
  const LoadOptions options = load_options(given);
  const Owned<Categories> categories = run([&] { return load_categories(target, {{file, options}}); });
  return nb::make_tuple(ArrayHolder::make(categories->codes[0], context), categories->labels);
}

/// `source` is an array, a sparse matrix or a tuple of arrays.
void save_file(nb::handle source, const path& file, const nb::dict& given) {
  SaveOptions options;
  set(options.key, given, "key");
  set(options.delimiter, given, "delimiter");
  set(options.columns, given, "columns");
  set(options.labels, given, "labels");
  set(options.ragged, given, "ragged");
  set(options.column_labels, given, "column_labels");
  set(options.rate, given, "rate");
  set(options.range, given, "range");
  Converter converter(nb::none(), nb::make_tuple(source), false);
  Owned<std::vector<Value>> values(std::vector<Value>{});
  converter.add(*values, source);
  const Context& context = context_in(converter.context());
  perform([&] { save_value(context, values.take()[0], file, options); });
}

/// `read(first, count)` gives those items as a contiguous NumPy array.
nb::object read_on_demand(nb::handle context, std::string_view type_name, const Shape& shape,
                          nb::object read) {
  const Context& target = context_in(context);
  const DType dtype = dtype_named(type_name);
  const auto reader = [dtype, source = shared_reference(std::move(read))](std::int64_t first,
                                                                          std::span<std::byte> items) {
    const Callback callback;
    const nb::object piece = call_python(nb::handle(source.get()), first, items.size() / size_of(dtype));
    const Buffer memory(piece, false);
    if (memory.bytes().size() != items.size())
      throw nb::value_error("a source gave another count of items than its shape says");
    const WithoutGil released;
    std::ranges::copy(memory.bytes(), items.begin());
  };
  return ArrayHolder::make(run([&] { return on_demand(target, dtype, shape, reader); }).take(), context);
}

}  // namespace

void bind_files(nb::module_& module) {
  module.def("load", load_file);
  module.def("load_categories", load_labels);
  module.def("save", save_file);
  module.def("on_demand", read_on_demand);
}

}  // namespace tilecl::python
