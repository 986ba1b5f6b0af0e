#include <tilecl/create.hpp>
#include <tilecl/signal.hpp>

#include "host/core/shape.hpp"
#include "host/ops/call/families.hpp"
#include "host/ops/signal/convolution.hpp"

namespace tilecl::detail {
namespace {

Value call_fftconvolve(const Call& call) {
  const Array a = call.array("in1");
  const Array b = call.array("in2");
  const std::string_view mode = call.choice("mode", {"full", "same", "valid"});
  if (a.ndim() != b.ndim())
    refuse("fftconvolve: the shapes {} and {} need as many axes", shape_text(a.shape()),
           shape_text(b.shape()));
  return a.size() == 0 || b.size() == 0 ? zeros(call.context(), {0})
                                        : convolved_by_fft(a, b, mode, call.axes("axes"));
}

FilterOptions filter_options(const Call& call) {
  return {call.small_integer("axis"), call.optional_array("zi")};
}

Value filter_result(const Call& call, const Filtered& result) {
  return call.has("zi") ? tuple_of({result.signal, result.state}) : result.signal;
}

}  // namespace

void add_signal(Table& table) {
  const Rows rows(table, "signal");
  rows.add("signal.fftconvolve(in1, in2, mode='full', axes=None)", "The convolution, by Fourier transforms.",
           call_fftconvolve);
  rows.add("signal.lfilter(b, a, x, axis=-1, zi=None)", "A recursive filter; with a state zi, (y, zf).",
           [](const Call& call) {
             return filter_result(
                 call, lfilter(call.array("b"), call.array("a"), call.array("x"), filter_options(call)));
           });
  rows.add("signal.sosfilt(sos, x, axis=-1, zi=None)", "A cascade of filters of the second order.",
           [](const Call& call) {
             return filter_result(call, sosfilt(call.array("sos"), call.array("x"), filter_options(call)));
           });
}

}  // namespace tilecl::detail
