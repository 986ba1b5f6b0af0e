#include "runtime/device/limits.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <map>

#include "runtime/base/error.hpp"
#include "runtime/base/text.hpp"

namespace tilecl::runtime {
namespace {

struct Quantity {
  std::uint64_t Limits::*member;
  bool in_bytes;
  std::uint64_t least;  ///< Below it the smallest tile would not fit.
};

const std::map<std::string, Quantity> quantities{
    {"alloc", {&Limits::alloc, true, 1024}},          {"memory", {&Limits::memory, true, 16384}},
    {"host_memory", {&Limits::host_memory, true, 0}}, {"group", {&Limits::group, false, 1}},
    {"local", {&Limits::local, true, 1024}},          {"launch_groups", {&Limits::launch_groups, false, 1}},
    {"launch_ms", {&Limits::launch_ms, false, 1}},
};

const std::map<std::string, bool Limits::*> switches{{"fp64", &Limits::fp64},
                                                     {"vendor_paths", &Limits::vendor_paths},
                                                     {"clblast", &Limits::clblast},
                                                     {"clfft", &Limits::clfft},
                                                     {"vkfft", &Limits::vkfft}};

std::uint64_t parse_quantity(const std::string& name, const std::string& text, const Quantity& quantity) {
  static const std::map<std::string, double> units{
      {"", 1},         {"b", 1},    {"kib", 0x1p10}, {"mib", 0x1p20}, {"gib", 0x1p30},
      {"tib", 0x1p40}, {"kb", 1e3}, {"mb", 1e6},     {"gb", 1e9},     {"tb", 1e12}};
  double number = 0;
  const auto parsed = std::from_chars(text.data(), text.data() + text.size(), number);
  const auto unit = units.find(parsed.ptr);
  const bool well_formed = parsed.ec == std::errc{} && std::isfinite(number) && unit != units.end() &&
                           (quantity.in_bytes || (unit->first.empty() && number == std::floor(number)));
  if (!well_formed) {
    fail(Blame::request, "the limit {}={} needs {}", name, text,
         quantity.in_bytes ? "a size such as 512MiB or 2GiB" : "a whole number");
  }
  number *= unit->second;
  if (number < static_cast<double>(quantity.least)) {
    fail(Blame::request, "the limit {}={} is too low; give at least {}", name, text,
         quantity.in_bytes ? size_text(quantity.least) : std::to_string(quantity.least));
  }
  return static_cast<std::uint64_t>(std::min(number, 0x1p63));
}

[[noreturn]] void refuse_unknown(const std::string& name) {
  std::vector<std::string> names;
  names.reserve(quantities.size() + switches.size());
  for (const auto& entry : quantities) names.push_back(entry.first);
  for (const auto& entry : switches) names.push_back(entry.first);
  fail(Blame::request, "unknown limit '{}' (the limits are {}){}", name, fmt::join(names, ", "),
       suggestion(name, names));
}

}  // namespace

Limits lowered(Limits limits, std::string_view setting) {
  for (std::string item : setting_items(setting)) {
    std::erase(item, ' ');
    const std::size_t equals = item.find('=');
    const std::string name = item.substr(0, equals);
    const std::string text = equals == std::string::npos ? "" : item.substr(equals + 1);
    if (const auto quantity = quantities.find(name); quantity != quantities.end()) {
      std::uint64_t& limit = limits.*quantity->second.member;
      limit = std::min(limit, parse_quantity(name, text, quantity->second));
    } else if (const auto flag = switches.find(name); flag != switches.end()) {
      if (text != "on" && text != "off") fail(Blame::request, "the limit {}={} needs on or off", name, text);
      if (text == "off") limits.*flag->second = false;
    } else {
      refuse_unknown(name);
    }
  }
  return limits;
}

}  // namespace tilecl::runtime
