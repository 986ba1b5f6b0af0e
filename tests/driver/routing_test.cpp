#include <algorithm>
#include <complex>

#include "tests/support/support.hpp"

// Tables that pass the device, with indexes that are spread over all of them.

using namespace tilecl;

namespace {

using Integers = std::vector<std::int64_t>;

/// A window has 2,048 items of 8 bytes.
const Context& one_level() { return support::context("memory=256KiB"); }
/// A window has 128 such items, and a route has at most 16 ends, so these tables take two levels.
const Context& two_levels() { return support::context(support::tiny_limits); }

struct Case {
  const Context& context;
  std::int64_t table_size;
  std::int64_t index_count;
};

std::vector<Case> cases() { return {{one_level(), 70'001, 50'003}, {two_levels(), 5'003, 3'001}}; }

/// A third of them are one index, and none lies in the table's second quarter.
Integers skewed_indexes(std::int64_t count, std::int64_t table_size) {
  support::Random random(7);
  Integers indexes(count);
  for (std::int64_t& index : indexes) {
    index = random.one_in(3) ? 5 : random.between(0, table_size - 1);
    if (4 * index / table_size == 1) index = table_size - 1;
  }
  return indexes;
}

std::uint64_t launches_of(const Context& context, const std::function<void()>& work) {
  const std::uint64_t before = context.statistics().launches;
  work();
  return context.statistics().launches - before;
}

}  // namespace

TEST_CASE("routed indexes gather, with any shape and width of item") {
  for (const auto& [context, table_size, index_count] : cases()) {
    const Integers indexes = skewed_indexes(index_count - index_count % 7, table_size);
    const Array table = (arange(context, table_size) * 3).eval();
    const Array positions = reshape(array(context, indexes), {-1, 7});
    Integers expected = indexes;
    for (std::int64_t& item : expected) item *= 3;
    CHECK(table[positions].shape() == positions.shape());
    CHECK(table[positions].to_vector<std::int64_t>() == expected);
    const Array wide = astype(table, support::widest(DType::complex128)).eval();
    CHECK(astype(real(wide[positions]), DType::int64).to_vector<std::int64_t>() == expected);
  }
}

TEST_CASE("routed assignments keep the last of equal indexes, and the items that none names") {
  for (const auto& [context, table_size, index_count] : cases()) {
    const Integers indexes = skewed_indexes(index_count, table_size);
    Integers expected(table_size, -1);
    for (std::int64_t at = 0; at < index_count; ++at) expected[indexes[at]] = at;
    Array table = full(context, {table_size}, -1);
    table.assign({array(context, indexes)}, arange(context, index_count));
    CHECK(table.to_vector<std::int64_t>() == expected);

    // A chunk of bytes holds several windows.
    Array marks = zeros(context, {8 * table_size}, DType::uint8);
    marks.assign({8 * array(context, indexes)}, 1);
    Integers marked(8 * table_size);
    for (const std::int64_t index : indexes) marked[8 * index] = 1;
    CHECK(astype(marks, DType::int64).to_vector<std::int64_t>() == marked);
  }
}

TEST_CASE("routed ids are counted") {
  for (const auto& [context, table_size, index_count] : cases()) {
    const Integers ids = skewed_indexes(index_count, table_size);
    Integers expected(2 * table_size);
    for (const std::int64_t id : ids) ++expected[id];
    CHECK(bincount(array(context, ids), {.minlength = 2 * table_size}).to_vector<std::int64_t>() == expected);
  }
}

TEST_CASE("routed keys are found, also among equal items that span windows") {
  for (const auto& [context, table_size, index_count] : cases()) {
    Integers sorted = skewed_indexes(table_size, table_size);
    std::ranges::sort(sorted);
    Integers keys = skewed_indexes(index_count, table_size + 9);
    keys[0] = -1;
    Integers left;
    Integers right;
    for (const std::int64_t key : keys) {
      left.push_back(std::ranges::lower_bound(sorted, key) - sorted.begin());
      right.push_back(std::ranges::upper_bound(sorted, key) - sorted.begin());
    }
    const Array table = array(context, sorted);
    CHECK(searchsorted(table, array(context, keys)).to_vector<std::int64_t>() == left);
    CHECK(searchsorted(table, array(context, keys), Side::right).to_vector<std::int64_t>() == right);
  }
}

TEST_CASE("launches grow with the data, and not with its square") {
  const Context& context = one_level();
  const auto launches_for = [&](std::int64_t size) {
    const Array p = (arange(context, size) * 7919 % size).eval();
    Array r = zeros(context, {size}, DType::int64).eval();
    return std::array{launches_of(context, [&] { p[p].eval(); }),
                      launches_of(context, [&] { r.assign({p}, p); }),
                      launches_of(context, [&] { bincount(p).eval(); })};
  };
  const auto few = launches_for(32 * 2048);
  const auto many = launches_for(128 * 2048);
  for (std::size_t at = 0; at < few.size(); ++at) CHECK(many.at(at) < 5 * few.at(at));
}

TEST_CASE("indexes that stay near each other are not routed") {
  const Context& context = one_level();
  constexpr std::int64_t tiles = 64;
  const Array rising = arange(context, tiles * 2048).eval();
  CHECK(launches_of(context, [&] { rising[rising].eval(); }) <= 6 * tiles);
}

TEST_CASE("ids that there is no room to route meet every window instead") {
  const support::Variable no_spill("TILECL_SPILL_DIR", "/no/such/folder");
  const Context context({.limits = "memory=256KiB,host_memory=512KiB"});
  constexpr std::int64_t bins = 30'000;
  const Array counts = bincount(arange(context, 7 * bins) * 7919 % bins);
  CHECK(counts.to_vector<std::int64_t>() == Integers(bins, 7));
}
