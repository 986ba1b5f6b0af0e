"""Operators, conversions, errors, printing and NumPy's protocols."""

import copy
import inspect
import operator
import pickle
from pathlib import Path

import numpy as np
import pytest
import scipy.ndimage
import scipy.signal
import scipy.special
import tilecl as tc
from comparing import assert_same, run_in_both
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

TYPES = st.sampled_from(["bool", "uint8", "int32", "float32", "complex128"])
OPERATORS = [operator.add, operator.sub, operator.mul, operator.and_, operator.eq, operator.iadd, operator.imul]


def outcome(work):
    try:
        with np.errstate(all="ignore"):
            return work()
    except (TypeError, ValueError, OverflowError, IndexError) as error:
        return next(kind for kind in (TypeError, ValueError, OverflowError, IndexError) if isinstance(error, kind))


@given(
    operation=st.sampled_from(OPERATORS),
    dtype=TYPES,
    other=st.sampled_from([True, 3, 300, -1, 2.5, 1j, 2**70, [1, 2], [1, 2, 3]])
    | TYPES.map(lambda name: np.dtype(name).type(1))
    | TYPES.map(lambda name: np.ones((2, 1), name)),
    is_reflected=st.booleans(),
)
def test_operators_promote_and_refuse_as_numpys(operation, dtype, other, is_reflected):
    def apply(xp):
        operands = [xp.asarray(np.arange(3).astype(dtype)), copy.copy(other)]
        return operation(*operands[:: -1 if is_reflected and not isinstance(other, list) else 1])

    theirs, ours = outcome(lambda: apply(np)), outcome(lambda: apply(tc))
    if isinstance(theirs, type):
        assert isinstance(ours, type)
    else:
        np.testing.assert_allclose(np.asarray(ours), theirs, rtol=1e-6, strict=True)


@given(arrays.arrays(TYPES | st.just(">f8"), arrays.array_shapes(min_dims=0, min_side=0)), st.booleans())
def test_items_come_back_as_they_went(items, is_transposed):
    items = items.T if is_transposed else items
    native = items.astype(items.dtype.newbyteorder("="))
    x = tc.asarray(items)
    for back in (x, pickle.loads(pickle.dumps(x)), copy.deepcopy(x), tc.from_dlpack(native.copy())):
        assert_same(back, native)
    np.testing.assert_array_equal(np.from_dlpack(x), native, strict=True)


@pytest.mark.parametrize(
    ("kind", "line"),
    [
        (IndexError, "a[2]"),
        (IndexError, "a[[0, 5]]"),
        (IndexError, "a[1.0]"),
        (IndexError, "a[0, 0, 0] = 1"),
        (np.exceptions.AxisError, "a.sum(axis=2)"),
        (ValueError, "a + np.ones(3)"),
        (ValueError, "a.reshape(3)"),
        (ValueError, "a.reshape(-1, order='K')"),
        (ValueError, "bool(a)"),
        (ValueError, "a[0] += a"),
        (ValueError, "a[0, 0] = np.nan"),
        (ValueError, "np.asarray([[1], [1, 2]])"),
        (TypeError, "a += 1.5"),
        (TypeError, "a + 'text'"),
        (TypeError, "a.sum(axes=1)"),
        (TypeError, "np.sqrt(None)"),
        (TypeError, "float(a)"),
        (TypeError, "len(a.sum())"),
        (TypeError, "hash(a)"),
        (TypeError, "a.sum()[...] = 1"),
        (TypeError, "np.clip(a / 2, 0, 1, out=a)"),
        (OverflowError, "a + 2**40"),
        (OverflowError, "a[0] = 2**70"),
        (np.linalg.LinAlgError, "np.linalg.inv(a)"),
        (FileNotFoundError, "np.load('missing.npy')"),
    ],
)
@pytest.mark.parametrize("module", [np, tc])
def test_errors_are_of_numpys_kinds(module, kind, line):
    with pytest.raises(kind):
        exec(line, {"np": module, "a": module.ones((2, 2), dtype="int32")})  # noqa: S102


def test_what_tilecl_lacks_is_an_error_and_never_falls_back():
    x = tc.ones(3)
    with pytest.raises(NotImplementedError, match="initial"):
        x.sum(initial=1)
    for work in (lambda: np.busday_count(x, x), lambda: np.spacing(x), lambda: tc.asarray(["a"])):
        with pytest.raises(TypeError):
            work()
    with pytest.raises(ValueError, match="copy"):
        np.asarray(x, copy=False)
    with pytest.raises(ValueError, match="copy"):
        tc.asarray(np.ones(3), copy=False)


def test_numpys_own_functions_stay_on_the_device():
    host = np.arange(1.0, 7).reshape(2, 3)
    x = tc.asarray(host)
    for function in (np.sin, np.add.reduce, np.mean, np.linalg.norm, scipy.special.erf, lambda a: np.vstack([a, host])):
        assert_same(function(x), function(host), 1e-12)
    assert_same(host * x, host * host)
    total = host.copy()
    total += x
    np.testing.assert_array_equal(total, 2 * host, strict=True)


