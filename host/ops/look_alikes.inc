// The names stand between spaces. tests/numpy/test_table.py finds those that are missing.
" True_ Warning ai_zeros aiter apply_along_axis argrelmax argrelmin array_equiv asanyarray ascii basic bi_zeros "
" bin bitwise_count block bool_ broadcast butter chirp complex complex256 convolve1d convolve2d copyright copyto "
" correlate2d cosdg cosm1 cotdg deconvolve diagflat dsplit dtypes ellip emath euler exp1 exp10 expi expn fabs "
" flatiter float128 floating fmax fmin fmod format frexp gammainc geomspace hermite histogramdd hsplit "
" huber inf info input insert int_ intc integer intp invres isnat isneginf isposinf isreal issubdtype istft iv "
" jn_zeros lcm ldexp logaddexp2 logit long lqn ma map modf nan nanargmax nanargmin nancumprod nancumsum ndarray "
" normalize oaconvolve place polydiv polyint polymul powm1 print put_along_axis radian range recarray resample "
" resize rollaxis savez set shift short sinc sindg single slice sorted spline stdtr str super tandg tensorinv "
" tensorsolve tri tuple type ufunc uint uintc uintp ulong unique_roots ushort variance vars vecmat vsplit wiener "
" xlog1py xlogy y0_zeros y1_zeros yn_zeros "
// NumPy 1 had these.
" alltrue asfarray cumproduct in1d mat msort product round_ row_stack sometrue trapz "
