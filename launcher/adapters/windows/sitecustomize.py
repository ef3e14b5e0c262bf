"""Loaded through PYTHONPATH into each Python of a run on Windows."""

import os
import sys

_HERE = os.path.dirname(__file__)


def _load_adapter() -> None:
    """It is for x64, and a Python may lack ctypes. Those do without it."""
    try:
        import ctypes

        ctypes.CDLL(os.path.join(_HERE, "adapter.dll")).adapt()
    except (ImportError, OSError):
        pass


def _run_the_one_this_hides() -> None:
    from importlib.machinery import PathFinder
    from importlib.util import module_from_spec

    others = [entry for entry in sys.path if os.path.normcase(entry) != os.path.normcase(_HERE)]
    spec = PathFinder.find_spec(__name__, others)
    if spec and spec.loader:
        sys.modules[__name__] = module = module_from_spec(spec)
        spec.loader.exec_module(module)


_load_adapter()
_run_the_one_this_hides()
