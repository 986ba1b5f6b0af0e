"""The systems beside which programs.py times tilecl. Each is imported only when it is used."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

FUNCTIONS = ["abs", "exp", "log", "max", "mean", "min", "roll", "sin", "sqrt", "std", "sum", "var"]


def unchanged(thing: Any) -> Any:
    return thing


@dataclass
class Peer:
    names: dict[str, Any]  # The functions that a program may call.
    compile: Callable[[Any], Any] = unchanged
    upload: Callable[[Any], Any] = unchanged
    download: Callable[[Any], Any] = np.asarray
    wait: Callable[[Any], Any] = unchanged


def functions_of(module: Any) -> dict[str, Any]:
    return {name: getattr(module, name) for name in FUNCTIONS}


def cupy_peer() -> Peer:
    import cupy

    cupy.get_default_memory_pool().free_all_blocks()
    return Peer(functions_of(cupy), unchanged, cupy.asarray, cupy.asnumpy, lambda _: cupy.cuda.Device().synchronize())


def jax_peer() -> Peer:
    # Otherwise JAX takes most of the card's memory from the others.
    os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
    import jax

    return Peer(functions_of(jax.numpy), jax.jit, jax.device_put, np.asarray, jax.block_until_ready)


def torch_peer() -> Peer:
    import torch

    torch.compiler.reset()
    like_numpy = {
        "min": torch.amin,
        "max": torch.amax,
        "std": lambda x, **axes: torch.std(x, correction=0, **axes),
        "var": lambda x, **axes: torch.var(x, correction=0, **axes),
        "roll": lambda x, shift, axis: torch.roll(x, shift, axis),
    }
    return Peer(
        functions_of(torch) | like_numpy,
        lambda body: torch.compile(body, dynamic=False),
        lambda items: torch.from_numpy(items).cuda(),
        lambda x: x.numpy(force=True),
        lambda _: torch.cuda.synchronize(),
    )


PEERS = {"numpy": lambda: Peer(functions_of(np)), "cupy": cupy_peer, "jax": jax_peer, "torch": torch_peer}
