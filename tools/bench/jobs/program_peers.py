"""The systems beside which programs.py times tilecl. Each is imported only when it is used."""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

FUNCTIONS = (  # noqa: SIM905
    "abs bincount cumsum exp log max maximum mean median min reshape roll sin sort sqrt std sum unique var"
).split()


def unchanged(thing: Any) -> Any:
    return thing


@dataclass
class Peer:
    names: dict[str, Any]  # The functions that a program may call.
    compile: Callable[[Any], Any] = unchanged
    upload: Callable[[Any], Any] = unchanged
    download: Callable[[Any], Any] = np.asarray
    wait: Callable[[Any], Any] = unchanged
    rewrite: Callable[[str], str] = unchanged  # A step, into the peer's own dialect.


def functions_of(module: Any) -> dict[str, Any]:
    return {name: getattr(module, name) for name in FUNCTIONS} | {"solve": module.linalg.solve, "rfft": module.fft.rfft}


def with_windows(module: Any) -> dict[str, Any]:
    return functions_of(module) | {"sliding_window_view": module.lib.stride_tricks.sliding_window_view}


def cupy_peer() -> Peer:
    import cupy

    cupy.get_default_memory_pool().free_all_blocks()
    return Peer(with_windows(cupy), unchanged, cupy.asarray, cupy.asnumpy, lambda _: cupy.cuda.Device().synchronize())


def jax_peer() -> Peer:
    # Otherwise JAX takes most of the card's memory from the others.
    os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
    import jax

    # Its default rounds the terms of float32 products, which the others do not.
    jax.config.update("jax_default_matmul_precision", "highest")

    # JAX has no strided views, so each position in the window is a slice.
    def windows(x: Any, shape: tuple[int, ...]) -> Any:
        counts = [extent - width + 1 for extent, width in zip(x.shape, shape, strict=True)]
        slices = [jax.lax.slice(x, first, np.add(first, counts).tolist()) for first in np.ndindex(shape)]
        return jax.numpy.stack(slices, axis=-1).reshape(*counts, *shape)

    def without_writes(step: str) -> str:
        written = re.fullmatch(r"(?P<name>\w+)(?P<index>\[[^=]*\]) = (?P<value>.*)", step)
        return "{name} = {name}.at{index}.set({value})".format(**written.groupdict()) if written else step

    names = functions_of(jax.numpy) | {"sliding_window_view": windows}
    return Peer(names, jax.jit, jax.device_put, np.asarray, jax.block_until_ready, without_writes)


def torch_peer() -> Peer:
    import torch

    torch.compiler.reset()
    like_numpy = {
        "min": torch.amin,
        "max": torch.amax,
        "maximum": torch.clamp_min,
        "median": lambda x, axis=None: x.median() if axis is None else x.median(axis).values,
        "std": lambda x, **axes: torch.std(x, correction=0, **axes),
        "var": lambda x, **axes: torch.var(x, correction=0, **axes),
        "roll": lambda x, shift, axis: torch.roll(x, shift, axis),
        "sort": lambda x: torch.sort(x).values,
        "sliding_window_view": lambda x, shape: x.as_strided(
            [*(extent - width + 1 for extent, width in zip(x.shape, shape, strict=True)), *shape], x.stride() * 2
        ),
    }
    return Peer(
        functions_of(torch) | like_numpy,
        lambda body: torch.compile(body, dynamic=False),
        lambda items: torch.from_numpy(items).cuda(),
        lambda x: x.numpy(force=True),
        lambda _: torch.cuda.synchronize(),
        lambda step: step.replace(".astype('float32')", ".float()"),
    )


PEERS = {"numpy": lambda: Peer(with_windows(np)), "cupy": cupy_peer, "jax": jax_peer, "torch": torch_peer}
