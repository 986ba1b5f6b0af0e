#include "host/ops/linalg/clblast_adapter.hpp"

#include <clblast.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <climits>
#include <map>

#include "host/ops/linalg/product_check.hpp"
#include "host/ops/linalg/tuning.hpp"
#include "runtime/base/arithmetic.hpp"
#include "runtime/device/process.hpp"

namespace tilecl::detail {
namespace {

using Parameters = std::unordered_map<std::string, std::size_t>;

/// CLBlast lets the standard library's exceptions through.
template <class Call>
void checked(Call call) {
  runtime::check_compiler_exists();
  clblast::StatusCode status{};
  try {
    status = call();
  } catch (const std::exception& error) {
    throw runtime::LibraryError(fmt::format("CLBlast failed: {}", error.what()));
  }
  runtime::check_status("CLBlast", static_cast<int>(status));
}

clblast::Precision precision_of(DType dtype) {
  using enum clblast::Precision;
  if (kind_of(dtype) == Kind::real) return needs_fp64(dtype) ? kDouble : kSingle;
  return needs_fp64(dtype) ? kComplexDouble : kComplexSingle;
}

/// CLBlast's parameters belong to the process, so the program's own are put back afterwards.
class Override {
 public:
  Override(const runtime::Device& device, DType dtype, const char* kernel, const Parameters& parameters)
      : device_(static_cast<cl_device_id>(device.handles().device)),
        precision_(precision_of(dtype)),
        kernel_(kernel) {
    checked([&] { return clblast::RetrieveParameters(device_, kernel_, precision_, before_); });
    checked([&] { return clblast::OverrideParameters(device_, kernel_, precision_, parameters); });
  }
  Override(const Override&) = delete;
  Override& operator=(const Override&) = delete;
  ~Override() { clblast::OverrideParameters(device_, kernel_, precision_, before_); }

 private:
  cl_device_id device_;
  clblast::Precision precision_;
  std::string kernel_;
  Parameters before_;
};

/// A matrix as column-major BLAS sees it.
struct BlasMatrix {
  explicit BlasMatrix(const Matrix& matrix)
      : memory(static_cast<cl_mem>(runtime::native_handle(matrix.buffer))), offset(matrix.offset) {
    const bool is_by_columns = !matrix.is_conjugate && (matrix.rows == 1 || matrix.row_step == 1) &&
                               (matrix.columns == 1 || matrix.column_step >= matrix.rows);
    transpose = is_by_columns         ? clblast::Transpose::kNo
                : matrix.is_conjugate ? clblast::Transpose::kConjugate
                                      : clblast::Transpose::kYes;
    lead =
        is_by_columns ? std::max(matrix.column_step, matrix.rows) : std::max(matrix.row_step, matrix.columns);
  }

  cl_mem memory;
  std::size_t offset;
  std::size_t lead;
  clblast::Transpose transpose;
};

/// One set of parameters for CLBlast's large GEMM kernel.
class Gemm {
 public:
  Gemm(runtime::Device& device, DType dtype, Parameters parameters)
      : device_(device),
        dtype_(dtype),
        parameters_(std::move(parameters)),
        granule_(std::max({at("MWG"), at("NWG"), at("KWG") * at("KREG")})) {}

  bool is_usable() const {
    if (!keeps_limits()) return false;
    const ProductCheck check(device_, dtype_);
    const std::string key = fmt::format("CLBlast {}.{}.{} {} {} {}", CLBLAST_VERSION_MAJOR,
                                        CLBLAST_VERSION_MINOR, CLBLAST_VERSION_PATCH, name_of(dtype_),
                                        check.side(), std::map(parameters_.begin(), parameters_.end()));
    return check.side() > 0 && device_.passes(key, [&] { return check.accepts(*this); });
  }

  void operator()(const Product& product) const {
    const Override tiles(device_, dtype_, "Xgemm", parameters_);
    // Its other kernel is for sizes that ours takes, and would need a check of its own.
    const Override choice(device_, dtype_, "GemmRoutine", {{"XGEMM_MIN_INDIRECT_SIZE", 0}});
    enqueue_in_parts(BlasMatrix(product.result).transpose == clblast::Transpose::kNo ? product
                                                                                     : product.transposed());
  }

