#include "host/job/run/checkpoint/value_records.hpp"

#include "host/ops/sparse/csr.hpp"

namespace tilecl::detail {
namespace {

using Dictionaries = std::vector<std::shared_ptr<const Category::Dictionary>>;

Value tuple_from(const Json& record, const std::vector<Value>& earlier) {
  std::vector<Value> items;
  for (const Json& number : record.at("items")) items.push_back(earlier.at(number));
  if (record.at("is_list")) return Value::list_of(std::move(items));
  if (record.at("names").empty()) return Value::tuple_of(std::move(items));
  std::vector<std::string> names;
  for (const Json& name : record["names"]) names.push_back(text_from(name));
  return Value::named_tuple_of(std::move(names), std::move(items));
}

Value value_from(const Json& record, const std::vector<Value>& earlier, const std::vector<Array>& arrays,
                 const Dictionaries& dictionaries) {
  const auto array = [&](const char* key) { return arrays.at(record.at(key)); };
  if (record.contains("number")) return number_from(record["number"]);
  if (record.contains("text")) return text_from(record["text"]);
  if (record.contains("items")) return tuple_from(record, earlier);
  if (record.contains("indptr"))
    return Csr::make(record.at("shape").get<Shape>(), array("data"), array("indices"), array("indptr"));
  if (record.contains("dictionary"))
    return Category{dictionaries.at(record["dictionary"]),
                    static_cast<Category::Form>(record.at("form").get<int>())}
        .on(array("array"));
  return record.contains("array") ? Value(array("array")) : Value();
}

}  // namespace

std::vector<Array> all_arrays_in(const Value& value) {
  std::vector<Array> arrays;
  ValueWriter([&](const Array& x) {
    arrays.push_back(x);
    return 0;
  }).add(value);
  return arrays;
}

std::size_t ValueWriter::add(const Value& value) {
  const void* identity =
      value.sparse() != nullptr ? static_cast<const void*>(&Csr::of(*value.sparse())) : value.tuple();
  if (const auto known = shared_.find(identity); known != shared_.end()) return known->second;
  values_.push_back(value_record(value));
  if (identity != nullptr) shared_[identity] = values_.size() - 1;
  return values_.size() - 1;
}

Json ValueWriter::value_record(const Value& value) {
  if (value.is_none()) return {};
  if (value.number() != nullptr) return {{"number", number_record(*value.number())}};
  if (value.text() != nullptr) return {{"text", text_record(*value.text())}};
  if (const Sparse* a = value.sparse())
    return {{"shape", a->shape()},
            {"data", array_number_(a->data())},
            {"indices", array_number_(a->indices())},
            {"indptr", array_number_(a->indptr())}};
  if (value.tuple() != nullptr) {
    return {{"items", list_record(*value.tuple(), [&](const Value& item) { return add(item); })},
            {"is_list", value.is_list()},
            {"names", list_record(value.item_names(), text_record)}};
  }
  Json record{{"array", array_number_(*value.array())}};
  if (const Category* category = Category::of(value)) {
    record["dictionary"] = dictionaries_.of(category->dictionary.get());
    record["form"] = static_cast<int>(category->form);
  }
  return record;
}

Json ValueWriter::record() const {
  const auto dictionary_record = [](const Category::Dictionary* dictionary) -> Json {
    return {{"name", text_record(dictionary->name)},
            {"labels", list_record(dictionary->labels, text_record)}};
  };
  return {{"list", values_}, {"dictionaries", list_record(dictionaries_.keys(), dictionary_record)}};
}

std::vector<Value> read_values(const Json& record, const std::vector<Array>& arrays) {
  Dictionaries dictionaries;
  for (const Json& entry : record.at("dictionaries")) {
    Category::Dictionary dictionary{text_from(entry.at("name")), {}};
    for (const Json& label : entry.at("labels")) dictionary.labels.push_back(text_from(label));
    dictionaries.push_back(std::make_shared<Category::Dictionary>(std::move(dictionary)));
  }
  std::vector<Value> values;
  for (const Json& entry : record.at("list"))
    values.push_back(value_from(entry, values, arrays, dictionaries));
  return values;
}

}  // namespace tilecl::detail
