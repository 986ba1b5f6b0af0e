#include <fmt/format.h>

#include <clocale>
#include <complex>
#include <locale>
#include <numbers>

#include "tests/support/driver.hpp"
#include "tests/support/program.hpp"

using namespace tilecl;
using support::check_error;
using support::check_refused;
using support::context;
using support::json_of;

namespace {

using Complex = std::complex<double>;

/// Items of the shape (outer, length, inner), and their transforms along the middle axis by definition.
struct Signal {
  Signal(const Shape& shape, bool is_real)
      : shape(shape), items(shape[0] * shape[1] * shape[2]), spectra(items.size()) {
    support::Random random(1);
    for (Complex& item : items) item = Complex(random.between(-9, 9), is_real ? 0 : random.between(-9, 9));
    const std::int64_t length = shape[1];
    for (std::int64_t at = 0; at < std::ssize(items); ++at) {
      const std::int64_t k = at / shape[2] % length;
      for (std::int64_t j = 0; j < length; ++j)
        spectra[at] += items[at + (j - k) * shape[2]] *
                       std::polar(1.0, -2 * std::numbers::pi * (j * k % length) / length);
    }
  }

  Array on(const Context& context) const {
    if (support::has_fp64()) return array(context, items, shape);
    return array(context, std::vector<std::complex<float>>(items.begin(), items.end()), shape);
  }

  /// Against the first items of each line of `expected`.
  void check(const Array& actual, const std::vector<Complex>& expected, std::int64_t kept) const {
    REQUIRE(actual.shape() == Shape{shape[0], kept, shape[2]});
    const double tolerance = actual.dtype() == DType::complex64 || !support::has_fp64() ? 1e-3 : 1e-10;
    std::int64_t wrong = 0;
    std::int64_t at = 0;
    for (const Complex& item : actual.to_vector<Complex>()) {
      const std::int64_t line_items = kept * shape[2];
      wrong += std::abs(item - expected[at / line_items * shape[1] * shape[2] + at % line_items]) < tolerance
                   ? 0
                   : 1;
      ++at;
    }
    CHECK(wrong == 0);
  }

  Shape shape;
  std::vector<Complex> items;
  std::vector<Complex> spectra;
};

void check_forward(const Context& on, const Shape& shape, DType dtype = DType::complex64) {
  const Signal signal(shape, false);
  signal.check(fft(astype(signal.on(on), dtype), {.axis = 1}), signal.spectra, shape[1]);
}

struct DecimalComma : std::numpunct<char> {
  char do_decimal_point() const override { return ','; }
};

}  // namespace

TEST_CASE("smooth and prime lengths, along rows and columns and in boxes") {
  check_forward(context(), {3, 60, 1});
  check_forward(context(), {2, 17, 3});
  check_forward(context(), {2, 12, 20});
  check_forward(context("alloc=4KiB,memory=64KiB"), {64, 16, 1});
}

TEST_CASE("lengths that are padded, in one pass and in several") {
  for (const std::int64_t length : {2039, 10007}) {
    CAPTURE(length);
    // The spectrum of an impulse has a closed form, and the definition would take length^2 terms.
    std::vector<std::complex<float>> impulses(2 * length);
    impulses[5] = impulses[length + 1234] = 1;
    const Array spectra = fft(array(context(), impulses, {2, length}));
    std::int64_t wrong = 0;
    std::int64_t at = 0;
    for (const Complex& item : spectra.to_vector<Complex>()) {
      const std::int64_t turns = (at < length ? 5 : 1234) * at % length;
      wrong += std::abs(item - std::polar(1.0, -2 * std::numbers::pi * turns / length)) < 1e-4 ? 0 : 1;
      ++at;
    }
    CHECK(wrong == 0);
  }
}

TEST_CASE("more lines than one enqueue may have") {
  const Array x = reshape(arange(context(), 1 << 23, DType::float32) % 5, {1 << 22, 2});
  CHECK(all(fft(x)[{Slice{}, 1}] == x[{Slice{}, 0}] - x[{Slice{}, 1}]).item<bool>());
}

