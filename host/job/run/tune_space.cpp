#include "host/job/run/tune_space.hpp"

#include <algorithm>

#include "host/job/run/kernel_steps.hpp"
#include "host/ops/call/coerce.hpp"

namespace tilecl::detail {

TuneSpace::TuneSpace(const KernelStep::Tune& tune, Interpreter& interpreter)
    : tune_(tune), interpreter_(interpreter) {
  constexpr std::size_t most_sets = 1'000'000;
  std::size_t sets = 1;
  for (const auto& [name, syntax] : tune.lists) {
    const Value list = interpreter.evaluate(syntax);
    if (list.tuple() == nullptr || list.tuple()->empty())
      refuse_value(fmt::format("'tune': '{}'", name), "a list of at least one value", list);
    std::vector<Value>& values = values_.emplace_back(*list.tuple());
    for (std::size_t at = 0; syntax.kind == Syntax::Kind::list && at < values.size(); ++at) {
      if (names_c_type(syntax.children[at], interpreter)) values[at] = syntax.children[at].text;
    }
    for (const Value& value : values) {
      if (value.tuple() != nullptr)
        refuse_value(fmt::format("'tune': a value of '{}'", name), "a number or a text", value);
    }
    sets *= values.size();
    if (sets > most_sets) refuse("'tune' passes the limit of {} sets; shorten its lists", most_sets);
  }
}

TuneSpace::~TuneSpace() {
  for (const auto& list : tune_.lists) interpreter_.variables().erase(list.first);
}

void TuneSpace::take(const Set& set) {
  for (std::size_t at = 0; at < set.size(); ++at)
    interpreter_.define(tune_.lists[at].first, values_[at][set[at]]);
}

bool TuneSpace::allows(const Set& set) {
  take(set);
  return at_place([&] { return "'tune': 'where', with " + set_text(defines(set)); },
                  [&] { return to_truth(interpreter_.evaluate(tune_.where), "it"); });
}

std::vector<TuneSpace::Set> TuneSpace::allowed(std::size_t most) {
  std::vector<Set> sets;
  Set set(values_.size());
  for (std::size_t changed = set.size(); changed > 0 && sets.size() < most;) {
    if (allows(set)) sets.push_back(set);
    for (changed = set.size(); changed > 0 && ++set[changed - 1] == values_[changed - 1].size(); --changed)
      set[changed - 1] = 0;
  }
  if (sets.empty()) refuse("'tune': 'where' allows none of the sets");
  return sets;
}

std::optional<TuneSpace::Set> TuneSpace::find(const Defines& defines) {
  Set set;
  for (std::size_t at = 0; at < values_.size(); ++at) {
    const auto wanted = defines.find(tune_.lists[at].first);
    if (wanted == defines.end()) return std::nullopt;
    set.push_back(std::ranges::find(values_[at], wanted->second, define_text) - values_[at].begin());
    if (set.back() == values_[at].size()) return std::nullopt;
  }
  return allows(set) ? std::optional(set) : std::nullopt;
}

TuneSpace::Defines TuneSpace::defines(const Set& set) const {
  Defines defines;
  for (std::size_t at = 0; at < set.size(); ++at)
    defines[tune_.lists[at].first] = define_text(values_[at][set[at]]);
  return defines;
}

std::string set_text(const TuneSpace::Defines& defines) {
  std::string text;
  for (const auto& [name, value] : defines)
    text += fmt::format("{}{}={}", text.empty() ? "" : " ", name, value);
  return text;
}

}  // namespace tilecl::detail
