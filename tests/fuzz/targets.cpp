#include "tests/fuzz/targets.hpp"

#include <sys/mman.h>

#include <tilecl/io.hpp>
#include <tilecl/job.hpp>

#include "host/context/opening.hpp"
#include "host/graph/node.hpp"
#include "host/io/npy_header.hpp"
#include "host/io/table/input.hpp"
#include "host/job/language/interpreter.hpp"

namespace fuzz {
namespace {

using namespace tilecl;
using namespace std::string_literals;

const Context& dry() {
  static const Context context = detail::dry_context();
  return context;
}

void expression(std::string_view text) {
  try {
    evaluate(dry(), text, {{"n", 3}});
  } catch (const detail::ValueUnknown&) {
    // It is valid as far as can be told without a device.
  }
}

/// Only parsed, since checking it would open the paths that it names.
void job(std::string_view text) { Job::from_text(text); }

void npy_header(std::string_view bytes) {
  detail::read_npy_header("x.npy", bytes.size(), [&](std::uint64_t at, std::span<std::byte> piece) {
    if (bytes.copy(reinterpret_cast<char*>(piece.data()), piece.size(), at) < piece.size())
      throw std::logic_error("read past the end");
  });
}

/// The first byte chooses the options.
void table(std::string_view bytes) {
  if (bytes.empty()) return;
  const auto is_set = [&](int bit) { return (bytes[0] >> bit & 1) != 0; };
  LoadOptions options{.ragged = is_set(0)};
  if (is_set(2)) options.dtype = is_set(3) ? DType::complex64 : DType::int16;
  if (is_set(3) && !is_set(2)) options.columns = {"a", -1};
  if (is_set(4)) options.header = is_set(5);
  if (is_set(6)) options.skip_rows = 1;
  if (is_set(7)) options.encoding = "utf-8";

  const runtime::File file(memfd_create("table", 0), "table");
  file.write(0, std::as_bytes(std::span(bytes.substr(1))));
  detail::table::Dictionary labels;
  detail::Engine& engine = *detail::engine_of(dry());
  engine.locked([&] {
    const detail::InputFile input(fmt::format("/proc/self/fd/{}", file.descriptor()));
    detail::table::read(input, engine, options, is_set(1) ? &labels : nullptr);
  });
}

}  // namespace

const std::vector<Target>& targets() {
  static const std::vector<Target> all{
      {"expression",
       expression,
       {"sum(ones((n, 4))[1:, ::-2].T ** 2, axis=0) if 1 < n <= 3 and not False else 'no'",
        "reshape(arange(0x10, 1e2, dtype=float32), [-1, 2])[..., None].shape, ~n // -2 % 5 << 1, 2.5j"}},
      {"job",
       job,
       {R"json({"version": 1, "params": {"n": [1, 2]}, /* note */ "print": ["y"],
          "inputs": {"x": {"path": "x.csv", "columns": ["a", 0], "labels": "w"},
                     "y": {"default": "ones(n)", "shape": [-1], "delimiter": ";"}},
          "outputs": {"x": {"path": "o.csv", "labels": "w"}}})json",
        R"json({"version": 1, "functions": {"source": "f.cl", "names": ["f"]}, "steps": ["a, b = 1, 2",
          {"for": "i", "range": [0, "b"], "steps": [{"while": "a < 2", "steps": ["a[i] = f(b)"]}]},
          {"if": "a", "steps": [], "else": ["assert b, 'no'"]},
          {"kernel": "k", "source": ["k.cl"], "args": ["a", {"local": 4}], "global": [1],
           "blocks": {"arrays": ["a"], "halo": 1}}]})json"}},
      {"npy",
       npy_header,
       {"\x93NUMPY\1\0\x3B\0{'descr': '<i2', 'fortran_order': False, 'shape': (2, 1), }\1\0\2\0"s}},
      {"table",
       table,
       {"\0Title\n\n# note\na;b;c\r\n1,5;\"x\n\"\"y\";NA\r\n1.234,5;z;-2e3\r\n;;\r\n"s,
        "\10sep=,\na,b,\n1.5,2,\n#N/A,4,\n", "\3fig pear\n\n'=x \"a b\"\n", "\14 a  b\n(1+2j) -3.5D+01\n"}},
  };
  return all;
}

bool accepts(const Target& target, std::string_view bytes) {
  try {
    target.parse(bytes);
    return true;
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::usage) throw;
    return false;
  }
}

}  // namespace fuzz