 private:
  std::int64_t at(const char* name) const { return static_cast<std::int64_t>(parameters_.at(name)); }

  std::int64_t scratch_limit() const {
    const auto bytes =
        static_cast<std::int64_t>(std::min(device_.limits().alloc, device_.limits().memory / 5));
    // CLBlast narrows sizes and offsets to int.
    return std::min<std::int64_t>(bytes / item_bytes(dtype_), INT_MAX);
  }

  bool keeps_limits() const {
    // Of the kernels that pad and transpose.
    constexpr std::uint64_t largest_group = 256;
    const runtime::Limits& limits = device_.limits();
    const std::uint64_t local =
        (at("SA") * at("MWG") + at("SB") * at("NWG")) * at("KWG") * item_bytes(dtype_);
    return limits.launch_groups == runtime::unlimited && limits.local >= local &&
           limits.group >= std::max<std::uint64_t>(at("MDIMC") * at("NDIMC"), largest_group) &&
           3 * granule_ * granule_ <= scratch_limit();
  }

  /// Halves the product until padded copies of its three matrices fit one buffer.
  void enqueue_in_parts(const Product& product) const {
    const auto& [left, right, result, update] =
        std::tie(product.left, product.right, product.result, product.update);
    const std::int64_t rows = round_up(result.rows, granule_);
    const std::int64_t columns = round_up(result.columns, granule_);
    const std::int64_t depth = round_up(left.columns, granule_);
    if (const std::int64_t items = rows * columns + (rows + columns) * depth; items <= scratch_limit())
      return enqueue(product, device_.allocate(items * item_bytes(dtype_)));

    const std::int64_t longest = std::max({rows, columns, depth});
    const std::int64_t half = round_up(longest / 2, granule_);
    for (const std::int64_t first : {std::int64_t{0}, half}) {
      const auto half_of = [&](const Matrix& matrix) {
        return matrix.rows_from(first, std::min(half, matrix.rows - first));
      };
      const auto side_of = [&](const Matrix& matrix) { return half_of(matrix.transposed()).transposed(); };
      if (longest == columns) {
        enqueue_in_parts({left, side_of(right), side_of(result), update});
      } else if (longest == rows) {
        enqueue_in_parts({half_of(left), right, half_of(result), update});
      } else {
        enqueue_in_parts({side_of(left), half_of(right), result,
                          first > 0 && update == Update::replace ? Update::add : update});
      }
    }
  }

  /// Without `scratch`, CLBlast would allocate outside the pool's budget.
  void enqueue(const Product& product, const runtime::Buffer& scratch) const {
    const auto enqueue_bands = [&](std::int64_t first_band, std::int64_t bands) {
      const std::int64_t first = first_band * granule_;
      const std::int64_t width = std::min(bands * granule_, product.result.columns - first);
      const Product part{product.left, product.right.columns_from(first, width),
                         product.result.columns_from(first, width), product.update};
      with_type(dtype_, [&]<class T>(T /*zero*/) {
        if constexpr (!std::is_integral_v<T>) checked([&] { return call<T>(part, scratch); });
      });
    };
    device_.launch({fmt::format("CLBlast's GEMM of {}", name_of(dtype_)),
                    {product.left.buffer, product.right.buffer, product.result.buffer, scratch},
                    divide_up(product.result.columns, granule_),
                    product.cost(),
                    product.bytes(),
                    enqueue_bands});
  }

