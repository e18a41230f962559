"""Running generated source: as a function, a torch.nn.Module or a torch.optim.Optimizer.

All pickle as their source and a format number, so they open in any later release whatever it would infer.
Pickles name the functions that begin with `_restore`: these must keep their names.
"""

from __future__ import annotations

import copyreg
import functools
import hashlib
import linecache
import re
import sys
import threading
import weakref
from collections.abc import Callable, Mapping
from types import CodeType, ModuleType
from typing import Any

FORMAT = 1

_EXTRAS = {"torch": "torch", "jax": "jax", "jaxlib": "jax"}
_HELPER = re.compile(r"(?<=\n\n\n)(?=def _)")
_lock = threading.RLock()
_loaded: weakref.WeakValueDictionary[str, ModuleType] = weakref.WeakValueDictionary()


class CompiledFunction:
    """A generated function that, unlike a plain one without a file, can be pickled."""

    __wrapped__: Callable[..., Any]
    __name__: str

    def __init__(self, source: str, name: str) -> None:
        self._source = source
        functools.update_wrapper(self, getattr(_module(source), name))

    def __call__(self, /, *arguments: Any, **keywords: Any) -> Any:
        return self.__wrapped__(*arguments, **keywords)

    # torch.compile sees through to the function by these two. Otherwise it counts every formula as a
    # recompilation of one wrapper, and gives up after eight.
    @property
    def _torchdynamo_orig_callable(self) -> Callable[..., Any]:
        return self.__wrapped__

    @property
    def _torchdynamo_wrapper_id(self) -> int:
        return id(self)

    def __reduce__(self) -> tuple[Any, ...]:
        return _restore_function, (FORMAT, self._source, self.__name__)

    def __repr__(self) -> str:
        return f"<compiled formula {self.__name__}>"


def load_function(source: str, name: str, backend: str) -> Callable[..., Any]:
    """The function called `name`. The back end's library must be installed, even if the source needs none."""
    if backend in _EXTRAS:
        _run(f"import {backend}", {})
    return CompiledFunction(source, name)


def load_class(source: str) -> Any:
    """The torch.nn.Module class that the source defines."""
    (layer,) = [v for v in vars(_module(source)).values() if isinstance(v, type) and hasattr(v, "forward")]
    copyreg.pickle(layer, lambda self: (_restore_layer, (FORMAT, source), self.__getstate__()))
    return layer


def load_layer(source: str, values: Mapping[str, Any]) -> Any:
    return load_class(source)(**values)


def load_optimizer(source: str) -> Any:
    """The torch.optim.Optimizer class that the source defines."""
    (optimizer,) = [v for v in vars(_module(source)).values() if isinstance(v, type) and hasattr(v, "step")]
    copyreg.pickle(optimizer, lambda self: (_restore_optimizer, (FORMAT, source), self.__getstate__()))
    return optimizer


def _module(source: str) -> ModuleType:
    with _lock:
        module = _loaded.get(source)
        if module is None:
            module = _loaded[source] = _execute(source)
        return module


def _execute(source: str) -> ModuleType:
    name = f"tex2tensor_{hashlib.sha256(source.encode()).hexdigest()[:16]}"
    module = ModuleType(name)
    module.__file__ = filename = f"<{name}>"
    namespace = vars(module)
    # Tracebacks show the lines for as long as any of the module's functions, or frames, is alive.
    namespace["__this_module__"] = module
    linecache.cache[filename] = (len(source), None, source.splitlines(keepends=True), filename)
    weakref.finalize(module, linecache.cache.pop, filename, None).atexit = False
    own, *helpers = _HELPER.split(source)
    _run(compile(own, filename, "exec", dont_inherit=True), namespace)
    lines = own.count("\n")
    for helper in helpers:
        _run(_moved(_compiled(helper), filename, lines), namespace)
        lines += helper.count("\n")
    for value in list(namespace.values()):
        if isinstance(value, type) and issubclass(value, tuple):
            value.__reduce__ = _result_reducer(source)  # type: ignore[method-assign]
    if "import torch" in source:
        # torch.compile finds a function's globals, and `inspect` a class's source, by importing the module.
        sys.modules[name] = module
    return module


@functools.lru_cache(maxsize=256)
def _compiled(helper: str) -> CodeType:
    """Most of a module is helpers that other modules have too."""
    return compile(helper, "<helper>", "exec", dont_inherit=True)


def _moved(code: CodeType, filename: str, lines: int) -> CodeType:
    """As if it had been compiled so many lines down this file."""
    inner = tuple([_moved(c, filename, lines) if type(c) is CodeType else c for c in code.co_consts])
    return code.replace(co_filename=filename, co_firstlineno=code.co_firstlineno + lines, co_consts=inner)


def _run(code: Any, namespace: dict[str, Any]) -> None:
    try:
        exec(code, namespace)
    except ModuleNotFoundError as failure:
        if failure.name not in _EXTRAS:
            raise
        extra = _EXTRAS[failure.name]
        message = f"running this code needs {extra}: pip install 'tex2tensor[{extra}]'"
        raise ModuleNotFoundError(message, name=failure.name) from None


def _result_reducer(source: str) -> Any:
    return lambda result: (_restore_result, (FORMAT, source, type(result).__name__, tuple(result)))


def _check(version: int) -> None:
    if version > FORMAT:
        raise ValueError(f"this was saved in format {version} by a later tex2tensor: upgrade to open it")


def _restore_function(version: int, source: str, name: str) -> CompiledFunction:
    _check(version)
    return CompiledFunction(source, name)


def _restore_layer(version: int, source: str) -> Any:
    _check(version)
    layer = load_class(source)
    return layer.__new__(layer)


def _restore_optimizer(version: int, source: str) -> Any:
    _check(version)
    optimizer = load_optimizer(source)
    return optimizer.__new__(optimizer)


def _restore_result(version: int, source: str, name: str, values: tuple[Any, ...]) -> Any:
    _check(version)
    return getattr(_module(source), name)(*values)
