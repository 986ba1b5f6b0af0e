#include <tilecl/elementwise.hpp>
#include <tilecl/scan.hpp>

#include "host/ops/call/families.hpp"
#include "host/ops/user/program.hpp"
#include "runtime/base/text.hpp"

// The functions that take the user's own operator.
namespace tilecl::detail {
namespace {

struct Combining {
  Array items;  ///< In the operator's type.
  Operator operation;
};

Combining combining(const Call& call) {
  const std::string& name = to_string(call["operator"], call.label("operator"));
  const OwnFunctions& own = call.scope().functions;
  if (!own.has(name)) {
    refuse("{} has to be one of the names under the job's \"functions\", not '{}'{}", call.label("operator"),
           name, runtime::suggestion(name, own.names));
  }
  const Array x = call.array("x");
  const DType dtype = own.program().call(name, {x, x}).dtype();
  const Number identity = call.number("identity");
  const bool is_exact = is_inexact(dtype)
                            ? kind_of(identity) <= kind_of(dtype)
                            : as<double>(identity) == as<double>(number_of(scalar_of(identity, dtype)));
  if (!is_exact)
    refuse("{} is {}, which is no {}", call.label("identity"), number_text(identity), name_of(dtype));
  return {astype(x, dtype), {name + "(a, b)", literal_of(scalar_of(identity, dtype)), own.program()}};
}

}  // namespace

void add_operators(Table& table) {
  table.emplace_back("reduce", "reduce(x, operator, identity, *, axis=None, keepdims=False)",
                     "Combines the items, in order, with an associative one of the job's own functions.",
                     [](const Call& call) {
                       const Combining work = combining(call);
                       return reduce(work.items, work.operation, call.axes(), call.truth("keepdims"));
                     });
  table.emplace_back("scan", "scan(x, operator, identity, *, axis=None, exclusive=False)",
                     "The running result of an associative one of the job's own functions.",
                     [](const Call& call) {
                       const Combining work = combining(call);
                       return scan(work.items, work.operation, {call.axis(), {}, call.truth("exclusive")});
                     });
}

}  // namespace tilecl::detail