  template <class T>
  clblast::StatusCode call(const Product& product, const runtime::Buffer& scratch) const {
    auto* queue = static_cast<cl_command_queue>(device_.handles().queue);
    const BlasMatrix a(product.left);
    const BlasMatrix b(product.right);
    const BlasMatrix c(product.result);
    return clblast::Gemm(clblast::Layout::kColMajor, a.transpose, b.transpose, product.result.rows,
                         product.result.columns, product.left.columns,
                         T(product.update == Update::subtract ? -1 : 1), a.memory, a.offset, a.lead, b.memory,
                         b.offset, b.lead, T(product.update == Update::replace ? 0 : 1), c.memory, c.offset,
                         c.lead, &queue, nullptr, static_cast<cl_mem>(runtime::native_handle(scratch)));
  }

  runtime::Device& device_;
  DType dtype_;
  Parameters parameters_;
  std::int64_t granule_;  ///< A multiple of a tile's sides.
};

/// Nothing if the tuning has no set for the type, or one whose kernel would stray outside its tiles.
std::optional<Parameters> tuned_parameters(const runtime::Tuning& tuning, DType dtype) {
  if (kind_of(dtype) == Kind::complex) return std::nullopt;
  const auto value = [&](std::int64_t single, std::int64_t twice) {
    return static_cast<std::size_t>(power_below(needs_fp64(dtype) ? twice : single));
  };
  const std::size_t rows = value(tuning[tunables::sgemm_rows], tuning[tunables::dgemm_rows]);
  const std::size_t columns = value(tuning[tunables::sgemm_columns], tuning[tunables::dgemm_columns]);
  const std::size_t depth = value(tuning[tunables::sgemm_depth], tuning[tunables::dgemm_depth]);
  const std::size_t down = value(tuning[tunables::sgemm_group_rows], tuning[tunables::dgemm_group_rows]);
  const std::size_t across =
      value(tuning[tunables::sgemm_group_columns], tuning[tunables::dgemm_group_columns]);
  const std::size_t lanes = value(tuning[tunables::sgemm_lanes], tuning[tunables::dgemm_lanes]);
  if (rows < down * lanes || columns < across * lanes || depth < std::max({down, across, std::size_t{2}}))
    return std::nullopt;
  return Parameters{{"GEMMK", 0},      {"KREG", 1},       {"MWG", rows},   {"NWG", columns},
                    {"KWG", depth},    {"KWI", 2},        {"MDIMA", down}, {"MDIMC", down},
                    {"NDIMB", across}, {"NDIMC", across}, {"VWM", lanes},  {"VWN", lanes},
                    {"SA", 1},         {"SB", 1},         {"STRM", 1},     {"STRN", 1}};
}

class Clblast : public runtime::Attachment {
 public:
  explicit Clblast(runtime::Device& device) : device_(device) {}

  /// Its cache would keep the device's context alive.
  ~Clblast() override {
    const auto lock = runtime::lock_libraries();
    clblast::ClearCache();
  }

  /// The tuning's set, else CLBlast's own.
  const std::optional<Gemm>& gemm_for(DType dtype) {
    if (const auto known = chosen_.find(dtype); known != chosen_.end()) return known->second;
    Parameters stock;
    checked([&] {
      return clblast::RetrieveParameters(static_cast<cl_device_id>(device_.handles().device), "Xgemm",
                                         precision_of(dtype), stock);
    });
    for (const auto& parameters : {tuned_parameters(device_.tuning(), dtype), std::optional(stock)}) {
      if (!parameters) continue;
      if (const Gemm gemm(device_, dtype, *parameters); gemm.is_usable())
        return chosen_.emplace(dtype, gemm).first->second;
    }
    return chosen_[dtype];
  }

 private:
  runtime::Device& device_;
  std::map<DType, std::optional<Gemm>> chosen_;
};

}  // namespace

bool multiply_on_clblast(runtime::Device& device, const Product& product) {
  if (!device.limits().clblast) return false;
  const auto lock = runtime::lock_libraries();
  const std::optional<Gemm>& gemm = device.attachment<Clblast>().gemm_for(product.result.dtype);
  if (!gemm) return false;
  for (std::int64_t number = 0; number < product.result.count; ++number)
    (*gemm)(
        {product.left.only(number), product.right.only(number), product.result.only(number), product.update});
  return true;
}

}  // namespace tilecl::detail
