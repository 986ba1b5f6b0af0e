// For each kind of border, the index of the stored item that an extended axis shows at `index`. That counts
// from the first of the `extent` stored items, and lies at most one copy of them outside.

INLINE int border_wrap(int index, int extent) {
  return index < 0 ? index + extent : index >= extent ? index - extent : index;
}

INLINE int border_reflect(int index, int extent) {
  return index < 0 ? -index : index >= extent ? extent - 2 - (index - extent) : index;
}

INLINE int border_symmetric(int index, int extent) {
  return index < 0 ? -1 - index : index >= extent ? extent - 1 - (index - extent) : index;
}

// These two take any index. Where a constant border moves it, the item is the constant instead.
INLINE int border_edge(int index, int extent) { return index < 0 ? 0 : index >= extent ? extent - 1 : index; }
INLINE int border_constant(int index, int extent) { return border_edge(index, extent); }
