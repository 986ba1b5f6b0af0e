"""Views alias and writes go through them, exactly where NumPy's do."""

import threading

import numpy as np
import pytest
import tilecl as tc
from comparing import assert_same, run_in_both
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays


def shapes_of(size):
    pairs = [(rows, size // rows) for rows in range(1, size + 1) if size % rows == 0]
    return st.sampled_from([(size,), (1, size, 1), *pairs])


def draw_view(draw, shape):
    """A function of a module and an array of that shape."""
    index = draw(arrays.basic_indices(shape, allow_newaxis=len(shape) < 3))
    order = draw(st.permutations(range(len(shape))))
    other = draw(shapes_of(int(np.prod(shape))))
    choices = {
        f"x[{index}]": lambda xp, x: x[index],
        f"x.transpose({order})": lambda xp, x: x.transpose(order),
        f"x.reshape({other})": lambda xp, x: x.reshape(other),
        f"x.reshape({other}, order='F')": lambda xp, x: x.reshape(other, order="F"),
        "x.ravel()": lambda xp, x: x.ravel(),
        "flip(x)": lambda xp, x: xp.flip(x),
        "x.squeeze()": lambda xp, x: x.squeeze(),
        "x.copy()": lambda xp, x: x.copy(),
        "x + 1": lambda xp, x: (x + 1).copy(),
    }
    return choices[draw(st.sampled_from([f"x[{index}]"] * 3 + list(choices)))]


def draw_write(draw, target, sources):
    """A function of a module and a list of arrays, which writes the array at `target`."""
    shape = sources[target].shape
    index = draw(arrays.basic_indices(shape))
    number = draw(st.integers(-99, 99))
    part_shape = sources[target][index].shape
    fitting = [at for at, x in enumerate(sources) if x.shape in (part_shape, part_shape[1:])]
    kind = draw(st.sampled_from(["number", "add", "add to part", "mask", "positions", *["array"] * 2 * bool(fitting)]))
    source = draw(st.sampled_from(fitting or [None]))

    def write(xp, pool):
        x = pool[target]
        if kind == "number":
            x[index] = number
        elif kind == "add":
            x += number
        elif kind == "add to part":
            x[index] += number
        elif kind == "mask":
            x[x > number] = number
        elif kind == "positions":
            x[[0, -1] if x.ndim and x.size else ...] = number
        else:
            # NumPy itself does not always copy a source that overlaps the target.
            x[index] = pool[source].copy() if xp is np else pool[source]

    return write


@pytest.fixture(scope="module", params=[("", 1), ("alloc=4KiB,memory=64KiB", 17)], ids=["one buffer", "many buffers"])
def setting(request):
    """A context, and a factor for the last axis."""
    return tc.Context(limits=request.param[0]), request.param[1]


@given(data=st.data())
def test_random_chains_of_views_and_writes(setting, data):
    context, factor = setting
    start = np.arange(72 * factor, dtype=np.int32).reshape(4, 3, 6 * factor) % 97
    ours, theirs = [tc.asarray(start, device=context)], [start]
    for _ in range(data.draw(st.integers(2, 8))):
        at = len(theirs) - 1 - data.draw(st.integers(0, len(theirs) - 1))
        if data.draw(st.booleans()):
            write = draw_write(data.draw, at, theirs)
            write(np, theirs)
            write(tc, ours)
            continue
        view = draw_view(data.draw, theirs[at].shape)
        made = view(np, theirs[at])
        if isinstance(made, np.ndarray) and made.size > 0:
            theirs.append(made)
            ours.append(view(tc, ours[at]))
    assert_same(ours, theirs)
    assert [tc.shares_memory(ours[0], x) for x in ours] == [np.shares_memory(theirs[0], x) for x in theirs]


@pytest.mark.parametrize(
    "lines",
    [
        "b = a; a += 1",
        "b = a * 2; c = a.sum(); d = a[1, 2]; a[:] = 0",
        "s = a[0, 1]; t = s; s += 1; z = np.asarray(a[0, 2]); y = z; z += 1",
        "for row in a: row *= 2",
        "a[1:] += a[:-1]; a += a[::-1]",
        "left, right = np.split(a, 2, axis=1); left += 1; right[...] = left",
        "np.einsum('ii->i', a[:, :3])[:] = -1; np.fill_diagonal(a[:, 1:], [7, 8, 9])",
        "w = np.lib.stride_tricks.sliding_window_view(a, 2, axis=1); d = a.diagonal(); a[1] = 5",
        "b = np.broadcast_to(a[0], (2, 4)); np.moveaxis(np.atleast_3d(a), 0, -1)[1] = 3",
        "np.add(a, 1, out=a); np.multiply(a[0], 2, a[1]); np.negative(a, out=a, where=a > 9); a.sum(0, out=a[2])",
        "a.T.flat[1::5] = -1; a[:, ::-1].sort(); np.add.at(a[1], [0, 0, 2], 1); a[2].fill(4)",
        "f = np.zeros((3, 4), order='F'); f.T.reshape(-1)[:5] = 1; f.reshape(-1)[:] = 2",
        "z = a.astype('complex64'); re = z.real; z.imag = a + 1; z.real[1] *= 2; z[2] += 1j; z.imag *= 2",
        "bits = a.view('int32'); halves = a[1:].view('uint16'); bits[0] ^= -2**31; halves[:, 1::2] = 0x4000; a[2] = 3",
        "np.copyto(a[0], 5, where=a[1] > 5); np.put(a.T, [1, 5], [-1, -2]); a[0, 0] = np.nan; np.nan_to_num(a, False)",
        "np.put_along_axis(a, a.argmax(1, keepdims=True), 0, axis=1); a[a[:, 0] > 3, 1:3] = [-1, -2]",
        "s = np.asarray(-2.0); s[s < 0] = 1; b = a[True]; c = a[False]; a[np.asarray(1)][0] = 9",
        "for i in np.arange(2): a[i][0] = 99\na[a[0].argmin()].fill(7); a.flat[a.flat == 9] = 1; np.float32(a)[2, 3] = 0",
        "f = np.zeros_like(a.T); f.ravel('F')[1] = 5; g = np.add(a, 1, order='F'); g.T.ravel()[1] = 0; n = a != None",
        "big = np.zeros(()); np.sum(np.array([2**62] * 3), out=big); numpy.add.reduce(a, out=a[0]); np.copyto(a, a[None])",
    ],
)
def test_lines(lines):
    run_in_both(f"a = np.arange(12, dtype='float32').reshape(3, 4).copy()\n{lines}")


def test_rows_that_run_on_into_the_next():
    run_in_both("a = np.arange(300 * 300).reshape(300, 300).copy()\nv = a.ravel()[100:-200].reshape(299, 300)\nv += 1")


@pytest.mark.parametrize(
    "view",
    [lambda a: tc.broadcast_to(a, (2, 2, 2)), tc.diag, lambda a: a.imag, lambda a: tc.sparse.csr_array(a).data[1:]],
)
def test_a_write_that_could_not_go_through_is_refused(view):
    part = view(tc.ones((2, 2)))
    with pytest.raises(ValueError, match="read-only"):
        part[0] = 1
    with pytest.raises(ValueError, match="read-only"):
        part += 1


def test_a_lazy_result_does_not_see_a_later_change_to_numpys_array():
    host = np.arange(5.0)
    lazy = tc.sin(host) + tc.asarray(host)
    expected = np.sin(host) + host
    host[:] = 0
    assert_same(lazy, expected, 1e-12)


def test_a_write_moves_only_its_own_items_although_views_are_held():
    with tc.Context() as context:
        x = tc.asarray(np.zeros(1 << 20, np.float32))
        views = [x[1:], x.reshape(1024, -1).T]
        x[0] = 1
        before = context.statistics().kernel_bytes
        for at in range(1, 20):
            views[0][at] = at
        assert context.statistics().kernel_bytes - before < 1 << 12
        assert float(views[1][5, 0]) == 4


def test_threads_that_write_one_array_lose_nothing():
    x = tc.zeros((4, 50), dtype="int32")

    def work(row):
        for _ in range(40):
            row += 1

    threads = [threading.Thread(target=work, args=(row,)) for row in x]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert_same(x, np.full((4, 50), 40, np.int32))
