import pickle

import numpy as np
import pytest
import scipy.sparse
import scipy.stats
import tilecl as tc
from comparing import assert_same


@pytest.mark.parametrize(
    ("method", "arguments", "law"),
    [
        ("uniform", (2, 5), scipy.stats.uniform(2, 3)),
        ("normal", (1, 3), scipy.stats.norm(1, 3)),
        ("exponential", (2,), scipy.stats.expon(scale=2)),
        ("lognormal", (0, 0.5), scipy.stats.lognorm(0.5)),
    ],
)
def test_draws_follow_their_laws(method, arguments, law):
    draws = getattr(tc.random.default_rng(1), method)(*arguments, size=20_000)
    assert draws.dtype == np.float64 and scipy.stats.kstest(np.asarray(draws), law.cdf).pvalue > 1e-3


def test_a_seed_repeats_and_draws_differ():
    tc.random.seed(5)
    first, second = tc.random.rand(4).tolist(), tc.random.rand(4).tolist()
    tc.random.seed(5)
    assert tc.random.rand(4).tolist() == first != second
    generator = tc.random.default_rng()
    generator.random()
    assert pickle.loads(pickle.dumps(generator)).random(3).tolist() == generator.random(3).tolist()


def test_samples_and_shuffles():
    generator = tc.random.default_rng(2)
    assert set(generator.integers(3, size=99, endpoint=True).tolist()) == {0, 1, 2, 3}
    counts = np.bincount(generator.choice(3, 9000, p=[0.25, 0, 0.75]).tolist())
    assert counts[1] == 0 and scipy.stats.binomtest(counts[0], 9000, 0.25).pvalue > 1e-3
    assert sorted(generator.choice([4, 5, 6], 2, replace=False, p=[0.5, 0, 0.5]).tolist()) == [4, 6]
    x = tc.arange(40)
    generator.shuffle(x[:30])
    assert x.tolist()[:30] != sorted(x.tolist()[:30]) == list(range(30)) and x.tolist()[30:] == list(range(30, 40))
    with pytest.raises(ValueError, match="cannot take"):
        generator.choice(3, 4, replace=False)


def test_sparse_matrices():
    theirs = scipy.sparse.random_array((6, 5), density=0.4, format="csr", rng=1)
    dense, entries = theirs.toarray(), theirs.tocoo()
    for given in (theirs, dense, (entries.data, entries.coords), (theirs.data, theirs.indices, theirs.indptr)):
        ours = tc.sparse.csr_array(given, shape=(6, 5))
        assert_same(ours.toarray(), dense)
    assert_same([ours @ np.ones(5), np.ones(6) @ ours, ours.sum(axis=0)], [dense.sum(1), *[dense.sum(0)] * 2], 1e-12)
    assert_same((2 * ours - theirs)[1:4].T.toarray(), dense[1:4].T, 1e-12)
    alias = ours
    ours *= 2
    assert (pickle.loads(pickle.dumps(alias)).to_scipy() != 2 * theirs).nnz == 0
    assert tc.sparse.csr_array((2, 3)).nnz == 0
