// A panel is DEPTH terms of one operand in local memory, and a stage is the panels of both. A float that is
// cut into SLICES has a panel for each slice.
//
// In global memory an operand is contiguous along its terms (LEFT_ALONG_TERMS, RIGHT_ALONG_TERMS) or across
// them. Matrix units read either, so the lines of their panels run the same way. Plain units read across.

#define PLANES (SLICES > 1 ? SLICES : 1)
#define IS_SWIZZLED LOADS_LINES
// Padding keeps neighbouring lines in different banks.
#define PADDING (IS_SWIZZLED ? 0 : sizeof(staged_t) == 2 ? 8 : 4)

#define SIDE(is_left) ((is_left) ? ROWS : COLUMNS)
#define LIES_ALONG_TERMS(is_left) ((is_left) ? LEFT_ALONG_TERMS : RIGHT_ALONG_TERMS)
#define STAGED_ALONG_TERMS(is_left) (UNITS != PLAIN_UNITS && LIES_ALONG_TERMS(is_left))
#define PITCH(is_left) ((int)((STAGED_ALONG_TERMS(is_left) ? DEPTH : SIDE(is_left)) + PADDING))
#define PANEL_ITEMS(is_left) ((STAGED_ALONG_TERMS(is_left) ? SIDE(is_left) : DEPTH) * PITCH(is_left))
#define STAGE_ITEMS (PLANES * (PANEL_ITEMS(true) + PANEL_ITEMS(false)))

INLINE local staged_t* panel_of(local staged_t* stage, bool is_left, int slice) {
  return stage + (is_left ? 0 : PLANES * PANEL_ITEMS(true)) + slice * PANEL_ITEMS(is_left);
}

// A swizzle permutes a line's runs of 8 items, so that the same run of 8 lines meets all the banks.
INLINE uint offset_in_panel(bool is_left, Position at) {
  const uint line = STAGED_ALONG_TERMS(is_left) ? at.across : at.term;
  const uint within = STAGED_ALONG_TERMS(is_left) ? at.term : at.across;
  const uint runs = PITCH(is_left) < 64 ? PITCH(is_left) / 8 : 8;
  return line * PITCH(is_left) + (IS_SWIZZLED ? within ^ line / (8 / runs) % runs * 8 : within);
}

// Returns the address of `at`, moved on by whole units. The constant part is added last, so that it becomes
// part of the instruction.
INLINE local const staged_t* moved_address(local const staged_t* panel, bool is_left, Position at, int across,
                                           int term) {
  const int lines = STAGED_ALONG_TERMS(is_left) ? across : term;
  const int within = STAGED_ALONG_TERMS(is_left) ? term : across;
  const int swizzled = IS_SWIZZLED ? within % 64 : 0;
  return panel + (offset_in_panel(is_left, at) ^ swizzled) + (lines * PITCH(is_left) + within - swizzled);
}

// A group fills a panel in loads of LOAD_LANES neighbouring items, several whole lines at a time. With
// IS_ALIGNED those are aligned packs.
#define LOAD_LANES(is_left) ((is_left) ? LEFT_LANES : RIGHT_LANES)
#define IS_ALIGNED(is_left) ((is_left) ? LEFT_IS_ALIGNED : RIGHT_IS_ALIGNED)
#define LOADS(is_left) (SIDE(is_left) * DEPTH / LOAD_LANES(is_left) / GROUP)
#define EACH_LOAD(is_left) UNROLLED for (int load = 0; load < LOADS(is_left); ++load)
#define ALL_LOADS (LOADS(true) + LOADS(false))

#define IN_LINE(is_left) ((LIES_ALONG_TERMS(is_left) ? DEPTH : SIDE(is_left)) / LOAD_LANES(is_left))

INLINE Position on_line(bool is_left, int line, int within) {
  return LIES_ALONG_TERMS(is_left) ? position(line, within) : position(within, line);
}

// A work-item's loads lie at constant distances from its first. Keeping the two apart saves registers.
INLINE Position first_load(bool is_left) {
  const uint own = get_local_id(0);
  return on_line(is_left, own / IN_LINE(is_left), own % IN_LINE(is_left) * LOAD_LANES(is_left));
}

INLINE Position load_distance(bool is_left, int load, int lane) {
  return on_line(is_left, load * (GROUP / IN_LINE(is_left)), lane);
}

INLINE Position load_position(bool is_left, int load, int lane) {
  const Position first = first_load(is_left);
  const Position distance = load_distance(is_left, load, lane);
  return position(first.across + distance.across, first.term + distance.term);
}

// `first` is the panel's first term. An aligned pack lies inside or outside as a whole.
INLINE bool is_inside(const Operand* operand, int load, int lane, int first) {
  const Position own = first_load(operand->is_left);
  const Position distance = load_distance(operand->is_left, load, IS_ALIGNED(operand->is_left) ? 0 : lane);
  return (own.across < operand->width - distance.across) &
         (own.term < operand->depth - first - distance.term);
}

// Offsets outside the operand may wrap, and are not used.
INLINE int offset_in_operand(const Operand* operand, Position at) {
  return LIES_ALONG_TERMS(operand->is_left) ? (uint)at.across * operand->across_step + at.term
                                            : (uint)at.term * operand->term_step + at.across;
}

INLINE global const item_t* load_address(const Operand* operand, int load, int first) {
  Position distance = load_distance(operand->is_left, load, 0);
  distance.term += first;
  return operand->items + offset_in_operand(operand, first_load(operand->is_left)) +
         offset_in_operand(operand, distance);
}

INLINE Position shifted(Position at, int across) { return position(at.across + across, at.term); }

// `corner` is where the warp's part of the panel starts, and the fragment lies at `across` and `term` in
// that.
#define ADDRESS_OF(at, is_left) moved_address(panel, is_left, shifted(at, corner), across, term)
#if LOADS_LINES
#define LOAD_FRAGMENT(fragment, is_left, count, position_of, Registers)                                     \
  fragment.registers = load_lines(ADDRESS_OF(line_position(is_left, STAGED_ALONG_TERMS(is_left)), is_left), \
                                  STAGED_ALONG_TERMS(is_left))
#elif UNITS == PLAIN_UNITS
#define LOAD_FRAGMENT(fragment, is_left, count, position_of, Registers) \
  fragment.registers = *(local const Registers*)ADDRESS_OF(position_of(0), is_left)
#else
// A work-item's items lie at fixed distances from its first.
#define LOAD_FRAGMENT(fragment, is_left, count, position_of, Registers)   \
  const Position first = position_of(0);                                  \
  UNROLLED for (int at = 0; at < count; ++at) fragment.items[at] =        \
      *moved_address(ADDRESS_OF(first, is_left), is_left, position(0, 0), \
                     position_of(at).across - first.across, position_of(at).term - first.term)
#endif

INLINE Left load_left(local const staged_t* panel, int corner, int across, int term) {
  Left left;
  LOAD_FRAGMENT(left, true, LEFT_ITEMS, left_position, LeftRegisters);
  return left;
}

INLINE Right load_right(local const staged_t* panel, int corner, int across, int term) {
  Right right;
  LOAD_FRAGMENT(right, false, RIGHT_ITEMS, right_position, RightRegisters);
  return right;
}
