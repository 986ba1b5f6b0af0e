#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <tilecl/kernel.hpp>

namespace tilecl {

namespace detail {
struct ProgramState;
}

struct ProgramOptions {
  std::map<std::string, std::string> defines{};  ///< Macros, and their text.
  std::vector<std::filesystem::path> include{};  ///< Where #include looks, after the file's own folder.
  std::string options{};  ///< For the compiler. Of these, only -D and -I reach fused functions.
};

/// The user's own OpenCL C, compiled for a context. A compile error names the user's file and line.
class TILECL_API Program {
 public:
  Program(const Context& context, const std::filesystem::path& path, const ProgramOptions& options = {});
  /// Joined in order.
  static Program from_files(const Context& context, const std::vector<std::filesystem::path>& paths,
                            const ProgramOptions& options = {});
  static Program from_text(const Context& context, std::string_view source,
                           const ProgramOptions& options = {});

  /// An unknown name is an error that lists the kernels.
  Kernel kernel(const std::string& name) const;

  /// Applies a function of scalars item by item, fused like a built-in one. The operands are broadcast and
  /// converted as in C, but never from float to integer. The result has the function's return type.
  Array call(const std::string& function, const std::vector<Operand>& operands) const;

 private:
  friend struct detail::ProgramState;
  explicit Program(std::shared_ptr<detail::ProgramState> state) : state_(std::move(state)) {}

  std::shared_ptr<detail::ProgramState> state_;
};

/// An associative operation on an array's type. It need not commute: `a` stands for the earlier items.
struct Operator {
  std::string combine{};             ///< OpenCL C, such as "a * b % 1000003" or "gcd(a, b)".
  std::string identity{};            ///< OpenCL C for the value that changes nothing.
  std::optional<Program> program{};  ///< Whose functions and macros both may use.
};

/// Combines the items in C order.
TILECL_API Array reduce(const Array& x, const Operator& operation, const Axes& axis = {},
                        bool keepdims = false);

}  // namespace tilecl
