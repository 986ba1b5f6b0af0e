#include <fmt/ranges.h>

#include <fstream>
#include <nlohmann/json.hpp>
#include <set>

// Debian 12's valijson has nlohmann ask whether its containers convert to JSON before their iterators are
// complete, which GCC 16 refuses. A serializer without members settles the question. They alone lack a
// value_type.
template <class T>
concept ValijsonContainer = requires {
  typename T::const_iterator;
}
&&!requires { typename T::value_type; };
template <ValijsonContainer T>
struct nlohmann::adl_serializer<T> {};

#include <valijson/adapters/nlohmann_json_adapter.hpp>
#include <valijson/schema_parser.hpp>
#include <valijson/validator.hpp>

#include "tests/support/support.hpp"

using nlohmann::json;
using valijson::adapters::NlohmannJsonAdapter;

namespace {

json parsed(const std::filesystem::path& path) {
  return json::parse(std::ifstream(path), nullptr, true, true);
}

const json& schema() {
  static const json text = parsed(SOURCE_FOLDER "/docs/job.schema.json");
  return text;
}

bool is_valid(const json& job) {
  valijson::Schema rules;
  valijson::SchemaParser().populateSchema(NlohmannJsonAdapter(schema()), rules);
  return valijson::Validator().validate(rules, NlohmannJsonAdapter(job), nullptr);
}

/// The parser's complaint, or nothing.
std::string complaint(const json& job) {
  try {
    tilecl::Job::from_text(job.dump());
    return {};
  } catch (const tilecl::Error& error) {
    return error.what();
  }
}

/// One object of each kind that the schema defines.
const json full_job = json::parse(R"({
  "version": 1, "functions": {"source": "f.cl", "names": ["f"]}, "inputs": {"x": {"dtype": "category"}}, "outputs": {"x": {"path": "x.csv"}},
  "steps": [{"for": "i", "range": [1], "steps": []}, {"while": "x", "steps": []}, {"if": "x", "steps": []},
            {"kernel": "k", "source": "k.cl", "global": 1, "args": [{"in": "x"}, {"image": "x", "normalized": true}, {"sampler": {"filter": "linear"}}, {"struct": [{"vector": "x"}]}], "tune": {"N": [1]}, "blocks": {"arrays": ["x"]}},
            {"for": "r", "in": "[1]", "steps": []}, {"print": ["x"]}, {"save": {"x": {"path": "{r}.npy"}}}]})");

const std::map<std::string, std::string> places{{"functions", "/functions"},
                                                {"input", "/inputs/x"},
                                                {"output", "/outputs/x"},
                                                {"for", "/steps/0"},
                                                {"while", "/steps/1"},
                                                {"if", "/steps/2"},
                                                {"kernel", "/steps/3"},
                                                {"print", "/steps/5"},
                                                {"save", "/steps/6"},
                                                {"argument", "/steps/3/args/0"},
                                                {"blocks", "/steps/3/blocks"},
                                                {"image", "/steps/3/args/1"},
                                                {"sampler", "/steps/3/args/2/sampler"},
                                                {"field", "/steps/3/args/3/struct/0"},
                                                {"", ""}};

const json& rules_for(const std::string& kind) {
  return kind.empty() ? schema() : schema()["definitions"][kind];
}

}  // namespace

TEST_CASE("the schema and the parser know the same keys") {
  REQUIRE(complaint(full_job).empty());
  REQUIRE(is_valid(full_job));
  for (const auto& place : places) {
    CAPTURE(place.first);
    json job = full_job;
    job[json::json_pointer(place.second)]["unheard-of"] = 1;
    CHECK(!is_valid(job));
    const std::string message = complaint(job);
    const std::size_t start = message.find("the keys are ") + 13;
    std::istringstream list(message.substr(start, message.find(')', start) - start));
    std::set<std::string> parsers;
    for (std::string key; std::getline(list >> std::ws, key, ',');) parsers.insert(key);
    std::set<std::string> schemas;
    for (const auto& property : rules_for(place.first)["properties"].items()) schemas.insert(property.key());
    CHECK(fmt::format("{}", fmt::join(parsers, " ")) == fmt::format("{}", fmt::join(schemas, " ")));
  }
}

TEST_CASE("they require the same keys") {
  for (const auto& place : places) {
    const json::json_pointer pointer(place.second);
    for (const auto& entry : full_job[pointer].items()) {
      if (entry.key() == "inputs") continue;
      json job = full_job;
      job[pointer].erase(entry.key());
      CAPTURE(job.dump());
      CHECK(is_valid(job) == complaint(job).empty());
    }
  }
}

TEST_CASE("they take the same values for a file's options") {
  const json values = json::parse(R"(["x", "int8", "category", true, 1, -1, 1.5, null, ["x"], [1], {}])");
  for (const char* kind : {"input", "output"}) {
    for (const auto& property : rules_for(kind)["properties"].items()) {
      for (const json& value : values) {
        json job = full_job;
        job[json::json_pointer(places.at(kind))][property.key()] = value;
        CAPTURE(job.dump());
        // What a string means is more than a schema can tell.
        CHECK((is_valid(job) == complaint(job).empty() || (value.is_string() && is_valid(job))));
      }
    }
  }
}

TEST_CASE("the examples are valid") {
  int jobs = 0;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(SOURCE_FOLDER "/examples")) {
    if (entry.path().filename() != "job.json") continue;
    CAPTURE(entry.path());
    CHECK(is_valid(parsed(entry.path())));
    ++jobs;
  }
  CHECK(jobs > 0);
}
