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

INLINE void await_next_stage(void) { COMMIT_AND_AWAIT_COPIES(STAGES - 2); }

INLINE void start_feeding(Feeder* feeder, const Operand* left, const Operand* right, local staged_t* stages) {
  UNROLLED for (int stage = 0; stage < STAGES - 1; ++stage) {
    EACH_LOAD(true) copy_load(left, load, stages + stage * STAGE_ITEMS, stage * DEPTH);
    EACH_LOAD(false) copy_load(right, load, stages + stage * STAGE_ITEMS, stage * DEPTH);
    await_next_stage();
  }
}

// The copies are spread over the steps before the last.
#define IS_DUE(load) ((load) * (STEPS - 1) / ALL_LOADS == step)

INLINE void feed(Feeder* feeder, const Operand* left, const Operand* right, local staged_t* free_stage,
                 int first, int step) {
  first += (STAGES - 1) * DEPTH;
  EACH_LOAD(true) if (IS_DUE(load)) copy_load(left, load, free_stage, first);
  EACH_LOAD(false) if (IS_DUE(LOADS(true) + load)) copy_load(right, load, free_stage, first);
}

INLINE void stop_feeding(void) { COMMIT_AND_AWAIT_COPIES(0); }
