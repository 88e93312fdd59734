"""Loads the probe only in a process that imports a test runner. sitecustomize.py provides FOLDER."""
import sys


def load_probe():
    """Like this file, the probe runs under a name that a measurement of coverage leaves out."""
    with open(FOLDER + "/landrail_probe.py", "rb") as file:
        code = compile(file.read(), "<landrail probe>", "exec")
    names = {"__name__": "landrail_probe", "FOLDER": FOLDER}
    exec(code, names)
    return names


class Watcher:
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
                self.probe = self.probe or load_probe()
                self.probe[self.waiting[name]](module)
            except Exception:
                pass  # An unknown version of the runner is not counted.

        spec.loader.exec_module = exec_module
        return spec


sys.meta_path.insert(0, Watcher())
