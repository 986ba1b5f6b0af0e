// An expression's serial reduction, which a work-item runs by itself for each lane of up to MOST_PLACES
// places. Their loads lie side by side in the code, so the compiler makes those that they share only once.
//
// The items are the `term` of an Item along three axes, whose indexes are a place's serial0 to serial2. The
// host defines their lengths, SERIAL_EXTENT0, SERIAL_EXTENT1 and SERIAL_LENGTH; SERIAL_UNROLL, the last one's
// steps in straight-line code; and IN_BATCHES, if there are more items than a reducer may add in a row. With
// HAS_STAGED, the including file defines stage_run(operands, place, steps), which precedes each run along the
// last axis.
#define SERIAL(name) tilecl_##name##_serial
#define LONGEST_RUN 128

#if LOOPS_OVER_LANES
#define LANE_VALUE SERIAL(State)
#define LANE_VALUES SerialStates
#define GET_LANE serial_at
#define SET_LANE set_serial
#include "lib/lane_words.cl"
#define EACH_SERIAL_LANE FOR_LANES(LANES)
#else
typedef struct {
  SERIAL(State) lanes[LANES];
} SerialStates;
#define serial_at(states, lane) ((states)->lanes[lane])
#define set_serial(states, lane, state) ((states)->lanes[lane] = (state))
#define EACH_SERIAL_LANE EACH_LANE
#endif

#define EACH_PLACE UNROLLED for (int at = 0; at < MOST_PLACES; ++at) if (at < count)

INLINE void clear_serial(SerialStates* states, int count) {
  EACH_PLACE EACH_SERIAL_LANE set_serial(&states[at], lane, SERIAL(identity)());
}

INLINE void add_terms(const Operands* operands, Place* places, int count, int step, SerialStates* states) {
  EACH_PLACE {
    Place place = places[at];
    place.serial2 = step;
#if LOOPS_OVER_LANES
    const int lanes = lanes_at(operands, place);
    FOR_LANES(lanes)
    set_serial(&states[at], lane,
               SERIAL(add)(serial_at(&states[at], lane), load_item(operands, place, lane).term, step));
#else
    Item items[LANES];
    load_pack(operands, place, items);
    EACH_LANE set_serial(&states[at], lane,
                         SERIAL(add)(serial_at(&states[at], lane), items[lane].term, step));
#endif
  }
}

INLINE void add_run(const Operands* operands, Place* places, int count, int first, SerialStates* states) {
  const int steps = SERIAL_LENGTH <= LONGEST_RUN ? SERIAL_LENGTH : min(SERIAL_LENGTH - first, LONGEST_RUN);
#if HAS_STAGED
  EACH_PLACE places[at].staged = -first;
  Place start = places[0];
  start.serial2 = first;
  stage_run(operands, start, steps);
#endif
  const int unrolled = steps / SERIAL_UNROLL * SERIAL_UNROLL;
  UNROLLED_BY(1) for (int done = 0; done < unrolled; done += SERIAL_UNROLL) {
    UNROLLED for (int step = 0; step < SERIAL_UNROLL; ++step)
        add_terms(operands, places, count, first + done + step, states);
  }
  UNROLLED_BY(1)
  for (int step = unrolled; step < steps; ++step) add_terms(operands, places, count, first + step, states);
}

// Leaves each place pointing at its results, which the rest of the expression then reads.
INLINE void reduce_serially(const Operands* operands, Place* places, int count, serial_t results[][LANES]) {
  SerialStates totals[MOST_PLACES];
  clear_serial(totals, count);
  EACH_PLACE places[at].results = results[at];
  UNROLLED_BY(1) for (int slowest = 0; slowest < SERIAL_EXTENT0; ++slowest) {
    UNROLLED_BY(1) for (int middle = 0; middle < SERIAL_EXTENT1; ++middle) {
      EACH_PLACE {
        places[at].serial0 = slowest;
        places[at].serial1 = middle;
      }
#if IN_BATCHES
      UNROLLED_BY(1) for (int first = 0; first < SERIAL_LENGTH; first += LONGEST_RUN) {
        SerialStates batch[MOST_PLACES];
        clear_serial(batch, count);
        add_run(operands, places, count, first, batch);
        EACH_PLACE EACH_SERIAL_LANE set_serial(
            &totals[at], lane, SERIAL(merge)(serial_at(&totals[at], lane), serial_at(&batch[at], lane)));
      }
#else
      add_run(operands, places, count, 0, totals);
#endif
    }
  }
  EACH_PLACE EACH_SERIAL_LANE results[at][lane] =
      SERIAL(finish)(serial_at(&totals[at], lane), operands->serial_ddof);
}
