"""Python imports this at start-up. It watches for pytest and unittest, and then imports the module that it hides."""
import os
import sys

_FOLDER = os.path.dirname(os.path.abspath(__file__))


class _Watcher(object):
    """A finder that calls the probe once a runner's module has been executed."""

    def __init__(self):
        self.waiting = {"_pytest.config": "watch_pytest", "unittest": "watch_unittest"}
        self.busy = False
        self.probe = None

    def find_spec(self, name, path=None, target=None):
        if self.busy or name not in self.waiting:
            return None
        import importlib.util

        self.busy = True
        try:
            spec = importlib.util.find_spec(name)
        finally:
            self.busy = False
        # A loader that serves many modules, as a zip file's does, is left alone.
        if spec is None or getattr(spec.loader, "name", None) != name:
            return spec
        execute = spec.loader.exec_module

        def exec_module(module):
            del spec.loader.exec_module
            execute(module)
            try:
                getattr(self.load_probe(), self.waiting[name])(module)
            except Exception:
                pass  # An unknown version of the runner is not counted.

        spec.loader.exec_module = exec_module
        return spec

    def load_probe(self):
        if self.probe is None:
            import importlib.util

            spec = importlib.util.spec_from_file_location("landrail_probe", os.path.join(_FOLDER, "landrail_probe.py"))
            probe = importlib.util.module_from_spec(spec)
            spec.loader.exec_module(probe)
            self.probe = probe
        return self.probe


def _start():
    sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != _FOLDER]
    if sys.version_info < (3, 6):
        return
    if os.environ.get("LANDRAIL_PROBE_REPORTS"):
        sys.meta_path.insert(0, _Watcher())
    this = sys.modules.pop("sitecustomize")
    try:
        import sitecustomize  # noqa: F401
    except ImportError as error:
        if error.name != "sitecustomize":
            raise
    finally:
        sys.modules.setdefault("sitecustomize", this)


_start()
