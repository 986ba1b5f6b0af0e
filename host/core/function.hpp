#pragma once

#include <complex>
#include <optional>
#include <string_view>

#include "host/core/types.hpp"

namespace tilecl::detail {

/// Holds any plain integer, and the exact result of an operation on two.
__extension__ using Wide = __int128;

/// The type in which a function computes, given its operands' promoted type.
enum class Computes {
  promoted,
  numeric,   ///< As promoted, but bool becomes int8.
  inexact,   ///< Integers become the narrowest float that serves them.
  quotient,  ///< Integers become float64.
  choice,    ///< As promoted, leaving out the first operand, which becomes bool.
};

/// Its result's type, given the type in which it computes. `bits` is the unsigned type of that size, and
/// `from_bits` a float that the caller names.
enum class Yields { same, boolean, real, complex, bits, from_bits };

/// OpenCL C for each kind of operand; empty where that kind is refused. {0}, {1} and {2} are the operands,
/// {t} is their type, {r} the type of its real part, and {u} the unsigned type in which it wraps.
struct KernelText {
  std::string_view boolean;
  std::string_view integer;
  std::string_view real;
  std::string_view complex;

  std::string_view of(Kind kind) const;
};

/// The function on plain numbers. An integer form that is missing or gives nothing defers to the real one.
struct PlainForm {
  std::optional<Wide> (*integer)(Wide, Wide) = nullptr;
  double (*real)(double, double) = nullptr;
  std::complex<double> (*complex)(std::complex<double>, std::complex<double>) = nullptr;
};

struct UserFunction;

/// An element-wise function or operator.
struct Function {
  std::string_view name;    ///< NumPy's.
  std::string_view symbol;  ///< Its operator in the job language, or empty if it is called by name.
  int arity;
  Computes computes;
  Yields yields;
  KernelText text;
  PlainForm plain;
  std::string_view summary;
  const UserFunction* user = nullptr;  ///< With it, only the name and the arity count.

  std::string_view label() const { return symbol.empty() ? name : symbol; }
};

/// Refuses a kind of operand that the function does not take.
[[noreturn]] void refuse_type(const Function& function, DType dtype);

}  // namespace tilecl::detail
