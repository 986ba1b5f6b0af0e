#include "host/ops/call/builtin.hpp"

#include <algorithm>
#include <limits>

#include "host/engine/engine.hpp"
#include "host/ops/call/lexer.hpp"
#include "runtime/base/text.hpp"

namespace tilecl::detail {
namespace {

int narrowed(std::int64_t value, const std::string& what) {
  if (value < std::numeric_limits<int>::min() || value > std::numeric_limits<int>::max()) {
    refuse("{} is out of range: {}", what, value);
  }
  return static_cast<int>(value);
}

}  // namespace

bool OwnFunctions::has(std::string_view name) const { return std::ranges::count(names, name) > 0; }

const Program& OwnFunctions::program() const {
  if (!compiled) throw ValueUnknown{};
  return *compiled;
}

Builtin::Builtin(std::string_view family, std::string signature, std::string summary,
                 std::function<Value(const Call&)> run)
    : family(family), signature(std::move(signature)), summary(std::move(summary)), run(std::move(run)) {
  const std::vector<Token> tokens = tokenise(this->signature);
  name = tokens.front().text;
  bool needs_keywords = false;
  for (std::size_t at = 1; at < tokens.size(); ++at) {
    if (tokens[at].text == "*") needs_keywords = true;
    if (tokens[at].kind == Token::Kind::literal)
      parameters.back().fallback =
          tokens[at - 1].text == "-" ? Value(-to_integer(tokens[at].literal, name)) : tokens[at].literal;
    if (tokens[at].kind != Token::Kind::name) continue;
    parameters.push_back({std::string(tokens[at].text), std::nullopt});
    if (!needs_keywords) ++positional;
  }
}

std::vector<std::size_t> Builtin::match(const std::vector<std::string>& keywords) const {
  std::vector<std::size_t> places;
  for (const std::string& keyword : keywords) {
    if (keyword.empty() && places.size() >= positional) {
      const bool is_extreme = name == "min" || name == "max";
      refuse("{} takes at most {} without a keyword, as in {}{}", name,
             positional == 1 ? "1 argument" : fmt::format("{} arguments", positional), signature,
             is_extreme ? fmt::format("; to compare two values, use {}imum(a, b)", name) : "");
    }
    const std::size_t place =
        keyword.empty() ? places.size()
                        : std::ranges::find(parameters, keyword, &Parameter::name) - parameters.begin();
    if (place == parameters.size()) {
      std::vector<std::string> names(parameters.size());
      std::ranges::transform(parameters, names.begin(), &Parameter::name);
      refuse("{} has no argument '{}'{}", signature, keyword, runtime::suggestion(keyword, names));
    }
    if (std::ranges::count(places, place) > 0) refuse("{}: the argument '{}' is given twice", name, keyword);
    places.push_back(place);
  }
  for (std::size_t place = 0; place < parameters.size(); ++place) {
    if (!parameters[place].fallback && std::ranges::count(places, place) == 0) {
      refuse("{} needs the argument '{}'", signature, parameters[place].name);
    }
  }
  return places;
}

Call::Call(const Context& context, const Scope& scope, const Builtin& builtin,
           const std::vector<std::string>& keywords, std::vector<Value> arguments)
    : context_(context), scope_(scope), builtin_(builtin) {
  for (const Builtin::Parameter& parameter : builtin.parameters)
    values_.push_back(parameter.fallback.value_or(Value()));
  const std::vector<std::size_t> places = builtin.match(keywords);
  for (std::size_t at = 0; at < places.size(); ++at) values_[places[at]] = std::move(arguments[at]);
}

const Value& Call::operator[](std::string_view parameter) const {
  return values_.at(std::ranges::find(builtin_.parameters, parameter, &Builtin::Parameter::name) -
                    builtin_.parameters.begin());
}

std::string Call::label(std::string_view parameter) const {
  return fmt::format("{}: '{}'", builtin_.name, parameter);
}

int Call::small_integer(std::string_view name) const { return narrowed(integer(name), label(name)); }

Axes Call::axes(std::string_view name) const {
  if ((*this)[name].is_none()) return {};
  std::vector<int> axes;
  for (const std::int64_t axis : integers(name)) axes.push_back(narrowed(axis, label(name)));
  return axes;
}

std::optional<int> Call::axis() const {
  return (*this)["axis"].is_none() ? std::nullopt : std::optional(small_integer("axis"));
}

std::optional<DType> Call::dtype() const {
  const Value& value = (*this)["dtype"];
  return value.is_none() ? std::nullopt : std::optional(dtype_named(to_string(value, label("dtype"))));
}

}  // namespace tilecl::detail
