#include "host/ops/call/builtin.hpp"

#include <fmt/ranges.h>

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

/// Past the end if there is none.
std::size_t place_of(const std::vector<Builtin::Parameter>& parameters, std::string_view name) {
  const auto by_alias = std::ranges::find(parameters, name, &Builtin::Parameter::alias);
  return (by_alias != parameters.end() ? by_alias
                                       : std::ranges::find(parameters, name, &Builtin::Parameter::name)) -
         parameters.begin();
}

bool takes_rest(const Builtin& row, std::size_t place) {
  return row.is_variadic && place + 1 == row.positional;
}

std::string hint_at_numpy(const Builtin& row) {
  return row.numpy_name.empty() ? "" : fmt::format("; {} has NumPy's arguments", row.numpy_name);
}

std::size_t place_by_position(const Builtin& row, std::size_t position) {
  if (position < row.positional) return position;
  if (row.is_variadic) return row.positional - 1;
  const bool is_extreme = row.name == "min" || row.name == "max";
  refuse(
      ErrorCause::type, "{} takes at most {} without a keyword, as in {}{}", row.name,
      row.positional == 1 ? "1 argument" : fmt::format("{} arguments", row.positional), row.signature,
      is_extreme ? fmt::format("; to compare two values, use {}imum(a, b)", row.name) : hint_at_numpy(row));
}

std::size_t place_by_name(const Builtin& row, const std::string& keyword,
                          const std::vector<std::size_t>& taken) {
  const std::size_t place =
      std::ranges::find(row.parameters, keyword, &Builtin::Parameter::name) - row.parameters.begin();
  if (place == row.parameters.size() || takes_rest(row, place)) {
    std::vector<std::string> names;
    for (const Builtin::Parameter& parameter : row.parameters) {
      if (!parameter.is_lacking && parameter.name != keyword) names.push_back(parameter.name);
    }
    const std::string near = runtime::suggestion(keyword, names);
    refuse(ErrorCause::type, "{} has no argument '{}'{}", row.signature, keyword,
           near.empty() ? hint_at_numpy(row) : near);
  }
  if (std::ranges::count(taken, place) > 0)
    refuse(ErrorCause::type, "{}: the argument '{}' is given twice", row.name, keyword);
  return place;
}

/// Leaves out the lacking arguments that need their keyword.
std::string shown_signature(std::string text) {
  for (std::size_t at = 0; (at = text.find(", ~", text.find('*'))) != std::string::npos;)
    text.erase(at, text.find_first_of(",)", at + 1) - at);
  if (text.ends_with(", *)")) text.erase(text.size() - 4, 3);
  std::erase(text, '~');
  return text;
}

[[noreturn]] void refuse_lacking(const Builtin& row, const Builtin::Parameter& parameter) {
  refuse(ErrorCause::unsupported, "{}: the argument '{}' is not supported; leave it out", row.name,
         parameter.name);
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
  name = this->signature.substr(0, this->signature.find('('));
  const std::vector<Token> tokens = tokenise(std::string_view(this->signature).substr(name.size()));
  bool needs_keywords = false;
  for (std::size_t at = 1; at < tokens.size(); ++at) {
    const std::string_view before = tokens[at - 1].text;
    if (tokens[at].kind == Token::Kind::literal)
      parameters.back().fallback =
          before == "-" ? Value(-to_integer(tokens[at].literal, name)) : tokens[at].literal;
    if (tokens[at].kind == Token::Kind::name) {
      parameters.push_back({std::string(tokens[at].text), std::nullopt, before == "~"});
      if (!needs_keywords) ++positional;
      is_variadic = is_variadic || before == "*";
    }
    needs_keywords = needs_keywords || before == "*";
  }
  this->signature = shown_signature(this->signature);
}

Builtin Builtin::under(std::string_view other_family, std::string other_signature) const {
  Builtin other(other_family, std::move(other_signature), summary, run);
  other.fixed = fixed;
  for (std::size_t at = 0; at < parameters.size(); ++at) {
    const Parameter& own = parameters[at];
    const auto same = std::ranges::find(other.parameters, own.name, &Parameter::name);
    if (same != other.parameters.end()) {
      same->alias = own.alias;
    } else if (own.fallback || own.is_lacking) {
      other.fixed.push_back(own);
    } else {
      other.parameters.at(at).alias = own.alias.empty() ? own.name : own.alias;
    }
  }
  return other;
}

