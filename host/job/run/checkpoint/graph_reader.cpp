#include "host/job/run/checkpoint/graph_reader.hpp"

#include <map>

#include "host/graph/agenda.hpp"
#include "host/graph/evaluate.hpp"
#include "host/graph/extend.hpp"
#include "host/graph/views.hpp"
#include "host/job/run/checkpoint/plain_records.hpp"
#include "host/ops/elementwise/bits.hpp"
#include "host/ops/elementwise/functions.hpp"
#include "host/ops/linalg/condition.hpp"
#include "host/ops/linalg/matmul.hpp"
#include "host/ops/reduce/reducers.hpp"
#include "host/ops/shape/borders.hpp"
#include "host/ops/sort/sort.hpp"
#include "host/storage/storage.hpp"

namespace tilecl::detail {
namespace {

const Function* builtin_function(const std::string& name) {
  for (const std::vector<const Function*>& functions : {functions_on_bits(), scaling_functions()}) {
    if (const auto found = std::ranges::find(functions, name, &Function::name); found != functions.end())
      return *found;
  }
  return &elementwise_function(name);
}

class GraphReader {
 public:
  GraphReader(const std::shared_ptr<Engine>& engine, const Json& record,
              const std::vector<std::shared_ptr<Storage>>& storages)
      : engine_(engine), storages_(storages) {
    for (const Json& extension : record.at("extensions"))
      extensions_.push_back(std::make_shared<Extension>(extension_from(extension)));
    for (const Json& function : record.at("functions"))
      add_function(function, record.at("sources").at(function.at("source").get<std::size_t>()));
    for (const Json& node : record.at("nodes")) add_node(node);
    for (std::size_t at = 0; at < Agenda::lists().size(); ++at) {
      Agenda::List& list = Agenda::of(*engine).*Agenda::lists().at(at);
      list.clear();
      for (const Json& number : record.at("agenda").at(at))
        list.emplace_back(Handles::node(arrays_.at(number)));
    }
  }

  std::vector<Array> arrays() && { return std::move(arrays_); }

 private:
  DType usable_type(const Json& record) const {
    return engine_->precision().required(type_from(record), "an array in it");
  }

  void add_function(const Json& record, const Json& source) {
    std::vector<std::pair<std::string, DType>> parameters;
    for (const Json& parameter : record.at("parameters"))
      parameters.emplace_back(parameter.at(0), type_from(parameter.at(1)));
    user_functions_.push_back(&engine_->user_functions().define(
        {text_from(source.at("text")), text_from(source.at("options")), source.at("is_complete")}, parameters,
        text_from(record.at("body")), usable_type(record.at("type"))));
  }

  void add_node(const Json& record) {
    const auto shape = record.at("shape").get<Shape>();
    std::vector<Array> operands;
    std::vector<NodeRef> refs;
    for (const Json& number : record.at("operands"))
      refs.emplace_back(Handles::node(operands.emplace_back(arrays_.at(number))));
    const DType dtype = usable_type(record.at("type"));
    auto node =
        std::make_shared<Node>(engine_, shape, dtype, definition(record, shape, operands), std::move(refs));
    if (record.contains("as_written"))
      node->as_written = std::make_shared<Expression>(expression(record["as_written"], shape));
    if (record.contains("wrapped_copy")) node->wrapped_copy = storages_.at(record["wrapped_copy"]);
    const Json& plan = record.at("plan");
    node->fingerprint = plan.at("fingerprint").get<Fingerprint>();
    node->code_size = {plan.at("instructions"), plan.at("inputs")};
    node->height = plan.at("height");
    node->round = plan.at("round");
    arrays_.push_back(Handles::array(std::move(node)));
  }

  Definition definition(const Json& record, const Shape& shape, const std::vector<Array>& operands) {
    const auto kind = record.at("kind").get<std::string>();
    if (kind == "code") return expression(record, shape);
    if (kind == "apply") return apply(record);
    if (kind == "reshape") return Reshape{};
    if (kind == "unroll")
      return Unroll{record.at("reduced").get<std::vector<bool>>(), function(record.at("function"))};
    if (kind == "reduction") return reduction(record, operands.at(0).dtype());
    if (kind == "postponed") return operation(record, shape, operands);
    View view;
    for (const Json& axis : record.at("axes")) view.axes.push_back(layout_from(axis));
    return view;
  }

