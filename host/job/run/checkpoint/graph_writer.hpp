#pragma once

#include <map>

#include "host/graph/node.hpp"
#include "host/job/run/checkpoint/plain_records.hpp"

namespace tilecl::detail {

/// Numbers things from 0, in the order in which they first come.
template <class Key>
class Numbering {
 public:
  std::size_t of(const Key& key) {
    const auto [entry, is_new] = numbers_.try_emplace(key, keys_.size());
    if (is_new) keys_.push_back(key);
    return entry->second;
  }
  bool has(const Key& key) const { return numbers_.contains(key); }
  const std::vector<Key>& keys() const { return keys_; }

 private:
  std::map<Key, std::size_t> numbers_;
  std::vector<Key> keys_;
};

/// A storage that the graph reads.
struct UsedStorage {
  std::shared_ptr<Storage> storage;
  std::int64_t items = 0;  ///< Nothing reads those after so many, which may never have been written.
  Shape shape{};           ///< Of an array that is all of it in C order, if there is one.
  bool is_placeholder = false;
};

/// Describes arrays as they are, with all that their plan depends on: lazy ones stay lazy, and nothing is
/// computed. Use it under the engine's lock.
class GraphWriter {
 public:
  GraphWriter(Engine& engine, const std::vector<Array>& arrays);

  /// For one of those arrays, its place among the record's nodes.
  std::size_t number_of(const Array& x) { return nodes_.of(Handles::node(x).get()); }
  const Json& record() const { return record_; }
  /// The record refers to them by their places here.
  const std::vector<UsedStorage>& storages() const { return storages_; }

 private:
  Json node_record(const Node& node);
  Json definition_record(const Expression& expression);
  Json definition_record(const Apply& apply);
  static Json definition_record(const View& view);
  static Json definition_record(const Reshape& reshape);
  Json definition_record(const Unroll& unroll);
  static Json definition_record(const Reduction& reduction);
  Json definition_record(const Postponed& postponed);
  Json input_record(const Input& input, const Shape& shape);
  Json constant_record(const Constant& constant);
  Json function_record(const Function* function);
  UsedStorage& used(const std::shared_ptr<Storage>& storage);

  Numbering<const Node*> nodes_;
  Numbering<const Storage*> storage_numbers_;
  Numbering<const Extension*> extensions_;
  Numbering<const UserFunction*> user_functions_;
  Numbering<std::uint64_t> origins_;
  std::vector<UsedStorage> storages_;
  Json record_;
};

}  // namespace tilecl::detail
