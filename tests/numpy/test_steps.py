"""Statements that change a name, beside Python's."""

import unittest
from pathlib import Path

import numpy as np
from harness import PYTHON_NAMES, Comparison, context, normal, random, to_python

ARRAYS = {
    "x": normal(6, 4),
    "f": normal(6, 4, dtype="float32"),
    "j": random.integers(1, 9, (6, 4), dtype="int32"),
    "k": random.integers(0, 4, 30),
}


def run(steps, name):
    on = context()
    job = on.parse({"version": 1, "inputs": dict.fromkeys(ARRAYS), "steps": steps, "print": [name]}, Path())
    return to_python(on, on.run(job, {key: on.upload(items) for key, items in ARRAYS.items()}, [name])[name])


def loop(count, *steps, name="i"):
    return {"for": name, "range": [count], "steps": steps}


def when(condition, *steps):
    return {"if": condition, "steps": steps}


class Steps(Comparison):
    def test_updates(self):
        for text in (
            "f += x; f[1:] *= 2; f[f > 0] -= 1; f /= j; f **= 2; f @= x[:4]",
            "j += k[:4]; j //= 2; j <<= 3; j >>= 1; j |= 1; j &= 13; j ^= 2; j %= 7; j[k, 1] += 1; j[0, 0] -= 5",
            "n = 3; n /= 2; n += 1",
            "t = (1, 2); t += (3,)",
            "np.add.at(x, (k, k[::-1]), np.arange(30)); np.add.at(x, [1, 1, -1], f[0])",
            "np.add.at(j, k, 1)",
        ):
            steps = text.split("; ")
            name = steps[0].removeprefix("np.add.at(")[0]
            names = PYTHON_NAMES | {key: items.copy() for key, items in ARRAYS.items()}
            exec(text, names)  # noqa: S102
            with self.subTest(text):
                self.check_same(run(steps, name), names[name], 64)

    def test_an_update_leaves_other_names_alone(self):
        self.check_same(run(["y = x", "x += 1"], "y"), ARRAYS["x"], 0)

    def test_an_index_is_drawn_once(self):
        self.assertEqual(run(["y = arange(999)", "y[integers(0, 999, 1)] += 1", "r = abs(y - arange(999)).sum()"], "r"), 1)

    def test_jumps(self):
        self.assertEqual(run([loop(20, when("i == 4", "break"), "r = i")], "r"), 3)
        self.assertEqual(run([loop(20, when("i > 2", "continue"), "r = i")], "r"), 2)
        inner = loop(9, when("m > i", "break"), when("m % 2", "continue"), "r += m", name="m")
        self.assertEqual(run(["r = 0", loop(5, inner, "r += 100")], "r"), 510)
        forever = {"while": "True", "limit": 5, "steps": ["r += 1", when("r.sum() > 9", "break")]}
        self.check_same(run(["r = np.zeros(2)", forever], "r"), np.full(2, 5.0), 0)
        self.assertEqual(run(["break = 2", "r = break"], "r"), 2)

    def test_names_hide_modules(self):
        self.check_same(run(["signal = signal.lfilter([2], [1], x)", "np = signal.sum()"], "np"), 2 * ARRAYS["x"].sum(), 99)

    def test_bad_steps(self):
        for steps, words in (
            (["j += 0.5"], "cannot put a result of float64 into an array of int32"),
            (["x[0] += x"], r"shape \(6, 4\) into an array of shape \(4,\)"),
            (["y += 1"], "unknown name 'y'"),
            (["x, f += 1"], "only a name"),
            (["break"], "within a loop"),
            (["y = np.add.at(x, k, 1)"], "a step of its own"),
            (["np.add.at(x[1:], k, 1)"], "a name as its first argument"),
            (["np.add.at(x, k * 9, 1)"], "out of range"),
            (["signal = x", "y = signal.lfilter(1, 1, x)"], "hides the module"),
        ):
            with self.subTest(steps), self.assertRaisesRegex(RuntimeError, words):
                run(steps, "x")


if __name__ == "__main__":
    unittest.main()
