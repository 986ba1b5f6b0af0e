#include <numeric>
#include <tilecl/fourier.hpp>

#include "host/ops/fourier/table_rows.hpp"
#include "host/ops/numpy/families.hpp"

namespace tilecl::detail {
namespace {

/// By default over all the axes, or as many last ones as there are lengths.
void add_over_axes(const Rows& rows, const std::string& name,
                   Array (*transform)(const Array&, const Fft2Options&)) {
  rows.add(fmt::format("np.fft.{}n(a, s=None, axes=None, norm=None, ~out=None)", name),
           fmt::format("As {}, along all the axes or the given ones.", name), [=](const Call& call) {
             const Array x = call.array("a");
             Fft2Options options{call.has("s") ? call.integers("s") : Shape{}, {}, fft_norm_of(call)};
             options.axes.resize(call.has("s") ? options.s.size() : x.shape().size());
             std::iota(options.axes.begin(), options.axes.end(), -std::ssize(options.axes));
             options.axes = call.axes("axes").list().value_or(options.axes);
             return transform(x, options);
           });
}

/// A transform of a Hermitian signal is the other direction's of a real one, with that one's scaling.
FftOptions of_other_direction(const Call& call) {
  const FftNorm norm = fft_norm_of(call);
  return {call.has("n") ? std::optional(call.integer("n")) : std::nullopt, call.small_integer("axis"),
          norm == FftNorm::ortho     ? norm
          : norm == FftNorm::forward ? FftNorm::backward
                                     : FftNorm::forward};
}

Array shifted_spectrum(const Call& call, int direction) {
  const Array x = call.array("x");
  std::vector<int> axes;
  Shape shifts;
  for (const std::size_t axis : normal_axes(call.name(), call.axes("axes"), x.ndim(), false)) {
    axes.push_back(static_cast<int>(axis));
    shifts.push_back(direction * (x.shape()[axis] / 2));
  }
  return roll(x, shifts, axes);
}

void add_frequencies(const Rows& rows, std::string_view transform,
                     Array (*frequencies)(const Context&, std::int64_t, double)) {
  rows.add(fmt::format("np.fft.{}freq(n, d=1.0, ~device=None, *, dtype=None)", transform),
           fmt::format("The frequencies of {}, for n samples that lie d apart.", transform),
           [=](const Call& call) {
             const Array line = frequencies(call.context(), call.integer("n"), call.real("d"));
             return astype(line, call.dtype().value_or(line.dtype()));
           });
}

}  // namespace

void add_transforms(const Rows& rows) {
  const std::string of_lines = "(a, n=None, axis=-1, norm=None, ~out=None)";
  for (const auto& [name, transform] : {std::pair("fft", &fft2), std::pair("ifft", &ifft2),
                                        std::pair("rfft", &rfft2), std::pair("irfft", &irfft2)}) {
    rows.repeat(name, fmt::format("np.fft.{}{}", name, of_lines));
    rows.repeat(fmt::format("{}2", name),
                fmt::format("np.fft.{}2(a, s=None, axes=None, norm=None, ~out=None)", name));
    add_over_axes(rows, name, transform);
  }
  rows.add("np.fft.hfft" + of_lines, "The real spectrum of a Hermitian signal.", [](const Call& call) {
    const Array x = call.array("a");
    return rounded_to_half(irfft(conj(as_floats(x)), of_other_direction(call)), x.dtype());
  });
  rows.add("np.fft.ihfft" + of_lines, "The inverse of hfft.",
           [](const Call& call) { return conj(rfft(call.array("a"), of_other_direction(call))); });
  add_frequencies(rows, "fft", fftfreq);
  add_frequencies(rows, "rfft", rfftfreq);
  rows.add("np.fft.fftshift(x, axes=None)", "Moves the frequency 0 to the middle.",
           [](const Call& call) { return shifted_spectrum(call, 1); });
  rows.add("np.fft.ifftshift(x, axes=None)", "The inverse of fftshift.",
           [](const Call& call) { return shifted_spectrum(call, -1); });
}

}  // namespace tilecl::detail
