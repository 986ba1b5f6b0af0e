#include "host/job/run/name_pattern.hpp"

#include <algorithm>
#include <utility>

#include "host/core/refuse.hpp"
#include "host/job/run/json.hpp"
#include "host/ops/call/coerce.hpp"
#include "host/ops/call/lexer.hpp"

namespace tilecl::detail {
namespace {

/// Of a form such as "04".
std::size_t padded_width(std::string_view form) {
  if (form.size() < 2 || form.size() > 3 || form[0] != '0' ||
      form.find_first_not_of("0123456789") != std::string_view::npos)
    refuse("a name in braces is followed by a 0 and a width, as in {{i:04}}, not by '{}'", excerpt(form));
  return std::stoul(std::string(form));
}

std::string field_text(const std::string& name, const Value& value, std::size_t width) {
  if (value.text() != nullptr && width == 0) {
    if (value.text()->find('\0') != std::string::npos) refuse("{{{}}} holds a NUL", name);
    return *value.text();
  }
  const Array* x = value.array();
  if (value.number() == nullptr && (x == nullptr || x->ndim() > 0))
    refuse_value(fmt::format("{{{}}}", name), "a number", value);
  // A category gives its code, since a label from a file might be any path.
  std::string text = to_text(x != nullptr ? Value(*x) : value);
  return text.insert(text.starts_with('-') ? 1 : 0, width - std::min(width, text.size()), '0');
}

}  // namespace

NamePattern::NamePattern(std::string_view text) {
  for (std::size_t at = 0; at < text.size(); ++at) {
    const bool is_doubled = text.substr(at, 2) == "{{" || text.substr(at, 2) == "}}";
    if (is_doubled || (text[at] != '{' && text[at] != '}')) {
      rest_ += text[is_doubled ? at++ : at];
      continue;
    }
    const std::size_t end = text.find('}', at);
    if (text[at] == '}' || end == std::string_view::npos)
      refuse("'{}' has a lone '{}'; write it twice to mean the brace itself", excerpt(text), text[at]);
    const std::string_view field = text.substr(at + 1, end - at - 1);
    const std::string_view name = field.substr(0, field.find(':'));
    if (!is_name(name)) refuse("braces take a bare name, not '{}'; assign it to one first", excerpt(name));
    fields_.push_back({std::exchange(rest_, {}), std::string(name),
                       name == field ? 0 : padded_width(field.substr(name.size() + 1))});
    at = end;
  }
}

std::vector<std::string> NamePattern::names() const {
  std::vector<std::string> all(fields_.size());
  std::ranges::transform(fields_, all.begin(), &Field::name);
  return all;
}

std::string NamePattern::filled(const std::function<Value(const std::string&)>& value_of) const {
  std::string text;
  for (const Field& field : fields_)
    text += field.before + field_text(field.name, value_of(field.name), field.width);
  return text + rest_;
}

}  // namespace tilecl::detail
