"""Runs each recipe of examples/ on its default data, and on files of its own against an independent answer."""

import heapq
import json
import os
import shutil
import subprocess
import tempfile
import unittest
import wave
from math import erf, pi, sqrt
from pathlib import Path

import h5py
import numpy as np
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
PROGRAM = os.environ.get("TILECL", "build/tilecl")


class Recipe(unittest.TestCase):
    """The test of examples/a-b is test_a_b."""

    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        name = self._testMethodName.removeprefix("test_").replace("_", "-")
        self.folder = Path(shutil.copytree(EXAMPLES / name, Path(scratch.name, name)))
        self.random = np.random.default_rng(1)
        self.by_default = self.run_job()

    def run_job(self, *outputs, limits="", **given):
        """Arrays and paths are inputs, and the rest params. Gives what is printed, and those outputs."""
        command = [PROGRAM, "run", self.folder / "job.json", "--json", "--limit", limits]
        for name, value in given.items():
            if isinstance(value, np.ndarray):
                np.save(self.folder / name, value)
                value = self.folder / f"{name}.npy"
            command += ["--input" if isinstance(value, Path) else "--param", f"{name}={value}"]
        for name in outputs:
            command += ["--output", f"{name}={self.folder}/result-{name}.npy"]
        run = subprocess.run(command, capture_output=True, text=True, check=False)
        self.assertEqual(run.returncode, 0, run.stderr)
        return json.loads(run.stdout) | {name: np.load(self.folder / f"result-{name}.npy") for name in outputs}

    def floats(self, *shape):
        return self.random.random(shape, dtype=np.float32)

    def assert_same_rows(self, rows, expected):
        self.assertGreater(len(expected), 0)
        self.assertEqual(sorted(map(tuple, rows)), sorted(map(tuple, expected)))

    def test_trimmed_moments(self):
        vectors = self.random.exponential(100, (20, 2000)).astype(np.int32)
        expected = []
        for row in vectors:
            x = np.sort(row)
            while (skewness := ((x - x.mean()) ** 3).mean() / x.std() ** 3) >= 0.2:
                x = x[:-1]
            expected.append([x.size, x.mean(), x.std(), skewness])
        assert_allclose(self.run_job(vectors=vectors)["moments"], expected, rtol=1e-9)

    def test_bucket_fill(self):
        numbers = self.floats(5000) ** 2 * 1.1 - 0.05
        result = self.run_job("buckets", numbers=numbers)
        for number, row in enumerate(result["buckets"]):
            taken = numbers[np.floor(numbers.astype(float) * 10) == number][:430]
            assert_array_equal(row, np.pad(taken, (0, 430 - taken.size), constant_values=np.nan))
        self.assertEqual(result["dropped"], 5000 - np.isfinite(result["buckets"]).sum())

    def test_sum_by_id(self):
        matrices, ids = self.floats(1000, 10, 10), self.random.integers(0, 29, 1000)
        expected = [sum(np.trace(m @ m) for m in matrices[ids == group].astype(float)) for group in range(30)]
        assert_allclose(self.run_job(matrices=matrices, ids=ids)["totals"], expected, rtol=1e-5)

    def test_block_means(self):
        matrix = self.floats(258, 131)
        result = self.run_job("row_means", "block_means", matrix=matrix)
        assert_allclose(result["row_means"], matrix.mean(axis=1), rtol=1e-5)
        assert_allclose(result["block_means"], matrix[:256, :128].reshape(64, 4, 32, 4).mean(axis=(1, 3)), rtol=1e-5)
        assert_allclose(result["variance"], matrix.var(), rtol=1e-5)

    def test_interval_queries(self):
        intervals, queries = (np.cumsum(self.random.integers(0, [500, 9], (n, 2)), axis=1) for n in (300, 200))
        intervals[0] = 0, 1000
        expected = np.argwhere((queries[:, :1] <= intervals[:, 1]) & (intervals[:, 0] <= queries[:, 1:]))
        self.assert_same_rows(self.run_job("found", intervals=intervals, queries=queries)["found"], expected)

    def test_set_overlap(self):
        sets = {f"set{n}": [f"w{word}" for word in self.random.integers(0, 90, n % 4)] for n in range(60)}
        (self.folder / "mine.txt").write_text("".join(" ".join([name, *words]) + "\n" for name, words in sets.items()))
        self.run_job(sets=self.folder / "mine.txt")
        expected = [[a, *(b for b in sets if a != b and set(sets[a]) & set(sets[b]))] for a in sets]
        self.assertEqual(
            [line.split() for line in (self.folder / "sharers.out.txt").read_text().splitlines()], expected
        )

    def test_join(self):
        left, right = (self.random.integers(0, 90, (n, 2), dtype=np.int32) for n in (500, 100))
        expected = [[*a, b[1]] for a in left for b in right if a[0] == b[0]]
        assert_array_equal(self.run_job("joined", left=left, right=right)["joined"], expected)

    def test_close_pairs(self):
        for dimensions in (2, 3):
            points = self.floats(1500, dimensions) - 0.5
            is_close = ((points[:, None] - points) ** 2).sum(axis=2) <= 0.05**2
            self.assert_same_rows(self.run_job("pairs", points=points)["pairs"], np.argwhere(np.triu(is_close, 1)))

    def test_stereo(self):
        right = self.floats(96, 128)
        truth = np.full(right.shape, 3)
        truth[30:70, 50:100] = 11
        left = np.take_along_axis(right, np.maximum(np.arange(128) - truth, 0), axis=1)
        disparity = self.run_job("disparity", left=left, right=right)["disparity"]
        self.assertGreater((disparity == truth).mean(), 0.9)

    def test_scatter_matrix(self):
        table = self.floats(2000, 3) ** 2
        squares = self.run_job("picture", table=table)["picture"].reshape(3, 34, 3, 34)[:, -2:0:-1, :, 1:-1]
        for i, j in np.ndindex(3, 3):
            counts = np.log1p(np.histogram2d(table[:, i], table[:, j], 32)[0])
            assert_allclose(squares[i, :, j], 255 * counts / counts.max(), atol=1.01)

    def test_fft_filter(self):
        image = self.random.integers(0, 256, (120, 160), dtype=np.uint8)
        weights = {shift: np.exp(-(shift**2) / 8) / sqrt(8 * pi) for shift in range(-12, 13)}
        expected = image
        for axis in (0, 1):
            expected = sum(weight * np.roll(expected, shift, axis) for shift, weight in weights.items())
        assert_allclose(self.run_job("filtered", image=image)["filtered"], expected, atol=0.51)

    def test_count_objects(self):
        self.assertEqual(len(self.by_default["counts"]), 3)
        boxes = [(0, 5, 8, 6, 10), (0, 30, 40, 9, 4), (2, 5, 8, 6, 10), (2, 20, 3, 2, 2)]
        stack = np.full((3, 50, 60), 100, np.uint16)
        for page, row, column, height, width in boxes:
            stack[page, row : row + height, column : column + width] = 1000 + row
        pages = [Image.fromarray(page) for page in stack]
        pages[0].save(self.folder / "cells.tif", save_all=True, append_images=pages[1:], compression="tiff_lzw")
        self.assertEqual(self.run_job(stack=self.folder / "cells.tif", blur=0.1)["counts"], [2, 0, 1])
        expected = [(p, r + (h - 1) / 2, c + (w - 1) / 2, h * w, 1000 + r) for p, r, c, h, w in boxes[:3]]
        assert_allclose(np.loadtxt(self.folder / "objects.out.csv", delimiter=",", skiprows=1), expected, rtol=1e-6)
        with Image.open(self.folder / "numbers.out.tif") as numbers:
            numbers.seek(2)
            assert_array_equal(numbers, 3 * (stack[2] == 1005))

    def test_spectrogram(self):
        samples = (8000 * np.sin(2 * pi * np.arange(5000) / 16) + self.random.normal(0, 300, (2, 5000))).T.astype("<i2")
        path = self.folder / "tone.wav"
        with wave.open(str(path), "wb") as file:
            file.setparams((2, 2, 16000, 0, "NONE", ""))
            file.writeframes(samples.tobytes())
        result = self.run_job("levels", sound=path, rate=path)
        self.assertEqual((result["loudest_hertz"], result["seconds"]), (1000, 5000 / 16000))
        mono = samples.mean(axis=1) - samples.mean()
        spectra = abs(np.fft.rfft([mono[at : at + 512] * np.hanning(512) for at in range(0, 5000 - 511, 128)]))
        assert_allclose(10 ** (result["levels"] / 20), spectra / spectra.max(), atol=1e-5)
        with Image.open(self.folder / "spectrogram.out.png") as picture:
            assert_allclose(picture, np.clip(result["levels"].T[::-1] / 60 + 1, 0, 1) * 255, atol=0.51)

    def test_image_batches(self):
        images = self.random.integers(0, 256, (300, 32, 32, 3), dtype=np.uint8)
        with h5py.File(self.folder / "images.h5", "w") as file:
            for number, image in enumerate(images):
                file[str(number)] = image
        result = self.run_job(
            "average", "deviation", images=self.folder / "images.h5", limits="memory=512KiB,host_memory=512KiB"
        )
        assert_allclose(result["average"], images.mean(axis=0), rtol=1e-5)
        assert_allclose(result["deviation"], images.std(axis=0), rtol=1e-5)

    def test_big_matmul(self):
        a, b = self.floats(384, 256), self.floats(256, 320)
        result = self.run_job("c", a=a, b=b, limits="memory=256KiB,host_memory=256KiB")
        assert_allclose(result["c"], a.astype(float) @ b, rtol=1e-5)
        self.assertLess(result["error"], 1e-4)

    def test_regression(self):
        table = np.cumsum(self.random.normal(5, 1, (400, 5)), axis=1)
        table[7, 3] = np.nan
        np.savetxt(self.folder / "table.csv", table, delimiter=",", header="a,b,c,d,e", comments="")
        result = self.run_job(table=self.folder / "table.csv", response=1)
        whole = np.delete(table, 7, axis=0)
        x, y = np.column_stack([np.ones(399), np.delete(whole, 1, axis=1)]), whole[:, 1]
        coefficients, (unexplained,), *_ = np.linalg.lstsq(x, y, rcond=None)
        errors = np.sqrt(np.diag(np.linalg.inv(x.T @ x)) * unexplained / (399 - 5))
        assert_allclose(result["fit"], np.column_stack([coefficients, errors]), rtol=1e-7)
        assert_allclose(result["r_squared"], 1 - unexplained / (399 * y.var()))

    def test_monte_carlo(self):
        result = self.run_job(ends=np.array([-1.0, 2.0]))
        self.assertLess(abs(result["circle"] - pi), 4 * result["circle_error"])
        assert_allclose(result["circle_error"], sqrt(pi * (4 - pi) / 1e6), rtol=0.01)
        self.assertLess(abs(result["integral"] - sqrt(pi) / 2 * (erf(2) + erf(1))), 4 * result["integral_error"])
        assert_allclose(result["integral_error"], 3 * np.exp(-(np.linspace(-1, 2, 9999) ** 2)).std() / 1e3, rtol=0.01)

    def test_k_means(self):
        points = self.floats(800, 8)
        centres = points[50::100].astype(float)
        for _ in range(10):
            labels = ((points[:, None] - centres) ** 2).sum(axis=2).argmin(axis=1)
            centres = np.array([points[labels == cluster].mean(axis=0) for cluster in range(8)])
        assert_array_equal(self.run_job("labels", points=points)["labels"], labels)
        assert_allclose(np.loadtxt(self.folder / "centres.out.csv", delimiter=","), centres, rtol=1e-5)

    def test_hierarchical(self):
        points = self.floats(60, 3)
        distances = np.linalg.norm(points[:, None] - points, axis=2)
        clusters, expected = np.arange(60), []
        for i, j in sorted(np.ndindex(60, 60), key=distances.__getitem__):
            a, b = sorted(clusters[[i, j]])
            if a != b:
                members = np.isin(clusters, [a, b])
                clusters[members] = 60 + len(expected)
                expected.append([a, b, distances[i, j], members.sum()])
        assert_allclose(self.run_job(points=points)["linkage"], expected, rtol=1e-5)

    def test_pagerank(self):
        links = self.random.random((50, 50)) < 0.05
        lines = [f"{i + 1} {j + 1}\n" for i, j in np.argwhere(links)]
        header = f"%%MatrixMarket matrix coordinate pattern general\n50 50 {len(lines)}\n"
        (self.folder / "links.mtx").write_text(header + "".join(lines))
        links[~links.any(axis=1)] = True
        expected = np.linalg.solve(np.eye(50) - 0.85 * links.T / links.sum(axis=1), np.full(50, 0.15 / 50))
        assert_allclose(self.run_job("rank", links=self.folder / "links.mtx")["rank"], expected, rtol=1e-4)

    def test_genetic(self):
        result = self.run_job(population=1 + 4 * self.floats(2000, 6))
        best = np.array(result["best"])
        assert_allclose(result["least"], (best**2 + 10 - 10 * np.cos(2 * pi * best)).sum(), atol=1e-4)
        self.assertLess(result["least"], 0.5)

    def test_fewest_piles(self):
        def fewest(sizes):
            counts, queue = np.full(10001, -1), [(0, 0)]
            while queue:
                count, number = heapq.heappop(queue)
                if counts[number] < 0:
                    counts[number] = count
                    for size in sizes:
                        if number + size <= 10000 and counts[number + size] < 0:
                            heapq.heappush(queue, (count + 1, number + size))
            return counts

        sizes = [k**3 for k in range(1, 22)] + [k * (k + 1) * (2 * k + 1) // 6 for k in range(1, 31)]
        expected, piles = fewest(sizes), self.by_default["piles"]
        assert_array_equal(np.load(self.folder / "fewest.out.npy"), expected)
        self.assertEqual((sum(piles), len(piles), set(piles) - set(sizes)), (9999, expected[9999], set()))
        assert_array_equal(self.run_job("fewest", sizes=np.array([700, 3333]))["fewest"], fewest([700, 3333]))

    def test_image_filter(self):
        photo = self.random.integers(0, 256, (40, 56, 4), dtype=np.uint8)
        blurred = photo.astype(float)
        for _ in range(12):
            padded = np.pad(blurred, ((1, 1), (1, 1), (0, 0)), mode="edge")
            rows = padded[:-2] + 2 * padded[1:-1] + padded[2:]
            blurred = (rows[:, :-2] + 2 * rows[:, 1:-1] + rows[:, 2:]) / 16
        expected = np.clip(photo + 1.5 * (photo - blurred), 0, 255)
        assert_allclose(self.run_job("sharp", photo=photo)["sharp"], expected, atol=0.6)

    def test_tuned_product(self):
        a, b = self.floats(128, 128), self.floats(128, 128)
        assert_allclose(self.run_job("c", n=128, a=a, b=b)["c"], a.astype(float) @ b, rtol=1e-5)

    def test_sweep(self):
        self.run_job(n=16, steps=30, every=15, rates=[0.1])
        u = np.zeros((16, 16))
        u[8, 8] = 1
        for i in range(1, 31):
            u = u + 0.1 * (sum(np.roll(u, shift, axis) for shift in (1, -1) for axis in (0, 1)) - 4 * u)
            if i % 15 == 0:
                assert_allclose(np.load(self.folder / f"frames/0.1/u_{i:04}.npy"), u, rtol=1e-4)

    def test_memory_access(self):
        x = self.floats(262144)
        result = self.run_job(x=x)
        assert_allclose(
            [result["total"], result["some"], result["shuffled"]], [x.sum(), x[::32].sum(), x.sum()], rtol=1e-5
        )
        self.assertTrue(all(value > 0 for value in result.values()))

    def test_crossovers(self):
        result = self.run_job("product_ms", rival_ms=np.array([1e9, 0, 0, 1e9, 0, 1e9, 1e9, 1e9]))
        self.assertEqual(result["scan_wins_from"], 2**15)
        wins = [*(sparse < dense for sparse, dense in result["product_ms"]), False].index(False)
        self.assertEqual(result["sparse_wins_to"], 2.0 ** (wins - 8) if wins else 0)


if __name__ == "__main__":
    unittest.main()
