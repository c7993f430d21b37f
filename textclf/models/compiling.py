"""Runs a loop as plain NumPy or compiled by Numba, from one source.

Loading Numba takes longer than judging one message, so a loop is compiled only for a job that
repays it. A loop calls primitives: one NumPy expression each, with a scalar loop to stand in for
it where Numba lacks the expression. Keep both in one file, because Numba's cache only notices
changes to the file of the function that it compiled.
"""

from collections.abc import Callable
from functools import cache
from threading import Lock
from typing import Any, TypeVar

import numpy as np

from textclf.sparse import Array, Rows

Packed = tuple[Array, Array, Array]  # the starts, columns and values of sparse rows
Function = TypeVar("Function", bound=Callable[..., Any])

CACHE_LINE = 64  # bytes
_WORTH_COMPILING = 100_000_000  # entries visited
_OPTIONS: Any = {"fastmath": {"reassoc", "contract"}}

_loops: dict[Callable[..., Any], Callable[..., Any]] = {}
_emitters: dict[Callable[..., Any], Callable[..., None]] = {}
_compiled: dict[Callable[..., Any], Any] = {}
_lock = Lock()


def primitive(loop: Callable[..., Any] | None = None) -> Callable[[Function], Function]:
    """Lets compiled loops call the function, or `loop` in its place."""

    def register(function: Function) -> Function:
        _loops[function] = loop or function
        return function

    return register


def vector_primitive(emit: Callable[..., None]) -> Callable[[Function], Function]:
    """The same for a function of arrays whose short rows Numba would leave as scalars.

    `emit` gives its loop to Numba as vector operations, which suit any processor.
    """

    def register(function: Function) -> Function:
        _loops[function], _emitters[function] = function, emit
        return function

    return register


def _emit_prefetch(builder: Any, array: Any) -> None:
    from llvmlite import ir
    from numba.core import cgutils

    first, number = builder.bitcast(array.data, cgutils.voidptr_t), cgutils.int32_t
    kind = ir.FunctionType(ir.VoidType(), [first.type, number, number, number])
    fetch = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    size = builder.mul(array.nitems, array.itemsize)
    with cgutils.for_range_slice(builder, size.type(0), size, size.type(CACHE_LINE)) as (at, _):
        builder.call(fetch, [builder.gep(first, [at]), number(0), number(2), number(1)])


@vector_primitive(_emit_prefetch)
def prefetch(array: Array) -> None:
    """Has the processor fetch an array that a compiled loop will soon read."""


def quickest(function: Callable[..., Any], work: float) -> Callable[..., Any]:
    """The function itself or its compiled form, whichever visits so many entries sooner."""
    if work <= _WORTH_COMPILING and not (function in _compiled and _compiled[function].signatures):
        return function
    with _lock:
        if function not in _compiled:
            from numba import njit

            for known in _loops:
                _teach(known)
            loop = _loops.get(function, function)
            _compiled[function] = njit(cache=True, nogil=True, **_OPTIONS)(loop)
    compiled: Callable[..., Any] = _compiled[function]
    return compiled


@cache
def _teach(function: Callable[..., Any]) -> None:
    from numba import extending, void
    from numba.core import cgutils

    loop = _loops[function]
    if emit := _emitters.get(function):

        def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
            typed = zip(signature.args[0], cgutils.unpack_tuple(builder, values[0]), strict=True)
            emit(builder, *(context.make_array(kind)(context, builder, one) for kind, one in typed))

        emitted: Any = extending.intrinsic(lambda _, arrays: (void(arrays), generate))
        loop = lambda *arrays: emitted(arrays)  # noqa: E731
    extending.overload(function, jit_options=_OPTIONS, strict=False)(lambda *_: loop)


def frozen(array: Array, dtype: type) -> Array:
    """Numba compiles once per type and per writeability, and mapped files are read-only."""
    view: Array = np.ascontiguousarray(array, dtype).view()
    view.flags.writeable = False
    return view


def indices(columns: Array) -> Array:
    """Unsigned, which spares every look-up a test for a negative index."""
    return frozen(columns, np.int32).view(np.uint32)


def packed(rows: Rows, dtype: type = np.float32) -> Packed:
    return frozen(rows.starts, np.int64), indices(rows.columns), frozen(rows.values, dtype)
