#include <numeric>
#include <set>

#include "host/ops/linalg/matrix_units.hpp"
#include "tests/support/support.hpp"

// Holds the positions of kernels/lib/matrix_units.cl against emulations of the vendors' instructions, which
// follow their manuals and know only registers.
using namespace tilecl;
using detail::Units;

namespace {

constexpr int most_items = 16;
constexpr int most_lanes = 64;

/// For each of a warp's work-items, the items of a fragment.
using Registers = std::vector<std::array<int, most_items>>;
using Square = std::array<std::array<int, 16>, 16>;

constexpr const char* source = R"(
#define INLINE static inline
#define JOIN_EXPANDED(a, b) a##b
#define JOIN(a, b) JOIN_EXPANDED(a, b)
#define VALUE float
#undef __AMDGCN__
#undef cl_intel_subgroup_matrix_multiply_accumulate
#include "lib/matrix_units.cl"

kernel void positions(global int* lefts, global int* rights, global int* sums, global int* shape) {
  const int own = get_local_id(0) * 16;
  for (int at = 0; at < LEFT_ITEMS; ++at) lefts[own + at] = left_position(at).across * 16 + left_position(at).term;
  for (int at = 0; at < RIGHT_ITEMS; ++at) rights[own + at] = right_position(at).across * 16 + right_position(at).term;
  for (int at = 0; at < UNIT_SUMS; ++at) sums[own + at] = sum_position(at).x * 16 + sum_position(at).y;
  if (own == 0) vstore8((int8)(WARP_SIZE, UNIT_ROWS, UNIT_COLUMNS, UNIT_RUN, UNIT_SUMS, 0, 0, 0), 0, shape);
})";

/// mma.m16n8k16, twice. Four neighbouring threads share a row, and each register holds two terms.
int nvidia_sum(const Registers& a, const Registers& b, int lane, int at) {
  const int lower_half = at % 4 / 2;
  const int column = lane % 4 * 2 + at % 2;
  int sum = 0;
  for (int k = 0; k < 16; ++k) {
    const int thread = k % 8 / 2;
    const int a_register = 2 * (k / 8) + lower_half;
    const int b_register = 2 * (at / 4) + k / 8;
    sum += a[lane / 4 * 4 + thread][2 * a_register + k % 2] * b[4 * column + thread][2 * b_register + k % 2];
  }
  return sum;
}

/// v_mfma_f32_16x16x16. Each 16 lanes hold four terms of the operands, and four rows of the sums.
int mfma_sum(const Registers& a, const Registers& b, int lane, int at) {
  int sum = 0;
  for (int k = 0; k < 16; ++k)
    sum += a[k / 4 * 16 + lane / 16 * 4 + at][k % 4] * b[k / 4 * 16 + lane % 16][k % 4];
  return sum;
}

/// v_wmma_f32_16x16x16 in a wave of 32. Its lower half gives the even rows, and its upper half the odd ones.
int wmma_sum(const Registers& a, const Registers& b, int lane, int at) {
  const int half = lane / 16;
  int sum = 0;
  for (int k = 0; k < 16; ++k) sum += a[16 * half + 2 * at + half][k] * b[lane][k];
  return sum;
}

/// matrix_mad_k16. Component m of `a`, across the sub-group, is row m.
template <int width>
int dpas_sum(const Registers& a, const Registers& b, int lane, int at) {
  constexpr int packed = 16 / width;
  int sum = 0;
  for (int k = 0; k < 16; ++k) sum += a[k / packed][at * packed + k % packed] * b[lane][k];
  return sum;
}

void check_units(Units units, int (*instruction)(const Registers&, const Registers&, int, int)) {
  const Context& on = support::context();
  const detail::UnitShape unit = detail::shape_of(units, 2);
  const Program program =
      Program::from_text(on, "#define UNITS " + std::to_string(static_cast<int>(units)) + source,
                         {.include = {SOURCE_FOLDER "/kernels"}});
  std::vector<Array> found(4, zeros(on, {most_lanes * most_items}, DType::int32));
  program.kernel("positions")({.global = {unit.warp_size}, .local = {unit.warp_size}}, found[0], found[1],
                              found[2], found[3]);
  const std::vector<int> shape = found[3].to_vector<int>();
  CHECK(Shape(shape.begin(), shape.begin() + 4) == Shape{unit.warp_size, unit.rows, unit.columns, unit.run});

  support::Random random(1);
  std::array<Square, 2> operands{};
  std::array<Registers, 2> fragments{Registers(most_lanes), Registers(most_lanes)};
  for (std::size_t side = 0; side < 2; ++side) {
    for (auto& line : operands.at(side)) std::ranges::generate(line, [&] { return random.between(-99, 99); });
    const std::vector<int> places = found[side].to_vector<int>();
    for (int at = 0; at < most_lanes * most_items; ++at)
      fragments.at(side)[at / most_items][at % most_items] =
          operands.at(side)[places[at] / 16][places[at] % 16];
  }
  const std::vector<int> places = found[2].to_vector<int>();
  std::set<int> covered;
  for (int lane = 0; lane < unit.warp_size; ++lane) {
    for (int at = 0; at < shape[4]; ++at) {
      const int place = *covered.insert(places[lane * most_items + at]).first;
      const auto& row = operands[0][place / 16];
      CHECK(instruction(fragments[0], fragments[1], lane, at) ==
            std::inner_product(row.begin(), row.end(), operands[1][place % 16].begin(), 0));
    }
  }
  CHECK(std::ssize(covered) == unit.rows * unit.columns);
}

}  // namespace

TEST_CASE("fragments lie as each vendor's instruction takes them") {
  check_units(Units::nvidia_mma, nvidia_sum);
  check_units(Units::amd_mfma, mfma_sum);
  check_units(Units::amd_wmma, wmma_sum);
  check_units(Units::intel_dpas_8, dpas_sum<8>);
  check_units(Units::intel_dpas_16, dpas_sum<16>);
}

TEST_CASE("a device's matrix units follow from what its driver says") {
  const auto on_rocm = [](const char* name) {
    return detail::half_units_of({.name = name,
                                  .vendor_name = {},
                                  .platform = "AMD Accelerated Parallel Processing",
                                  .driver = {},
                                  .type = runtime::DeviceType::gpu,
                                  .limits = {}});
  };
  CHECK(on_rocm("gfx942:sramecc+:xnack-") == Units::amd_mfma);
  CHECK(on_rocm("gfx1100") == Units::amd_wmma);
  CHECK(!on_rocm("gfx1030"));
  runtime::Description intel;
  intel.sub_group_widths = {16, 32};
  CHECK(!detail::half_units_of(intel));
  intel.has_intel_matrix_units = true;
  CHECK(detail::half_units_of(intel) == Units::intel_dpas_16);
  intel.limits.vendor_paths = false;
  CHECK(!detail::half_units_of(intel));
}
