"""Users' kernels, jobs, and a queue that is shared with PyOpenCL."""

import numpy as np
import pyopencl
import pyopencl.array
import pytest
import tilecl as tc
from comparing import assert_same

SOURCE = """
typedef struct { float scale; int shift; } Line;
kernel void apply(global const float* x, global float* y, Line line, float2 more, local float* room) {
  const size_t at = get_global_id(0);
  room[get_local_id(0)] = x[at] * line.scale + line.shift;
  y[at] += room[get_local_id(0)] + more.y + EXTRA;
}
float softplus(float x) { return log1p(exp(x)); }
"""
LINE = np.array((2, 1), dtype=[("scale", "f4"), ("shift", "i4")])[()]
ITEMS = np.arange(6, dtype=np.float32)


@pytest.fixture(scope="module")
def program():
    return tc.Program(SOURCE, defines={"EXTRA": 10})


def test_a_kernel_writes_owners_views_and_numpys_arrays(program):
    def apply(x, y):
        program.kernel("apply")(6, x, y, LINE, (0, 100), tc.Local(8), local_size=2)

    owner, table, host = tc.ones(6, "float32"), tc.ones((6, 2), "float32"), np.ones(6, np.float32)
    earlier, tail = owner * 1, owner[3:]
    for target in (owner, table[:, 1], host):
        apply(ITEMS, target)
    expected = 2 * ITEMS + 112
    assert_same([owner, tail, table[:, 1], earlier], [expected, expected[3:], expected, np.ones(6, np.float32)])
    np.testing.assert_array_equal(host, expected)
    apply(owner, owner)
    assert_same(owner, 3 * expected + 111)
    with pytest.raises(ValueError, match="read-only"):
        apply(ITEMS, tc.broadcast_to(owner[0, ...], 6))
    with pytest.raises(ValueError, match="overlap"):
        tc.Program("kernel void two(global float* a, global float* b) {}").kernel("two")(1, owner, owner[1:])
    with pytest.raises(TypeError, match="float32"):
        apply(ITEMS, tc.ones(6))
    assert_same(owner, 3 * expected + 111)


def test_images_samplers_and_records():
    program = tc.Program("""
        kernel void between(read_only image2d_t from, write_only image2d_t to, sampler_t how) {
          const int2 at = (int2)(get_global_id(0), get_global_id(1));
          write_imagef(to, at, read_imagef(from, how, convert_float2(at) + (float2)(1, 0.5f)));
        }
        typedef struct { char kind; float mass; } Body;
        kernel void grow(global Body* all) { all[get_global_id(0)].mass += all[get_global_id(0)].kind; }""")
    pixels, result = np.uint8([[0, 100, 200], [50, 30, 10]]), tc.zeros((2, 3), "uint8")
    program.kernel("between")((3, 2), tc.Image(pixels, True), tc.Image(result, True), tc.Sampler(filter="linear"))
    assert_same(result, np.uint8([[50, 150, 200], [40, 20, 10]]))
    with pytest.raises(ValueError, match="cubic"):
        program.kernel("between")((3, 2), pixels, result, tc.Sampler(filter="cubic"))

    fields = [("kind", "i1"), ("mass", "f4")]
    bodies = np.array([(1, 0.5), (2, 0.5), (3, 0.5)], np.dtype(fields, align=True))
    program.kernel("grow")(2, bodies[::2])
    assert bodies["mass"].tolist() == [1.5, 0.5, 3.5]
    with pytest.warns(tc.TileclWarning, match="align=True"):
        program.kernel("grow")(1, np.zeros(3, fields))


def test_guard_times_and_tuning(tmp_path, monkeypatch):
    (tmp_path / "k.cl").write_text("kernel void k(global int* out) { out[N] = 1; }")
    step = {"kernel": "k", "source": tmp_path / "k.cl", "args": ["y"], "global": 1, "tune": {"N": [2, 1]}}
    job = tc.Job({"version": 1, "inputs": {"y": {}}, "steps": [step], "print": ["y"]})
    with tc.Context(guard=True, trace=True) as context:
        monkeypatch.setenv("TILECL_CACHE_DIR", str(tmp_path))
        given = {"y": tc.zeros(2, "int32")}
        with pytest.raises(ValueError, match="outside 'y'"):
            job.run(given)
        assert [kernel.launches for kernel in context.kernel_times() if kernel.name == "k"] == [1]
        best, other = job.tune(given)
        assert (best.defines, best.is_best, "outside" in other.fault) == ({"N": "1"}, True, True)
        assert_same(job.run(given)["y"], np.int32([0, 1]))


