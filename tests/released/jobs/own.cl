int gcd(int a, int b) {
  while (b != 0) {
    const int rest = a % b;
    a = b;
    b = rest;
  }
  return a;
}

kernel void rise(global const int* x, global int* y, int n) {
  const int at = get_global_id(0);
  y[at] = x[min(at + REACH, n - 1)] - x[at];
}
