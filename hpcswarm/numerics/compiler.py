"""numba's options and cache, the same for every kernel.

`fastmath` stays off everywhere: it would make results depend on the processor.
"""

import contextlib
import functools
import hashlib
import logging
import os
import pickle
import re
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar, cast

import filelock
import llvmlite.binding
import numba
import platformdirs
from numba.core import caching, codegen, compiler_lock, config, types
from numba.core.runtime.nrt import rtsys

Function = TypeVar("Function", bound=Callable[..., Any])

_settings: Any = config
_PACKAGE = Path(__file__).parents[1]
# Imports within functions cannot reach a kernel, and ruff allows no relative ones.
_IMPORT = re.compile(r"^(?:from|import) (hpcswarm[\w.]*)(?: import (\([^)]*|.*))?", re.MULTILINE)


def _njit(function: Callable[..., Any], **options: bool) -> Any:
    njit: Any = numba.njit
    dispatcher = njit(function, error_model="numpy", no_cfunc_wrapper=True, **options)
    template = dispatcher.get_call_template
    # numba would compile the function anew for each constant that it is called with.
    dispatcher.get_call_template = lambda args, kws: template(list(map(types.unliteral, args)), kws)
    return dispatcher


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It releases the GIL and is cached on disk."""
    dispatcher = _njit(function, nogil=True)
    dispatcher._cache = cache = _KernelCache(function)
    load_or_compile = dispatcher.compile

    def compile_in_turn(signature: Any) -> Any:
        with compiler_lock.global_compiler_lock, cache.turn:
            return load_or_compile(signature)

    dispatcher.compile = compile_in_turn
    # Other ranks must find their own copy by name, or they would compile it again.
    dispatcher.__reduce_ex__ = lambda _: function.__qualname__
    return cast(Function, dispatcher)


def compiled(function: Function) -> Function:
    """Compile a function that only kernels call."""
    return cast(Function, _njit(function, no_cpython_wrapper=True))


def borrowing(function: Function) -> Function:
    """Like `compiled`, without reference counts: it must neither make nor return an array."""
    return cast(Function, _njit(function, no_cpython_wrapper=True, _nrt=False))


def inlined(function: Function) -> Function:
    """Like `borrowing`, and copied into each caller, so that lanes stay in registers."""
    return cast(Function, _njit(function, no_cpython_wrapper=True, _nrt=False, forceinline=True))


def processor() -> str:
    """The kind of CPU that kernels are compiled for."""
    return str(_settings.CPU_NAME or llvmlite.binding.get_host_cpu_name())


def vector_bits() -> int:
    """The width of the vector registers that kernels use."""
    features = _settings.CPU_FEATURES
    if features is None:
        features = codegen.get_host_cpu_features()
    return 512 if "+avx512f" in features else 256 if "+avx2" in features else 128


@functools.cache
def cache_root() -> Path:
    """The folder for compiled kernels. Compute nodes may mount the usual one read-only."""
    folder = Path(_settings.CACHE_DIR or platformdirs.user_cache_dir("hpcswarm"))
    with contextlib.suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    return folder if os.access(folder, os.W_OK) else _node_folder()


@contextlib.contextmanager
def caching_of(function: Callable[..., Any]) -> Iterator[None]:
    """A cache that numba makes for the function within this block lies in our folder for it."""
    folder, users_own = _cache_folder(Path(function.__code__.co_filename)), _settings.CACHE_DIR
    _settings.CACHE_DIR = str(folder)
    try:
        yield
    finally:
        _settings.CACHE_DIR = users_own


@functools.cache
def _cache_folder(source: Path) -> Path:
    """One folder per CPU and version of a module and of everything of ours that it imports.

    numba notices only edits to a kernel's own file, and not to the functions that it calls.
    """
    sources = [source]
    for found in sources:
        sources += sorted(set(_imported_by(found)) - set(sources))
    digest = hashlib.sha256(f"{numba.__version__} {_settings.CPU_FEATURES}".encode())
    for found in sources:
        digest.update(found.read_bytes())
    return cache_root() / f"{processor()}-{source.stem}-{digest.hexdigest()[:16]}"


@functools.cache
def _imported_by(source: Path) -> list[Path]:
    """The files of this package that a module imports. Parsing it would slow every start."""
    candidates = []
    for module, names in _IMPORT.findall(source.read_text(encoding="utf-8")):
        base = _PACKAGE.parent.joinpath(*module.split("."))
        for path in (base, *(base / name for name in re.findall(r"\w+", names))):
            candidates += [path.with_suffix(".py"), path / "__init__.py"]
    return [path for path in candidates if path.is_file()]


def cache_is_temporary() -> bool:
    """Whether the usual cache folder could not be written to."""
    return cache_root() == _node_folder()


@functools.cache
def _node_folder() -> Path:
    """A folder on this node that nobody else can write to, since it may hold code."""
    folder = Path(tempfile.gettempdir(), f"hpcswarm-{os.getuid()}")
    folder.mkdir(mode=0o700, exist_ok=True)
    status = folder.lstat()
    if status.st_uid == os.getuid() and not status.st_mode & 0o077:
        return folder
    return Path(tempfile.mkdtemp(prefix="hpcswarm-"))


@functools.cache
def _node_lock() -> filelock.BaseFileLock:
    return filelock.FileLock(_node_folder() / "compiling.lock")


class _KernelCache(caching.FunctionCache):
    """numba's cache, moved to `_cache_folder`. After a miss, one process per node compiles."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.turn = contextlib.ExitStack()
        with caching_of(function):
            super().__init__(function)

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        loaded = self._load_if_whole(sig, target_context)
        if loaded is None:
            _announce_compilation()
            self.turn.enter_context(_node_lock())
            loaded = self._load_if_whole(sig, target_context)
        return loaded

    def _load_if_whole(self, sig: Any, target_context: Any) -> Any:
        # numba's `load_overload` would spend 0.3 s on imports that only compiling needs.
        rtsys.initialize(target_context)
        try:
            return self._load_overload(sig, target_context)
        except (pickle.UnpicklingError, EOFError):
            self.flush()
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        # A full disk or quota costs another compilation next time, and must not end the run.
        with contextlib.suppress(OSError):
            super().save_overload(sig, data)


@functools.cache
def _announce_compilation() -> None:
    logging.getLogger("hpcswarm.compiler").warning(
        "Compiling for this CPU (%s). Each part takes up to half a minute, when first used.",
        processor(),
    )
