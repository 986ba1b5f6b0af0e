#include "host/ops/call/families.hpp"

#include <algorithm>

namespace tilecl::detail {

void Rows::add(std::string signature, std::string summary, std::function<Value(const Call&)> run) const {
  table_.emplace_back(family_, std::move(signature), std::move(summary), std::move(run));
}

void Rows::repeat(std::string_view earlier, std::string signature,
                  const std::vector<Builtin::Parameter>& fixed) const {
  const Builtin& row = table_.at(std::ranges::find(table_, earlier, &Builtin::name) - table_.begin());
  table_.push_back(row.under(family_, std::move(signature)));
  table_.back().fixed.insert(table_.back().fixed.begin(), fixed.begin(), fixed.end());
}

}  // namespace tilecl::detail
