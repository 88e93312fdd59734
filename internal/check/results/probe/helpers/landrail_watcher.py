"""Loads the probe only in a process that imports a test runner. sitecustomize.py provides FOLDER."""
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from types import ModuleType

    from runners import Spec

    FOLDER: str


def load_probe() -> "dict[str, object]":
    """Like this file, the probe runs under a name that a measurement of coverage leaves out."""
    with open(FOLDER + "/landrail_probe.py", "rb") as file:
        code = compile(file.read(), "<landrail probe>", "exec")
    names: "dict[str, object]" = {"__name__": "landrail_probe", "FOLDER": FOLDER}
    exec(code, names)
    return names


class Watcher:
    """A finder that calls the probe once a runner's module has been executed."""

    def __init__(self) -> None:
        self.waiting = {"_pytest.config": "watch_pytest", "unittest": "watch_unittest"}
        self.busy = False
        self.probe: "dict[str, object] | None" = None

    def find_spec(
        self, name: str, path: "Sequence[str] | None" = None, target: "ModuleType | None" = None
    ) -> "Spec | None":
        if self.busy or name not in self.waiting:
            return None
        import importlib.util

        self.busy = True
        try:
            spec: "Spec | None" = importlib.util.find_spec(name)  # type: ignore[assignment]  # Checked below.
        finally:
            self.busy = False
        # A loader that serves many modules, as a zip file's does, is left alone.
        if spec is None or getattr(spec.loader, "name", None) != name:
            return spec
        execute = spec.loader.exec_module

        def exec_module(module: "ModuleType") -> None:
            del spec.loader.exec_module
            execute(module)
            try:
                self.probe = self.probe or load_probe()
                self.probe[self.waiting[name]](module)  # type: ignore[operator]  # These names are functions.
            except Exception:
                pass  # An unknown version of the runner is not counted.

        spec.loader.exec_module = exec_module
        return spec


sys.meta_path.insert(0, Watcher())