def test_fused_functions_and_reductions(program, tmp_path):
    assert_same(program.function("softplus")(ITEMS) * 2, np.logaddexp(ITEMS, 0) * 2, 1e-6)
    (tmp_path / "own.cl").write_text("int gcd(int a, int b) { while (b) { int r = a % b; a = b; b = r; } return a; }")
    own = tc.Program.from_file(tmp_path / "own.cl")
    assert_same(own.reduce(np.int32([[12, 18], [7, 21]]), "gcd(a, b)", "0", axis=1), np.int32([6, 7]))
    with pytest.raises(ValueError, match="missing"):
        tc.Program("kernel void f(global int* x) { x[0] = missing; }")


def test_jobs(tmp_path):
    steps = {"params": {"k": 2}, "inputs": {"x": {}}, "steps": ["y = x * k", "n = x.size"], "print": ["n"]}
    job = tc.Job({"version": 1, **steps, "outputs": {"y": tmp_path / "y.npy"}})
    results = job.run({"x": tc.asarray(ITEMS), "k": 3})
    assert results["n"] == 6
    assert_same(results["y"], ITEMS * 3)
    job.run({"x": tmp_path / "y.npy"}, outputs={"y": tmp_path / "z.npy"})
    np.testing.assert_array_equal(np.load(tmp_path / "z.npy"), ITEMS * 6)
    assert_same(tc.evaluate("sum(x * x)", x=ITEMS), np.float32(55))
    with pytest.raises(AssertionError):
        tc.Job({"version": 1, "steps": ["assert sum(ones(2)) == 3"]}).run()


def test_a_job_prints_is_suspended_and_goes_on(tmp_path, capsys):
    loop = {"for": "r", "in": [1, 2, 4], "steps": ["x = x * r", {"print": ["r", "max(x)"]}]}
    job = tc.Job({"version": 1, "inputs": {"x": {}}, "steps": [loop], "print": ["x"]})
    with pytest.raises(RuntimeError, match="suspended"):
        job.run({"x": ITEMS}, checkpoint=tmp_path, should_suspend=lambda: 1)
    with pytest.raises(ValueError, match="the input 'x'"):
        job.run({"x": ITEMS + 1}, checkpoint=tmp_path)
    with pytest.warns(tc.TileclWarning, match="goes on"):
        assert_same(job.run({"x": ITEMS}, checkpoint=tmp_path, checkpoint_every=0)["x"], ITEMS * 8)
    assert capsys.readouterr().err == "r = 1, max(x) = 5.0\nr = 2, max(x) = 10.0\nr = 4, max(x) = 40.0\n"
    with pytest.raises(ZeroDivisionError):
        job.run({"x": ITEMS}, checkpoint=tmp_path, should_suspend=lambda: 1 // 0)


def test_a_queue_and_buffers_of_pyopencl():
    name = tc.current_context().devices[0].name
    devices = [device for platform in pyopencl.get_platforms() for device in platform.get_devices()]
    queue = pyopencl.CommandQueue(pyopencl.Context([next(device for device in devices if name in device.name)]))
    theirs, result = pyopencl.array.to_device(queue, ITEMS), pyopencl.array.empty(queue, 6, np.float32)
    with tc.Context(queue=queue):
        x = tc.opencl.borrow(theirs)
        tc.opencl.copy_to(x - x.mean(), result)
        with pytest.raises(ValueError, match="read-only"):
            x[0] = 1
        with pytest.raises(ValueError, match="does not fit"):
            tc.opencl.copy_to(x[1:], result)
    np.testing.assert_array_equal(result.get(), ITEMS - 2.5)
