"""The options of tables, gzip, mixed columns and categories, also from the command line."""

import csv
import gzip
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import scipy.io.wavfile
import tilecl as tc
from comparing import assert_same

nan = np.nan
BIRDS = "kind,mass,ring\nwren,9,a1\nowl,300,b2\nwren,11,a1\ntit,18,c3\n"


@pytest.mark.parametrize(
    ("content", "options", "expected"),
    [
        ("a,b\n1,***\n-99.0,4\n", {"missing": ["***", -99]}, [[1, nan], [nan, 4]]),
        ("-;1,5\n-;-9.9\n3;2,5\n", {"missing": ["-", "-9.9"]}, [[nan, 1.5], [nan, nan], [3, 2.5]]),
        ("#none,1\n2,3\n#none,4\n", {"missing": "#none"}, [[nan, 1], [2, 3], [nan, 4]]),
        ("m,kwh\r\n1,2\r\n3,4\r\n\r\nSource: meter\r\n\r\n", {"skip_footer": 2}, [[1, 2], [3, 4]]),
        ("1 2\n3 4\nend", {"skip_footer": 1}, [[1, 2], [3, 4]]),
        (",\n1,2\n\n,\n", {"keep_empty_rows": True}, [[nan, nan], [1, 2], [nan, nan]]),
        ("x\n\n1\n\n# note\n2\n", {"keep_empty_rows": True}, [[nan], [1], [nan], [2]]),
        ("Log\na,b,c\n1\n4,5\n6\n", {"short_rows": True}, [[1, nan, nan], [4, 5, nan], [6, nan, nan]]),
        ("1,5;2\n3,5\n4;5;6\n", {"short_rows": True}, [[1.5, 2, nan], [3.5, nan, nan], [4, 5, 6]]),
        ("1 2 3\n4\n5\n6\n", {"short_rows": True}, [[1, 2, 3], [4, nan, nan], [5, nan, nan], [6, nan, nan]]),
    ],
)
def test_options(tmp_path, content, options, expected):
    (tmp_path / "t.txt").write_bytes(content.encode())
    assert_same(tc.load(tmp_path / "t.txt", **options), np.array(expected, float))


@pytest.mark.parametrize(
    ("end", "options"),
    [("5,?\n", {"missing": "?"}), ("5\n", {"short_rows": True}), ("Source: us\n", {"skip_footer": 1})],
)
@pytest.mark.parametrize("rows", [3, 200_000])
def test_a_refusal_names_the_option_that_settles_it(tmp_path, end, options, rows):
    (tmp_path / "t.csv").write_text("a,b\n" + "1,2\n" * rows + end)
    with pytest.raises(ValueError, match=f'line {rows + 2}.*"{next(iter(options))}"'):
        tc.load(tmp_path / "t.csv")
    last = [] if "skip_footer" in options else [[5, nan]]
    assert_same(tc.load(tmp_path / "t.csv", **options), np.array([[1.0, 2]] * rows + last))


def test_gzip(tmp_path):
    path, table = tmp_path / "t.tsv.GZ", np.random.default_rng(1).integers(0, 10**6, (100_000, 2))
    text = "a\tb\n" + "".join(f"{a}\t{b}\n" for a, b in table)
    whole = gzip.compress(text[:999].encode(), 1) + gzip.compress(text[999:].encode(), 1)
    path.write_bytes(whole + bytes(9))
    assert_same(tc.load(path, dtype="int64"), table)
    for damaged in whole[:-9], whole[:-8] + bytes(8), text.encode():
        path.write_bytes(damaged)
        with pytest.raises(ValueError, match="truncated|damaged"):
            tc.load(path)
    path.write_bytes(gzip.compress("a\tb\n1\t2\n".encode("utf-16")))
    assert_same(tc.load(path, encoding="utf-16"), np.array([[1.0, 2]]))


