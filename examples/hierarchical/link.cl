// Closes the seams between neighbouring runs, one after another. Both ends of a run hold the number of its
// cluster, and the place of its other end.
kernel void link(global const int* seams, int count, global int* cluster, global int* other_end,
                 global int* merges) {
  for (int merge = 0; merge < count - 1; ++merge) {
    const int seam = seams[merge];
    const int first = other_end[seam], last = other_end[seam + 1];
    const int a = cluster[seam], b = cluster[seam + 1];
    vstore3((int3)(min(a, b), max(a, b), last - first + 1), merge, merges);
    cluster[first] = cluster[last] = count + merge;
    other_end[first] = last;
    other_end[last] = first;
  }
}
