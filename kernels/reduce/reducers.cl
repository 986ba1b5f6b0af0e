// Joins a kernel's reducers into one, whose state has a member for each. Its functions touch only the members
// of one stage.
//
// The generated code before this file has the reducers' own code, and for reducer n:
//   OF(name, n)          its type or function of that name
//   OUTPUT_n             the member of an Item that it reduces
//   TAKES_POSITION_n     whether it needs the items' positions
//   STAGE_n              0, or one more than the stage of the row's results that its items depend on
//   EACH_REDUCER(apply)  apply(0) apply(1) ...
#define OF(name, n) tilecl_##name##_##n

#define STATE_MEMBER(n) OF(State, n) state##n;
typedef struct {
  EACH_REDUCER(STATE_MEMBER)
} State;

// The reducers take turns in local memory, so that several need no more of it than one.
#define TEMP_MEMBER(n) OF(State, n) states##n[GROUP];
typedef union {
  EACH_REDUCER(TEMP_MEMBER)
} TempStorage;

// A reducer writes states to `partials` or, if that is null, finished results to `results`. Either is written
// from the index `first` on. Each list ends in a comma.
#define DESTINATION_PARAMETERS(n)                                                        \
  global OF(State, n) * partials##n, global OF(result_t, n) * results##n, uint first##n, \
      OF(real_t, n) ddof##n,
#define DESTINATION_ARGUMENTS(n) partials##n, results##n, first##n, ddof##n,

// These change a state in place, since a copy of it would have gaps; see PADDING in
// reduce/reducers/README.md.
INLINE void reset(State* state) {
#define RESET(n) state->state##n = OF(identity, n)();
  EACH_REDUCER(RESET)
}

// A reducer's add() needs rising positions, and its merge() takes any order.
#define ADD_ITEM(n) state->state##n = OF(add, n)(state->state##n, item.OUTPUT_##n, item.position);
#define MERGE_ITEM(n) \
  state->state##n =   \
      OF(merge, n)(state->state##n, OF(add, n)(OF(identity, n)(), item.OUTPUT_##n, item.position));

INLINE void merge_item(State* state, Item item, int stage) {
#define MERGE_ITEM_IN_STAGE(n) \
  if (STAGE_##n == stage) MERGE_ITEM(n)
  EACH_REDUCER(MERGE_ITEM_IN_STAGE)
}

// With SHUFFLED, positions may come out of order.
INLINE void add(State* state, Item item, int stage) {
#define ADD_ITEM_IN_STAGE(n)             \
  if (STAGE_##n == stage) {              \
    if (SHUFFLED & TAKES_POSITION_##n) { \
      MERGE_ITEM(n)                      \
    } else {                             \
      ADD_ITEM(n)                        \
    }                                    \
  }
  EACH_REDUCER(ADD_ITEM_IN_STAGE)
}

INLINE void merge(State* state, const State* partial, int stage) {
#define MERGE_STATE(n) \
  if (STAGE_##n == stage) state->state##n = OF(merge, n)(state->state##n, partial->state##n);
  EACH_REDUCER(MERGE_STATE)
}
