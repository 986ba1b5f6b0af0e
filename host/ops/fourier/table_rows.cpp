#include "host/ops/fourier/table_rows.hpp"

#include "host/ops/call/families.hpp"

namespace tilecl::detail {
namespace {

void add_along_one(Table& table, const std::string& name, const char* summary,
                   Array (*transform)(const Array&, const FftOptions&)) {
  table.emplace_back("Fourier", name + "(x, n=None, *, axis=-1, norm='backward')", summary,
                     [=](const Call& call) {
                       FftOptions options{{}, call.small_integer("axis"), fft_norm_of(call)};
                       if (!call["n"].is_none()) options.n = call.integer("n");
                       return transform(call.array("x"), options);
                     });
}

void add_along_two(Table& table, const std::string& name,
                   Array (*transform)(const Array&, const Fft2Options&)) {
  table.emplace_back("Fourier", name + "2(x, s=None, *, axes=None, norm='backward')",
                     "As " + name + ", along the last two axes or the given ones; s holds their lengths.",
                     [=](const Call& call) {
                       Fft2Options options{.norm = fft_norm_of(call)};
                       if (!call["s"].is_none()) options.s = call.integers("s");
                       options.axes = call.axes("axes").list().value_or(options.axes);
                       return transform(call.array("x"), options);
                     });
}

}  // namespace

FftNorm fft_norm_of(const Call& call) {
  const Value& given = call["norm"];
  const std::string name = given.is_none() ? "backward" : to_string(given, call.label("norm"));
  if (name == "backward") return FftNorm::backward;
  if (name == "ortho") return FftNorm::ortho;
  if (name != "forward") refuse_value(call.label("norm"), "'backward', 'ortho' or 'forward'", given);
  return FftNorm::forward;
}

void add_fourier(Table& table) {
  add_along_one(table, "fft", "The discrete Fourier transform of each line, cut or padded to n items.", fft);
  add_along_one(table, "ifft", "The inverse of fft.", ifft);
  add_along_one(table, "rfft", "The first n // 2 + 1 frequencies of each real line.", rfft);
  add_along_one(table, "irfft", "The inverse of rfft; a signal of odd length needs n.", irfft);
  add_along_two(table, "fft", fft2);
  add_along_two(table, "ifft", ifft2);
  add_along_two(table, "rfft", rfft2);
  add_along_two(table, "irfft", irfft2);
  table.emplace_back(
      "Fourier", "fftfreq(n, d=1.0)", "The frequencies of fft, for n samples that lie d apart.",
      [](const Call& call) { return fftfreq(call.context(), call.integer("n"), call.real("d")); });
  table.emplace_back(
      "Fourier", "rfftfreq(n, d=1.0)", "The frequencies of rfft, for n samples that lie d apart.",
      [](const Call& call) { return rfftfreq(call.context(), call.integer("n"), call.real("d")); });
}

}  // namespace tilecl::detail
