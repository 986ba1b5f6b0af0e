// Feeds the stages by asynchronous copies from global to local memory, STAGES - 1 ahead of the one in use.
// Both operands have to be aligned packs that are multiplied as they are stored.

typedef struct {
  uint lost_bits;
} Feeder;

INLINE void copy_load(const Operand* operand, int load, local staged_t* stage, int first) {
  const Position at = load_position(operand->is_left, load, 0);
  copy_async(panel_of(stage, operand->is_left, 0) + offset_in_panel(operand->is_left, at),
             load_address(operand, load, first), is_inside(operand, load, 0, first));
}

INLINE void copy_stage(const Operand* left, const Operand* right, local staged_t* stage, int first) {
  EACH_LOAD(true) copy_load(left, load, stage, first);
  EACH_LOAD(false) copy_load(right, load, stage, first);
}

INLINE void await_next_stage(void) { COMMIT_AND_AWAIT_COPIES(STAGES - 2); }

INLINE void start_feeding(Feeder* feeder, const Operand* left, const Operand* right, local staged_t* stages) {
  UNROLLED for (int stage = 0; stage < STAGES - 1; ++stage) {
    copy_stage(left, right, stages + stage * STAGE_ITEMS, stage * DEPTH);
    await_next_stage();
  }
}

INLINE void feed(Feeder* feeder, const Operand* left, const Operand* right, local staged_t* free_stage,
                 int first, int step) {
  if (step == (feeds_late() ? STEPS / 2 : 0))
    copy_stage(left, right, free_stage, first + (STAGES - 1) * DEPTH);
}

INLINE void stop_feeding(void) { COMMIT_AND_AWAIT_COPIES(0); }
