#pragma once

#include <doctest/doctest.h>

#include <filesystem>
#include <functional>
#include <optional>
#include <random>
#include <string>
#include <tilecl/tilecl.hpp>

namespace support {

/// Buffers of 256 float32 items, so that small data takes every tiling path.
inline constexpr const char* tiny_limits = "alloc=1KiB,memory=16KiB,launch_groups=3";

/// Shared by the tests of one process, so that each kernel is loaded once.
const tilecl::Context& context(const std::string& limits = {}, const std::string& tuning = {});

bool has_fp64();
/// Says why, for a test that then returns.
bool skips_without_fp64();
/// A type of double precision, or that of single where the device has no fp64; and the tolerance for it.
tilecl::DType widest(tilecl::DType dtype);
inline std::string widest_real() { return has_fp64() ? "float64" : "float32"; }
inline double tolerance(double in_double, double in_single) { return has_fp64() ? in_double : in_single; }

/// Both kernel shapes, each with and without tiny limits.
std::vector<tilecl::Context> every_context();

/// Those, and last one whose scans look back, in groups small enough to need several anchors.
std::vector<tilecl::Context> scanning_contexts();

/// An expression's value as JSON, and the same after its type if it is an array.
std::string json_of(const std::string& expression, const tilecl::Values& names = {});
std::string typed_json_of(const std::string& expression, const tilecl::Values& names = {});

/// Checks that the work throws this kind of error, whose message holds all the words.
void check_error(const std::function<void()>& work, const std::vector<std::string>& words,
                 tilecl::ErrorKind kind = tilecl::ErrorKind::usage);
void check_refused(const std::string& expression, const std::vector<std::string>& words);

class Random {
 public:
  explicit Random(unsigned seed) : engine_(seed) {}
  /// Both ends included.
  std::int64_t between(std::int64_t low, std::int64_t high) {
    return std::uniform_int_distribution(low, high)(engine_);
  }
  bool one_in(int count) { return between(1, count) == 1; }
  std::vector<float> floats(std::int64_t count);
  std::mt19937& engine() { return engine_; }

 private:
  std::mt19937 engine_;
};

/// From $TILECL_TEST_SEED on, one for every `cost` of the $TILECL_TEST_ROUNDS, which are 60 by default.
std::vector<unsigned> seeds(unsigned cost);

/// A new folder, removed at the end.
class Folder {
 public:
  Folder();
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  ~Folder();

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(const std::string& name) const { return path_ / name; }
  std::filesystem::path write(const std::string& name, const std::string& content) const;
  std::string read(const std::string& name) const;
  /// Sorted.
  std::vector<std::string> names() const;

 private:
  std::filesystem::path path_;
};

/// Sets an environment variable until the end of the scope.
class Variable {
 public:
  Variable(const char* name, const std::string& value);
  Variable(const Variable&) = delete;
  Variable& operator=(const Variable&) = delete;
  ~Variable();

 private:
  const char* name_;
  std::optional<std::string> before_;
};

}  // namespace support
