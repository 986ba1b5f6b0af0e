#pragma once

#include <tilecl/array.hpp>

// NumPy's discrete Fourier transforms, of any length. One line has to fit the device.
namespace tilecl {

/// The direction that divides by the length; with `ortho`, both divide by its square root.
enum class FftNorm { backward, ortho, forward };

struct FftOptions {
  std::optional<std::int64_t> n{};  ///< The signal's length, to which a line is cut or padded with zeros.
  int axis = -1;
  FftNorm norm = FftNorm::backward;
};

TILECL_API Array fft(const Array& x, const FftOptions& options = {});
TILECL_API Array ifft(const Array& x, const FftOptions& options = {});
/// The first n / 2 + 1 frequencies of a real signal.
TILECL_API Array rfft(const Array& x, const FftOptions& options = {});
/// The signal is taken to have an even length unless `n` is given.
TILECL_API Array irfft(const Array& x, const FftOptions& options = {});

struct Fft2Options {
  Shape s{};  ///< As FftOptions::n, for each of the axes.
  std::vector<int> axes{-2, -1};
  FftNorm norm = FftNorm::backward;
};

TILECL_API Array fft2(const Array& x, const Fft2Options& options = {});
TILECL_API Array ifft2(const Array& x, const Fft2Options& options = {});
TILECL_API Array rfft2(const Array& x, const Fft2Options& options = {});
TILECL_API Array irfft2(const Array& x, const Fft2Options& options = {});

// The frequencies of fft() and rfft(), for n samples that lie `spacing` apart.
TILECL_API Array fftfreq(const Context& context, std::int64_t n, double spacing = 1);
TILECL_API Array rfftfreq(const Context& context, std::int64_t n, double spacing = 1);

}  // namespace tilecl
