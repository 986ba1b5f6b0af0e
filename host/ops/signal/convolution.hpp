#pragma once

#include <string_view>
#include <tilecl/array.hpp>

// A mode is "full", "same" or "valid". The operands have items.
namespace tilecl::detail {

/// Convolves each line along the last axis with the taps, as np.convolve does.
Array convolved_lines(const Array& lines, const Array& taps, std::string_view mode);
/// As scipy.signal.fftconvolve. The two have as many axes, and broadcast along the others.
Array convolved_by_fft(const Array& a, const Array& b, std::string_view mode, const Axes& axes);

}  // namespace tilecl::detail