def test_everyday_lines():
    run_in_both(
        """
a = np.array([[4, 1], [1, 3]], dtype=np.float32)
b = np.array([a[0], [5, 6]]) @ a.T
values, vectors = np.linalg.eigh(a)
del vectors
spectrum = np.fft.rfft(a, axis=0)
wide = a * numpy.float64(2) + np.sqrt(4)
cast = np.int32(a * 1.5)
filled = np.full((2,), numpy.int8(3))
assert np.linalg.eigh(a).eigenvalues.dtype == np.float32 and np.allclose(a, a) is True
assert (f"{a.mean():.2f}", a.tolist(), a.item(3), 4 in a, round(a[0, 1])) == ("2.25", [[4, 1], [1, 3]], 3, True, 1)
typed = np.append(np.sort([numpy.uint8(3), numpy.uint8(1)]), numpy.uint8(2))
assert [0] * (a > 1).sum() == [0, 0]
assert [0, 1, 2, 3][a.argmin()] == 1 and np.finfo(a.dtype).bits == 32 and a.T.strides == (4, 8)
""",
        1e-6,
    )


def test_scipys_modules():
    image = np.random.default_rng(1).random((9, 8))
    x, out = tc.asarray(image), tc.empty((9, 8))
    assert tc.ndimage.uniform_filter(x, 3, output=out) is out
    assert_same(out, scipy.ndimage.uniform_filter(image, 3), 1e-12)
    assert_same(tc.signal.lfilter([1], [1, -0.5], x), scipy.signal.lfilter([1], [1, -0.5], image), 1e-12)
    assert_same(tc.special.softmax(x, axis=1), scipy.special.softmax(image, axis=1), 1e-12)


@pytest.mark.parametrize("shape", [(), (0, 3), (3, 4), (2000,), (5, 40, 30)])
@pytest.mark.parametrize("dtype", ["float32", "int64"])
def test_printing(shape, dtype):
    items = (np.arange(np.prod(shape)).reshape(shape) / 4).astype(dtype)[...]
    x = tc.asarray(items)
    assert (repr(x).split(), str(x)) == (repr(items).split(), str(items))
    assert repr(x.sum()) == repr(items.sum())


def test_printing_reads_only_the_corners():
    assert str(tc.arange(10**12)).split() == [
        "[",
        "0",
        "1",
        "2",
        "...",
        "999999999997",
        "999999999998",
        "999999999999]",
    ]


def test_a_notice_is_a_warning_at_the_callers_line():
    with tc.Context(limits={"fp64": False}):
        with pytest.warns(tc.TileclWarning, match="fp64") as caught:
            assert (tc.asarray([1.5]) * np.float64(2)).dtype == tc.float32
        assert tc.__array_namespace_info__().default_dtypes()["real floating"] == np.float32
    assert caught[0].filename == __file__


def test_arrays_stay_in_their_context():
    with tc.Context(limits="memory=64MiB") as context:
        inside = tc.ones(2)
    assert inside.device is context is not tc.ones(2).device
    assert (tc.sin(inside) + [1, 2]).device is context and context.devices[0].memory_bytes == 64 << 20
    with pytest.raises(ValueError, match="different contexts"):
        inside + tc.ones(2)
    assert_same(inside.to_device(tc.current_context()) + tc.ones(2), np.full(2, 2.0))


@pytest.mark.parametrize("module", [tc, tc.linalg, tc.fft, tc.ndimage, tc.signal, tc.special])
def test_every_function_has_a_signature_a_docstring_and_a_stub(module):
    stub = Path(module.__file__).with_suffix(".pyi").read_text()
    compile(stub, "stub", "exec")
    for name in module.__all__:
        member = getattr(module, name)
        assert name in stub
        if inspect.isfunction(member) or isinstance(member, tc.ufunc):
            assert member.__doc__ and inspect.signature(member) is not None
    assert list(inspect.signature(tc.sum).parameters) == [*inspect.signature(np.sum).parameters, "exact"]


@pytest.mark.parametrize("name", ["exp", "sin", "cosh", "tanh", "arcsin", "arccos", "arccosh", "arctanh"])
def test_complex_infinities_and_nan(name):
    parts = [0.0, 0.5, -2.0, np.inf, -np.inf, np.nan]
    items = np.array([complex(real, imaginary) for real in parts for imaginary in parts])
    with np.errstate(all="ignore"):
        theirs = getattr(np, name)(items).view(float).reshape(-1, 2)
    ours = np.asarray(getattr(tc, name)(items)).view(float).reshape(-1, 2)
    # Beside NaN, C leaves the sign of the other part open.
    is_open = np.isnan(theirs).any(axis=1, keepdims=True) | np.isnan(items)[:, None]
    np.testing.assert_allclose(np.where(is_open, abs(ours), ours), np.where(is_open, abs(theirs), theirs), 1e-12, 1e-15)
