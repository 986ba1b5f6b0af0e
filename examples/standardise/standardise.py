"""The job of this folder, in Python."""

from pathlib import Path

import tilecl as np

x = np.load(Path(__file__).with_name("measurements.npy"))
z = (x - x.mean(axis=0)) / x.std(axis=0)
print("outliers =", np.sum(abs(z) > 3, axis=0))
