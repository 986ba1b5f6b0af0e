// Sums the values by their keys in integers, whose atomic additions give the same bits in any order.
//
// A value times `scale` is less than `base` in size. It is split into digits of that base, and each digit
// goes to a table of its own. Digits that are 0, as most low ones are, cost no access. With IS_WHOLE, the
// values are integers and there is one table.

#include "lib/totals.cl"

typedef struct {
  global ulong* tables;
  uint bins;
  value_t scale;
  value_t base;
  // The leading digits of a run of one key are added up first, so that they do not all wait for one address.
  uint run_bin;
  ulong run_digits;
} Visitor;

INLINE void visit(Visitor* sums, Item item, uint index) {
  if ((ulong)item.key >= sums->bins) return;
  const uint bin = item.key;
  if (bin != sums->run_bin) {
    add_to_total(&sums->tables[sums->run_bin], sums->run_digits);
    sums->run_bin = bin;
    sums->run_digits = 0;
  }
#if IS_WHOLE
  sums->run_digits += item.value;
#else
  value_t rest = item.value * sums->scale;
  long digit = rest;
  sums->run_digits += digit;
  for (uint at = bin + sums->bins; rest != digit; at += sums->bins) {
    rest = (rest - digit) * sums->base;
    digit = rest;
    add_to_total(&sums->tables[at], digit);
  }
#endif
}

#include "lib/walk.cl"

KERNEL void exact_sums(uint first_group, uint packs, uint span_size, global ulong* tables, uint bins,
                       value_t scale, value_t base, PARAMETERS) {
  const Operands operands = {ARGUMENTS};
  const uint begin = (first_group + get_group_id(0)) * span_size;
  Visitor visitor = {tables, bins, scale, base, 0, 0};
  walk_packs(&operands, begin, min(begin + span_size, packs), &visitor);
  add_to_total(&tables[visitor.run_bin], visitor.run_digits);
}