TEST_CASE("real transforms of even and odd lengths, there and back") {
  for (const std::int64_t length : {1, 2, 5, 6, 8}) {
    CAPTURE(length);
    const Signal signal({2, length, 3}, true);
    const Array spectra = rfft(real(signal.on(context())), {.axis = 1});
    signal.check(spectra, signal.spectra, length / 2 + 1);
    signal.check(irfft(spectra, {length, 1}), signal.items, length);
  }
}

TEST_CASE("NumPy's conventions") {
  CHECK(json_of("fft([1, 2, 3], 2)") == "[[3.0, 0.0], [-1.0, 0.0]]");
  CHECK(json_of("real(fft([4], 2, norm='forward'))") == "[2.0, 2.0]");
  CHECK(json_of("real(fft2([[1, 2], [3, 4]]))") == "[[10.0, -2.0], [-4.0, 0.0]]");
  CHECK(json_of("round(irfft2(rfft2([[1, 2], [3, 4]], norm='ortho'), norm='ortho'), 5)") ==
        "[[1.0, 2.0], [3.0, 4.0]]");
  CHECK(json_of("fft(float32([1])).dtype, fft(int8([1])).dtype, rfft(zeros((0, 6))).shape") ==
        fmt::format(R"(["complex64", "{}", [0, 4]])", name_of(support::widest(DType::complex128))));
  CHECK(json_of("fftfreq(4), fftfreq(1), rfftfreq(4, 0.5)") ==
        "[[0.0, 0.25, -0.5, -0.25], [0.0], [0.0, 0.5, 1.0]]");
  check_refused("fft([])", {"at least 1"});
  check_refused("rfft(complex64([1]))", {"real", "complex64"});
  check_refused("fft([1], norm='x')", {"ortho"});
  check_error([] { fft(ones(context(support::tiny_limits), {4096})); }, {"fft", "4096", "alloc="});
}

TEST_CASE("clFFT, when it is forced") {
  check_forward(context("vkfft=off"), {3, 60, 1});
  check_forward(context("vkfft=off"), {2, 12, 20}, support::widest(DType::complex128));
  check_error([] { fft(ones(context("vkfft=off"), {17})); }, {"vkfft=off", "17"});
}

TEST_CASE("a library that skips its work is passed over") {
  const support::Folder cache;
  const support::Variable folder("TILECL_CACHE_DIR", cache.path());
  support::Driver driver;
  driver.watched_kernel = "VkFFT_main";
  driver.drops_watched = true;
  check_forward(Context({.tuning = "clfft_first=0"}), {3, 60, 1});
  CHECK(driver.watched_launches == 1);
  check_error(
      [] {
        check_forward(Context({.limits = "clfft=off"}), {3, 60, 1});
      },
      {"VkFFT", "fails its check"}, ErrorKind::machine);
}

TEST_CASE("a locale neither changes a result, nor is changed") {
  const std::locale before = std::locale::global(std::locale(std::locale::classic(), new DecimalComma));
  REQUIRE(std::setlocale(LC_ALL, "C.UTF-8") != nullptr);
  check_forward(Context({.tuning = "clfft_first=1"}), {3, 60, 1});
  CHECK(std::setlocale(LC_ALL, nullptr) == std::string("C.UTF-8"));
  std::locale::global(before);
}

TEST_CASE("a C locale with a decimal comma reaches neither library's kernels") {
  const support::Folder folder;
  if (shell(folder, "localedef --inputfile de_DE --charmap ISO-8859-1 ./comma").status != 0) {
    MESSAGE("skipped, as localedef cannot make a German locale; install the package locales");
    return;
  }
  const support::Variable locales("LOCPATH", folder.path());
  // A verdict of an earlier run must not stand in for this one's.
  const support::Variable cache("TILECL_CACHE_DIR", folder / "cache");
  const std::string before = std::setlocale(LC_NUMERIC, nullptr);
  REQUIRE(std::setlocale(LC_NUMERIC, "comma") != nullptr);
  for (const char* limits : {"vkfft=off", "clfft=off"})
    CHECK_NOTHROW(check_forward(Context({.limits = limits}), {3, 60, 1}));
  CHECK(std::localeconv()->decimal_point == std::string(","));
  std::setlocale(LC_NUMERIC, before.c_str());
}
