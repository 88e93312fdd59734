"""Python imports this at start-up. It watches for pytest and unittest, and then imports the module that it hides.

Python 2 must be able to parse this file, so its types are comments.
"""
import os
import sys

_FOLDER = os.path.dirname(os.path.abspath(__file__))


def _load_watcher():
    # type: () -> None
    """Runs the watcher under a name that is no file's, so that a measurement of coverage leaves it out."""
    with open(os.path.join(_FOLDER, "landrail_watcher.py"), "rb") as file:
        code = compile(file.read(), "<landrail watcher>", "exec")
    exec(code, {"__name__": "landrail_watcher", "FOLDER": _FOLDER})


def _start():
    # type: () -> None
    sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != _FOLDER]
    if sys.version_info < (3, 6):
        return
    if os.environ.get("LANDRAIL_PROBE_REPORTS"):
        _load_watcher()
    this = sys.modules.pop("sitecustomize")
    try:
        import sitecustomize  # noqa: F401
    except ImportError as error:
        if error.name != "sitecustomize":
            raise
    finally:
        sys.modules.setdefault("sitecustomize", this)


_start()