  Expression expression(const Json& record, const Shape& shape) {
    using enum Instruction::Op;
    Expression result{shape};
    for (const Json& one : record.at("inputs")) result.inputs.push_back(input(one));
    for (const Json& one : record.at("constants")) result.constants.push_back(constant_from(one));
    for (const Json& step : record.at("code")) {
      const Function* called = function(step.at(3));
      const auto op = called != nullptr          ? call
                      : step.at(0) == "load"     ? load
                      : step.at(0) == "constant" ? constant
                                                 : cast;
      result.code.push_back(
          {op, usable_type(step.at(1)), called, step.at(2).get<std::array<int, most_operands>>()});
    }
    for (const Json& imprint : record.at("imprints"))
      result.imprints.push_back({layout_from(imprint.at(0)), imprint.at(1)});
    return result;
  }

  Input input(const Json& record) {
    Input result{record.contains("storage") ? storages_.at(record["storage"]) : nullptr,
                 layout_from(record.at("layout")), record.at("has_imprints"),
                 record.contains("extension") ? extensions_.at(record["extension"]) : nullptr};
    if (!result.extension || may_lease_whole(*engine_, result.storage->size(), result.storage->dtype()))
      return result;
    // The limits are lower than they were. The layout suits a copy of the extended array as well.
    std::shared_ptr<Storage>& copy = copies_[{result.storage, result.extension}];
    if (!copy) copy = whole_storage(array_of_extension(engine_, result.storage, *result.extension));
    return {copy, result.layout, result.has_imprints};
  }

  Apply apply(const Json& record) {
    Apply result{function(record.at("function")), {}};
    for (const Json& argument : record.at("arguments")) {
      result.arguments.push_back({usable_type(argument.at(0))});
      if (!argument.at(1).is_null()) result.arguments.back().constant = constant_from(argument[1]);
    }
    return result;
  }

  static Reduction reduction(const Json& record, DType items) {
    return {record.at("reduced").get<std::vector<bool>>(),
            record.at("order").get<std::vector<std::size_t>>(),
            remade_reducer(record.at("reducer").get<std::string>(), items, record.at("switches"),
                           as<double>(number_from(record.at("ddof")))),
            layout_from(record.at("layout")),
            record.at("is_serial"),
            record.at("was_taken_in")};
  }

  Postponed operation(const Json& record, const Shape& shape, const std::vector<Array>& operands) {
    const auto name = record.at("name").get<std::string>();
    const auto settings = record.at("settings").get<std::vector<std::int64_t>>();
    Postponed result =
        name == "sort"      ? waiting_sort(operands.at(0).dtype(), settings)
        : name == "product" ? waiting_product(operands.at(0), operands.at(1), settings)
        : name == "view"
            ? waiting_view(shape, settings)
            : Postponed{.epilogue = std::make_shared<Expression>(expression(record.at("epilogue"), shape))};
    result.views = record.at("views");
    if (record.contains("placeholder")) result.placeholder = storages_.at(record["placeholder"]);
    return result;
  }

  Constant constant_from(const Json& record) {
    Constant result = Constant::of(scalar_from(record.at(0)));
    result.origin = origins_.try_emplace(record.at(1), result.origin).first->second;
    return result;
  }

  const Function* function(const Json& record) const {
    if (record.is_null()) return nullptr;
    return record.is_string() ? builtin_function(record.get<std::string>())
                              : &user_functions_.at(record)->row;
  }

  const std::shared_ptr<Engine>& engine_;
  const std::vector<std::shared_ptr<Storage>>& storages_;
  std::vector<std::shared_ptr<const Extension>> extensions_;
  std::map<std::pair<std::shared_ptr<Storage>, std::shared_ptr<const Extension>>, std::shared_ptr<Storage>>
      copies_;
  std::vector<const UserFunction*> user_functions_;
  std::map<std::size_t, std::uint64_t> origins_;
  std::vector<Array> arrays_;
};

}  // namespace

std::vector<Array> read_graph(const std::shared_ptr<Engine>& engine, const Json& record,
                              const std::vector<std::shared_ptr<Storage>>& storages) {
  return GraphReader(engine, record, storages).arrays();
}

}  // namespace tilecl::detail
