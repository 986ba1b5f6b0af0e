// A panel is DEPTH terms of one operand in local memory, and a stage is the panels of both. A float that is
// cut into SLICES has a panel for each slice.
//
// In global memory an operand is contiguous along its terms (LEFT_ALONG_TERMS, RIGHT_ALONG_TERMS) or across
// them. Matrix units read either, so the lines of their panels run the same way. Plain units read across.

#define PLANES (SLICES > 1 ? SLICES : 1)
#define IS_SWIZZLED (UNITS == NVIDIA_MMA)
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

// Moves an offset on by whole units, such that the compiler sees what is constant.
INLINE uint moved_offset(bool is_left, uint offset, int across, int term) {
  const uint lines = STAGED_ALONG_TERMS(is_left) ? across : term;
  const uint within = STAGED_ALONG_TERMS(is_left) ? term : across;
  return (IS_SWIZZLED ? (offset ^ within % 64) + within / 64 * 64 : offset + within) + lines * PITCH(is_left);
}

// A group fills a panel in loads of LOAD_LANES neighbouring items, several whole lines at a time. With
// IS_ALIGNED those are aligned packs.
#define LOAD_LANES(is_left) ((is_left) ? LEFT_LANES : RIGHT_LANES)
#define IS_ALIGNED(is_left) ((is_left) ? LEFT_IS_ALIGNED : RIGHT_IS_ALIGNED)
#define LOADS(is_left) (SIDE(is_left) * DEPTH / LOAD_LANES(is_left) / GROUP)
#define ALL_LOADS (LOADS(true) + LOADS(false))

INLINE Position load_position(bool is_left, int load, int lane) {
  const uint in_line = (LIES_ALONG_TERMS(is_left) ? DEPTH : SIDE(is_left)) / LOAD_LANES(is_left);
  const int line = (uint)get_local_id(0) / in_line + load * (GROUP / in_line);
  const int within = (uint)get_local_id(0) % in_line * LOAD_LANES(is_left) + lane;
  return LIES_ALONG_TERMS(is_left) ? position(line, within) : position(within, line);
}

// `first` is the panel's first term.
INLINE bool is_inside(const Operand* operand, Position at, int first) {
#if WHOLE
  return first < operand->depth;
#endif
  return at.across < operand->width && at.term < operand->depth - first;
}

INLINE global const item_t* load_address(const Operand* operand, int load, int first) {
  const Position at = load_position(operand->is_left, load, 0);
  return LIES_ALONG_TERMS(operand->is_left)
             ? operand->items + first + (at.across * operand->across_step + at.term)
             : operand->items + first * operand->term_step + (at.term * operand->term_step + at.across);
}

// `corner` is where the warp's part of the panel starts, and the fragment lies at `across` and `term` in
// that.
#if UNITS == NVIDIA_MMA
#define LOAD_FRAGMENT(fragment, is_left, count, position_of, Registers)                       \
  Position line = line_position(is_left, STAGED_ALONG_TERMS(is_left));                        \
  line.across += corner;                                                                      \
  fragment.registers =                                                                        \
      load_lines(panel + moved_offset(is_left, offset_in_panel(is_left, line), across, term), \
                 STAGED_ALONG_TERMS(is_left))
#elif UNITS == PLAIN_UNITS
#define LOAD_FRAGMENT(fragment, is_left, count, position_of, Registers) \
  fragment.registers =                                                  \
      *(local const Registers*)(panel + term * PITCH(is_left) + corner + across + position_of(0).across)
#else
#define LOAD_FRAGMENT(fragment, is_left, count, position_of, Registers) \
  UNROLLED for (int at = 0; at < count; ++at) fragment.items[at] =      \
      panel[moved_offset(is_left, offset_in_panel(is_left, position_of(at)), corner + across, term)]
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