def test_columns_keep_their_types(tmp_path):
    count = 400_000
    codes, large, halves = np.arange(count) % 2, np.arange(count) + 2**60, np.arange(count, dtype="float32") / 2
    labels = ["a, b", 'say "c"']
    tc.save(tmp_path / "t.csv", (codes, large, halves), columns=["k", "n", "x"], labels=[labels, None, None])
    with open(tmp_path / "t.csv", newline="") as file:
        rows = list(csv.reader(file))
    assert rows == [["k", "n", "x"]] + [[labels[n % 2], str(2**60 + n), str(n / 2)] for n in range(count)]
    for columns, options, words in (
        ((codes, large[1:]), {}, "equally long"),
        ((codes, codes), {"labels": labels}, "null"),
        ((codes, codes), {"labels": [labels]}, "1 entries"),
    ):
        with pytest.raises(ValueError, match=words):
            tc.save(tmp_path / "t.csv", columns, **options)


@pytest.fixture
def program(tmp_path):
    (tmp_path / "t.csv").write_text(BIRDS)

    def run(*arguments, status=0):
        command = [Path(sys.executable).with_name("tilecl"), *arguments]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
        assert done.returncode == status, done.stderr
        return done

    return run


def test_categories_compare_and_print_as_text(program, tmp_path):
    kinds = np.array(["wren", "owl", "wren", "tit"])
    prints = [f"k {sign} '{label}'" for sign in ("<", "<=", ">", ">=") for label in ("tit", "p")]
    prints += ["k == 'owl'", "'tit' > k", "'tit' <= k", "k != 'wren'", "np.isin(k, ['owl', 'tit'])", "k[1]", "k[::-1]"]
    prints += ["np.unique(k)", "np.sort(k)", "np.concatenate([k, k[:1]])", "np.where(k == 'owl', k, k[0])"]
    inputs = {name: {"path": "t.csv", "columns": column, "dtype": "category"} for name, column in (("k", 0), ("r", 2))}
    (tmp_path / "job.json").write_text(json.dumps({"version": 1, "inputs": inputs, "print": [*prints, "int32(k)"]}))
    done = program("run", "job.json", "--json")
    expected = {text: eval(text, {"k": kinds, "np": np}).tolist() for text in prints}
    assert json.loads(done.stdout) == expected | {"int32(k)": [2, 0, 2, 1]}
    assert "unrelated" not in done.stderr


def test_notices_about_categories(program):
    kind, ring = "k=t.csv::columns=kind,dtype=category", "r=t.csv::columns=ring,dtype=category"
    assert "unrelated" in program("eval", "int64(k) == r[:]", kind, ring).stderr
    assert "unrelated" not in program("eval", "k == r", f"{kind},labels=w", f"{ring},labels=w").stderr
    assert "no label 'wern'" in program("eval", "k == 'wern'", kind).stderr


def test_options_on_the_command_line(program, tmp_path):
    assert program("eval", "x", "x=t.csv::columns=mass,dtype=int64").stdout == "[9, 300, 11, 18]\n"
    assert program("eval", "x.shape", "x=t.csv::delimiter=,,columns=[1,'mass'],skip_footer=1").stdout == "(3, 2)\n"
    assert "'columns'" in program("eval", "x", "x=t.csv::colums=1", status=2).stderr
    kind = "k=t.csv::columns=kind,dtype=category"
    assert program("eval", "k[:2]", kind).stdout == "['wren', 'owl']\n"
    program("eval", "unique_counts(k)", kind, "-o", "n.csv::labels=[k,null],columns=[kind,n]")
    assert (tmp_path / "n.csv").read_text() == "kind,n\nowl,1\ntit,1\nwren,2\n"
    program("eval", "x", "x=t.csv::columns=mass,dtype=int16", "r=4000", "-o", "x.wav::rate=2*r")
    rate, samples = scipy.io.wavfile.read(tmp_path / "x.wav")
    assert (rate, samples.tolist()) == (8000, [9, 300, 11, 18])
    assert '"save" step' in program("eval", "1", "-o", "x_*.npy", status=2).stderr


def test_outputs_share_a_npz(program, tmp_path):
    inputs = {"x": {"dtype": "int32", "columns": [1]}}
    job = {"version": 1, "inputs": inputs, "steps": ["n = 4"], "outputs": {"x": "o.npz", "n": "o.npz"}}
    (tmp_path / "job.json").write_text(json.dumps(job))
    program("run", "job.json", "--input", "x=t.csv::columns=mass", "--output", "n=o.npz::key=count")
    with np.load(tmp_path / "o.npz") as archive:
        assert {key: archive[key].tolist() for key in archive} == {"x": [9, 300, 11, 18], "count": 4}
        assert archive["x"].dtype == np.int32
