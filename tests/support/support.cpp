#include "tests/support/support.hpp"

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <map>
#include <numeric>
#include <sstream>

#include "runtime/base/text.hpp"

namespace support {

const tilecl::Context& context(const std::string& limits, const std::string& tuning) {
  // Never destroyed: drivers may be gone before static objects are.
  static auto& contexts = *new std::map<std::pair<std::string, std::string>, tilecl::Context>;
  // tools/check-vendors puts a driver's own values in place of the test's choice of record.
  const std::string drivers = tilecl::runtime::environment("TILECL_TEST_TUNING");

  const bool keeps_record = drivers.empty() || tuning.starts_with("cpu");
  const std::string all =
      keeps_record ? tuning : "gpu," + drivers + ',' + tuning.substr(tuning.starts_with("gpu") ? 3 : 0);
  return contexts.try_emplace({limits, tuning}, tilecl::ContextOptions{.limits = limits, .tuning = all})
      .first->second;
}

bool has_fp64() { return context().devices()[0].fp64; }

bool skips_without_fp64() {
  if (!has_fp64()) MESSAGE("skipped, as the device has no fp64");
  return !has_fp64();
}

tilecl::DType widest(tilecl::DType dtype) {
  if (has_fp64()) return dtype;
  return dtype == tilecl::DType::complex128 ? tilecl::DType::complex64 : tilecl::DType::float32;
}

std::vector<tilecl::Context> every_context() {
  return {context({}, "cpu"), context(tiny_limits, "cpu"), context({}, "gpu"), context(tiny_limits, "gpu")};
}

std::vector<tilecl::Context> scanning_contexts() {
  std::vector<tilecl::Context> all = every_context();
  all.push_back(context({}, "gpu,look_back=1,scan_group=32,scan_steps=2"));
  return all;
}

std::string json_of(const std::string& expression, const tilecl::Values& names) {
  return to_json(evaluate(context(), expression, names));
}

std::string typed_json_of(const std::string& expression, const tilecl::Values& names) {
  const tilecl::Value value = evaluate(context(), expression, names);
  return (value.array() != nullptr ? std::string(name_of(value.array()->dtype())) + " " : "") +
         to_json(value);
}

void check_error(const std::function<void()>& work, const std::vector<std::string>& words,
                 tilecl::ErrorKind kind) {
  try {
    work();
    FAIL_CHECK("nothing was thrown");
  } catch (const tilecl::Error& error) {
    const std::string message = error.what();
    CAPTURE(message);
    CHECK(error.kind() == kind);
    for (const std::string& word : words) CHECK_MESSAGE(message.find(word) != std::string::npos, word);
  }
}

void check_refused(const std::string& expression, const std::vector<std::string>& words) {
  INFO(expression.substr(0, 100));
  check_error([&] { json_of(expression); }, words);
}

std::vector<float> Random::floats(std::int64_t count) {
  std::vector<float> items(count);
  for (float& item : items) item = static_cast<float>(engine_() >> 8) * 0x1p-24F;
  return items;
}

std::vector<unsigned> seeds(unsigned cost) {
  const auto setting = [](const char* name, unsigned usual) {
    const char* text = std::getenv(name);
    return text != nullptr ? static_cast<unsigned>(std::stoul(text)) : usual;
  };
  std::vector<unsigned> all((setting("TILECL_TEST_ROUNDS", 60) + cost - 1) / cost);
  std::iota(all.begin(), all.end(), setting("TILECL_TEST_SEED", 0));
  return all;
}

Folder::Folder() {
  std::string name = std::filesystem::temp_directory_path() / "tilecl test XXXXXX";
  REQUIRE(mkdtemp(name.data()) != nullptr);
  path_ = name;
}

Folder::~Folder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::filesystem::path Folder::write(const std::string& name, const std::string& content) const {
  std::ofstream(path_ / name, std::ios::binary) << content;
  return path_ / name;
}

std::string Folder::read(const std::string& name) const {
  return (std::ostringstream() << std::ifstream(path_ / name, std::ios::binary).rdbuf()).str();
}

std::vector<std::string> Folder::names() const {
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(path_))
    names.push_back(entry.path().filename());
  std::ranges::sort(names);
  return names;
}

Variable::Variable(const char* name, const std::string& value) : name_(name) {
  if (const char* before = std::getenv(name)) before_ = before;
  setenv(name, value.c_str(), 1);
}

Variable::~Variable() { before_ ? setenv(name_, before_->c_str(), 1) : unsetenv(name_); }

}  // namespace support
