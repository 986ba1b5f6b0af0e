// Feeds the stages by asynchronous copies from global to local memory, STAGES - 1 ahead of the one in use.
// Both operands have to be aligned packs that are multiplied as they are stored.

typedef struct {
  uint lost_bits;
} Feeder;

// Fills a part of `stage`, which is the free one while that with the terms from `first` on is in use.
INLINE void feed(Feeder* feeder, const Operand* operand, int load, local staged_t* stage, int first) {
  const Position at = load_position(operand->is_left, load, 0);
  first += (STAGES - 1) * DEPTH;
  copy_async(panel_of(stage, operand->is_left, 0) + offset_in_panel(operand->is_left, at),
             load_address(operand, load, first), is_inside(operand, at, first));
}

// With a barrier, it completes the next stage.
INLINE void end_feeding(void) { COMMIT_AND_AWAIT_COPIES(STAGES - 2); }

INLINE void start_feeding(Feeder* feeder, const Operand* left, const Operand* right, local staged_t* stages) {
  UNROLLED for (int stage = 0; stage < STAGES - 1; ++stage) {
    const int first = (stage - (STAGES - 1)) * DEPTH;
    UNROLLED for (int load = 0; load < LOADS(true); ++load)
        feed(feeder, left, load, stages + stage * STAGE_ITEMS, first);
    UNROLLED for (int load = 0; load < LOADS(false); ++load)
        feed(feeder, right, load, stages + stage * STAGE_ITEMS, first);
    end_feeding();
  }
}

INLINE void stop_feeding(void) { COMMIT_AND_AWAIT_COPIES(0); }