std::vector<std::size_t> Builtin::match(const std::vector<std::string>& keywords) const {
  std::vector<std::size_t> places;
  places.reserve(keywords.size());
  for (const std::string& keyword : keywords)
    places.push_back(keyword.empty() ? place_by_position(*this, places.size())
                                     : place_by_name(*this, keyword, places));
  for (std::size_t place = 0; place < parameters.size(); ++place) {
    const Parameter& parameter = parameters[place];
    const bool is_given = std::ranges::count(places, place) > 0;
    if (parameter.fallback || takes_rest(*this, place)) continue;
    if (parameter.is_lacking && is_given) refuse_lacking(*this, parameter);
    if (!parameter.is_lacking && !is_given)
      refuse(ErrorCause::type, "{} needs the argument '{}'", signature, parameter.name);
  }
  return places;
}

Call::Call(const Context& context, const Scope& scope, const Builtin& builtin,
           const std::vector<std::string>& keywords, std::vector<Value> arguments)
    : context_(context), scope_(scope), builtin_(builtin) {
  values_.reserve(builtin.parameters.size());
  for (const Builtin::Parameter& parameter : builtin.parameters)
    values_.push_back(parameter.fallback.value_or(Value()));
  const std::vector<std::size_t> places = builtin.match(keywords);
  std::vector<Value> rest;
  for (std::size_t at = 0; at < places.size(); ++at) {
    const Builtin::Parameter& parameter = builtin.parameters[places[at]];
    if (parameter.is_lacking && describe(arguments[at]) != describe(*parameter.fallback))
      refuse_lacking(builtin, parameter);
    (takes_rest(builtin, places[at]) ? rest.emplace_back() : values_[places[at]]) = std::move(arguments[at]);
  }
  if (builtin.is_variadic) values_[builtin.positional - 1] = Value::tuple_of(std::move(rest));
}

const Value& Call::operator[](std::string_view parameter) const {
  const std::size_t place = place_of(builtin_.parameters, parameter);
  return place < values_.size() ? values_[place]
                                : builtin_.fixed.at(place_of(builtin_.fixed, parameter)).fallback.value();
}

std::string Call::label(std::string_view parameter) const {
  const std::size_t place = place_of(builtin_.parameters, parameter);
  // Every call makes some, and formatting would be an eighth of a lazy operation's time.
  std::string text = builtin_.name;
  text.append(": '").append(place < values_.size() ? builtin_.parameters[place].name : parameter) += '\'';
  return text;
}

// These two spare the usual argument the making of its label.
Array Call::array(std::string_view name) const {
  const Value& given = (*this)[name];
  return given.array() != nullptr ? *given.array() : to_array(context_, given, label(name));
}

Operand Call::operand(std::string_view name) const {
  const Number* plain = (*this)[name].number();
  return plain != nullptr ? Operand(*plain) : array(name);
}

std::vector<Array> Call::arrays(std::string_view name) const {
  const Value& given = (*this)[name];
  std::vector<Array> parts;
  if (given.tuple() != nullptr) {
    for (const Value& part : *given.tuple()) parts.push_back(to_array(context_, part, label(name)));
    return parts;
  }
  constexpr std::int64_t most_slices = 1 << 16;
  const Array* whole = given.array();
  if (whole == nullptr || whole->ndim() == 0 || whole->shape()[0] > most_slices)
    refuse_value(label(name), "a tuple of arrays", given);
  for (std::int64_t at = 0; at < whole->shape()[0]; ++at) parts.push_back((*whole)[at]);
  return parts;
}

std::string_view Call::choice(std::string_view name, std::initializer_list<std::string_view> words) const {
  const Value& given = (*this)[name];
  const auto* word = given.text() != nullptr ? std::ranges::find(words, *given.text()) : words.end();
  if (word == words.end())
    refuse_value(label(name), fmt::format("one of '{}'", fmt::join(words, "', '")), given);
  return *word;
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

std::optional<DType> Call::dtype(std::string_view name) const {
  return has(name) ? std::optional(to_dtype((*this)[name], label(name))) : std::nullopt;
}

std::optional<Array> Call::optional_array(std::string_view name) const {
  return has(name) ? std::optional(array(name)) : std::nullopt;
}

}  // namespace tilecl::detail
