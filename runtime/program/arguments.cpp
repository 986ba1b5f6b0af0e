#include "runtime/program/arguments.hpp"

#include <algorithm>

#include "runtime/base/error.hpp"

namespace tilecl::runtime {
namespace {

bool suits(ArgumentType given, ArgumentType parameter) {
  if (parameter == ArgumentType::unknown || given == parameter) return true;
  const auto is_value = [](ArgumentType type) {
    return type != ArgumentType::buffer && type != ArgumentType::local;
  };
  return is_value(given) && is_value(parameter) &&
         (given == ArgumentType::bytes || parameter == ArgumentType::bytes);
}

}  // namespace

void fail_to_narrow(const std::string& value) {
  fail(Blame::machine,
       "the number {} does not fit a kernel's index, which is a fault in tilecl; please report it. A lower "
       "limit such as alloc=1GiB should avoid it",
       value);
}

Arguments::Item::Item(std::span<const std::byte> bytes, ArgumentType type) : type(type), size(bytes.size()) {
  if (size > short_value.size()) {
    long_value = bytes.data();
  } else {
    std::ranges::copy(bytes, short_value.begin());
  }
}

Arguments::Arguments(std::initializer_list<Item> items) {
  // Most lists grow by an expression's operands.
  items_.reserve(16);
  items_.assign(items);
}

void Arguments::check(std::string_view kernel, std::span<const ArgumentType> parameters) const {
  if (items_.size() != parameters.size()) {
    fail(Blame::machine, "the kernel {} takes {} arguments, and was given {}; please report this", kernel,
         parameters.size(), items_.size());
  }
  for (std::size_t at = 0; at < items_.size(); ++at) {
    if (!suits(items_[at].type, parameters[at]))
      fail(Blame::machine, "argument {} of the kernel {} has the wrong type; please report this", at + 1,
           kernel);
  }
}

}  // namespace tilecl::runtime
