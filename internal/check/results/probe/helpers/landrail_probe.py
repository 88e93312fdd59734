"""Writes what pytest and unittest report, as the events that events.go reads. It prints nothing.

landrail_watcher.py provides FOLDER, the folder of these files.
"""
import contextlib
import functools
import os
import re
import sys

# Tests replace functions of os with mocks, so the real ones are kept. JSON is written without the json module,
# which a project's own module of that name could hide.
from _json import encode_basestring_ascii as quote
from os import getpid, write

# Annotations are quoted, so that Python 3.6 loads this file and nothing is imported for them.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    import runners

    FOLDER: str

REPORTS = "LANDRAIL_PROBE_REPORTS"
TEXT_LIMIT = 4000
COMPILED_TEST = rb"^[^\0]*(\.test\0-test\.|/deps/[^/\0]+-[0-9a-f]{16}\0)|^([^\0]*/)?ctest\0"

# The run in progress. A runner that starts during it was started by a test.
current: "Run | None" = None


def started_by_compiled_test(reports: str) -> bool:
    """Tells whether a test of Go, Cargo or CTest is among the check's processes above this one."""
    pid = os.getppid()
    try:
        while pid > 1:
            with open("/proc/%d/environ" % pid, "rb") as file:
                if os.fsencode(REPORTS + "=" + reports) not in file.read().split(b"\0"):
                    return False
            with open("/proc/%d/cmdline" % pid, "rb") as file:
                if re.search(COMPILED_TEST, file.read()):
                    return True
            with open("/proc/%d/stat" % pid, "rb") as file:
                pid = int(file.read().rpartition(b")")[2].split()[1])
    except (OSError, ValueError, IndexError):
        pass
    return False


def clip(detail: str) -> str:
    """Cuts a long text between words, because a secret that was cut in two would no longer be redacted."""
    return detail if len(detail) <= TEXT_LIMIT else detail[:TEXT_LIMIT].rpartition(" ")[0]


class Run:
    """One run of a runner. While it lasts, the processes that it starts do not see the probe."""

    def __init__(self, runner: str, reports: str) -> None:
        name = "%d-%s.jsonl" % (getpid(), os.urandom(6).hex())
        self.file = os.open(os.path.join(reports, name), os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o644)
        self.runner, self.reports, self.running = runner, reports, False
        self.pid: "int | None" = getpid()
        self.emit("start", runner=runner)
        del os.environ[REPORTS]
        self.set_path(self.path())

    @staticmethod
    def path() -> "list[str]":
        entries = os.environ["PYTHONPATH"].split(os.pathsep) if "PYTHONPATH" in os.environ else []
        return [entry for entry in entries if os.path.normpath(entry) != FOLDER]

    @staticmethod
    def set_path(entries: "list[str]") -> None:
        if entries:
            os.environ["PYTHONPATH"] = os.pathsep.join(entries)
        else:
            os.environ.pop("PYTHONPATH", None)

    def emit(self, event: str, **fields: str) -> None:
        if getpid() != self.pid:
            return
        fields["event"] = event
        pairs = ('"%s":%s' % (key, quote(value[:TEXT_LIMIT])) for key, value in fields.items())
        try:
            write(self.file, ("{%s}\n" % ",".join(pairs)).encode())
        except OSError:
            pass  # The report then lacks its end.

    def close(self, event: str) -> None:
        global current
        if current is not self:
            return
        current = None
        self.emit(event)
        with contextlib.suppress(OSError):
            os.close(self.file)
        self.pid = None
        os.environ[REPORTS] = self.reports
        self.set_path([FOLDER] + self.path())


def begin(runner: str) -> "Run | None":
    """Starts a run, or returns None for a runner that a test has started."""
    global current
    reports = os.environ.get(REPORTS)
    if current is not None or not reports or started_by_compiled_test(reports):
        return None
    try:
        current = Run(runner, reports)
    except OSError:
        return None
    return current


class Outcome:
    """The sum of a test's phases and subtests, of which the worst counts."""

    RANKS = ("", "skipped", "passed", "failed")

    def __init__(self) -> None:
        self.status, self.detail = "", ""

    def add(self, status: str, detail: str = "") -> None:
        if self.RANKS.index(status) > self.RANKS.index(self.status):
            self.status, self.detail = status, clip(detail)


class PytestPlugin:
    """Under xdist, only the controller has this plugin, and it gets the reports of all workers."""

    def __init__(self, run: Run, config: "runners.Config") -> None:
        self.run, self.root = run, str(getattr(config, "rootpath", None) or config.rootdir)
        self.outcomes: "dict[str, Outcome]" = {}
        self.files: "dict[str, str]" = {}
        self.started = self.finished = self.interrupted = False
        self.testless: "set[str]" = set()

    def place(self, nodeid: str) -> "tuple[str, str]":
        path, _, name = nodeid.partition("::")
        return self.files.get(path) or os.path.join(self.root, path), name or path

    def pytest_sessionstart(self) -> None:
        self.started = True

    def pytest_itemcollected(self, item: "runners.Item") -> None:
        # The ID of a test outside pytest's root folder does not give its path.
        self.files[item.nodeid.partition("::")[0]] = str(getattr(item, "path", None) or item.fspath)

    def pytest_collectreport(self, report: "runners.CollectReport") -> None:
        file, name = self.place(report.nodeid)
        if report.failed:
            self.run.emit("unbuilt", file=file)
        elif report.skipped and report.nodeid not in self.testless:
            self.testless.add(report.nodeid)
            self.run.emit("test", file=file, name=name, status="skipped")

    def pytest_runtest_logreport(self, report: "runners.TestReport") -> None:
        if report.outcome == "rerun":
            self.outcomes.pop(report.nodeid, None)
            return
        outcome = self.outcomes.setdefault(report.nodeid, Outcome())
        if report.failed:
            crash = getattr(report.longrepr, "reprcrash", None)
            outcome.add("failed", str(getattr(crash, "message", None) or report.longrepr))
        elif report.skipped:
            outcome.add("skipped")
        elif report.when == "call":
            outcome.add("passed")
        # A worker that crashes reports a phase that has no name.
        if report.when not in ("setup", "call"):
            self.flush(report.nodeid)

    def flush(self, nodeid: str) -> None:
        outcome = self.outcomes.pop(nodeid)
        if outcome.status:
            file, name = self.place(nodeid)
            self.run.emit("test", file=file, name=name, status=outcome.status, detail=outcome.detail)

    def pytest_keyboard_interrupt(self) -> None:
        self.interrupted = True

    def pytest_internalerror(self) -> None:
        self.interrupted = True

    def pytest_sessionfinish(self, session: "runners.Session") -> None:
        for nodeid in list(self.outcomes):
            self.flush(nodeid)
        self.finished = not (self.interrupted or session.shouldstop or session.shouldfail)

    def pytest_unconfigure(self) -> None:
        if self.started:
            self.run.close("end" if self.finished else "stop")

    def cleanup(self) -> None:
        # Without a session, pytest has only printed something, such as its help.
        self.run.close("stop" if self.started else "cancel")


def watch_pytest(module: "runners.ConfigModule") -> None:
    prepare = module._prepareconfig

    @functools.wraps(prepare)
    def prepare_config(*args: object, **kwargs: object) -> "runners.Config":
        __tracebackhide__ = True
        # The run starts before conftest.py is imported, which may already end the process.
        run = begin("pytest")
        if run is None:
            return prepare(*args, **kwargs)
        try:
            config = prepare(*args, **kwargs)
        except BaseException:
            run.close("stop")
            raise
        plugin = PytestPlugin(run, config)
        config.pluginmanager.register(plugin, "landrail-probe")
        config.add_cleanup(plugin.cleanup)
        if getattr(config.option, "version", 0) or getattr(config.option, "help", False):
            run.close("cancel")
        return config

    module._prepareconfig = prepare_config


def describe(error: "runners.ErrorInfo | None") -> str:
    if error is None:
        return ""
    try:
        return "%s: %s" % (error[0].__name__, error[1])
    except Exception:
        return ""


class UnittestListener:
    """Listens to the result object of the outermost suite, whatever its class."""

    def __init__(self, run: Run, unittest: "runners.UnittestModule", suite: "runners.Suite") -> None:
        self.run, self.unittest = run, unittest
        self.outcomes: "dict[int, Outcome]" = {}
        self.replaced: "list[tuple[str, object]]" = []
        # The tests without a result. Only their names are kept, as a suite frees each test that has run.
        self.waiting = dict.fromkeys(self.places(suite))

    def places(self, suite: "runners.Suite") -> "Iterator[runners.Place]":
        # A suite that makes its tests as it is read must not be read twice.
        for test in getattr(suite, "_tests", ()):
            if isinstance(test, self.unittest.BaseTestSuite):
                yield from self.places(test)
            elif isinstance(test, self.unittest.TestCase):
                yield self.place(test)

    @staticmethod
    def place(test: "runners.Test") -> "runners.Place":
        """Returns a test's suite, name and file."""
        suite, _, name = test.id().rpartition(".")
        doctest = getattr(test, "_dt_test", None)
        if doctest is not None:
            return "doctest", test.id(), doctest.filename or ""
        module = type(test).__module__
        prefix = "%s.%s." % (module, type(test).__qualname__)
        if test.id().startswith(prefix):
            suite, name = prefix[:-1], test.id()[len(prefix):]
        file = getattr(sys.modules.get(module), "__file__", None)
        return suite, name, os.path.abspath(file) if file else ""

    def listen(self, result: object) -> None:
        handlers: "runners.ResultHandlers" = {
            "addSuccess": lambda test: self.add(test, "passed"),
            "addError": lambda test, error: self.add(test, "failed", describe(error)),
            "addFailure": lambda test, error: self.add(test, "failed", describe(error)),
            "addSkip": lambda test, reason: self.add(test, "skipped"),
            "addExpectedFailure": lambda test, error: self.add(test, "skipped"),
            "addUnexpectedSuccess": lambda test: self.add(test, "failed", "unexpected success"),
            "addSubTest": lambda test, _, error: self.add(test, "failed" if error else "passed", describe(error)),
            "stopTest": self.flush,
        }
        for name, handler in handlers.items():
            if hasattr(result, name):
                self.replaced.append((name, vars(result).get(name)))
                # mypy forgets the types of a TypedDict's values in a loop.
                setattr(result, name, self.tee(handler, getattr(result, name)))  # type: ignore[arg-type]

    def leave(self, result: object) -> None:
        for name, own in self.replaced:
            if own is None:
                vars(result).pop(name, None)
            else:
                setattr(result, name, own)

    def tee(
        self, handler: "runners.Forwarded[None]", method: "runners.Forwarded[object]"
    ) -> "runners.Forwarded[object]":
        def call(*args: object, **kwargs: object) -> object:
            try:
                handler(*args)
            except Exception:
                self.run.emit("unreadable")
            return method(*args, **kwargs)

        return call

    def add(self, test: "runners.Test", status: str, detail: str = "") -> None:
        if isinstance(test, self.unittest.case._SubTest):
            test = test.test_case
        if type(test).__name__ == "_ErrorHolder":
            self.add_fixture(test.id(), status, clip(detail))
        elif type(test).__name__ == "_FailedTest":
            self.run.emit("unbuilt", suite=test._testMethodName)
        else:
            self.outcomes.setdefault(id(test), Outcome()).add(status, detail)

    def add_fixture(self, description: str, status: str, detail: str) -> None:
        """Gives the outcome of setUpClass or setUpModule to the tests that it kept from running."""
        fixture, _, owner = description.rstrip(")").partition(" (")
        places = [place for place in self.waiting if owner in (place[0], place[0].rpartition(".")[0])]
        if not fixture.startswith("setUp") or not places:
            places = [(owner, fixture, "")]
        for place in places:
            self.emit(place, status, detail)

    def flush(self, test: "runners.Test") -> None:
        outcome = self.outcomes.pop(id(test), None)
        if outcome is not None:
            self.emit(self.place(test), outcome.status, outcome.detail)

    def emit(self, place: "runners.Place", status: str, detail: str) -> None:
        self.waiting.pop(place, None)
        self.run.emit("test", suite=place[0], name=place[1], file=place[2], status=status, detail=detail)


def watch_unittest(unittest: "runners.UnittestModule") -> None:
    def loading() -> "Run | None":
        return current if current is not None and current.runner == "unittest" and not current.running else None

    def watch_suite(method: "runners.SuiteMethod") -> "runners.SuiteMethod":
        @functools.wraps(method)
        def run_suite(suite: "runners.Suite", result: object, *args: object, **kwargs: object) -> object:
            run = loading() or begin("unittest")
            if run is None:
                return method(suite, result, *args, **kwargs)
            run.running = True
            try:
                listener = UnittestListener(run, unittest, suite)
                listener.listen(result)
            except Exception:
                run.emit("unreadable")
                return method(suite, result, *args, **kwargs)
            try:
                returned = method(suite, result, *args, **kwargs)
                if not getattr(result, "shouldStop", False):
                    run.close("end")
                return returned
            finally:
                listener.leave(result)
                run.close("stop")

        return run_suite

    create, run_all = unittest.TestProgram.createTests, unittest.TestProgram.runTests

    @functools.wraps(create)
    def create_tests(*args: object, **kwargs: object) -> object:
        # The run starts before the tests are imported, which may already end the process.
        begin("unittest")
        return create(*args, **kwargs)

    @functools.wraps(run_all)
    def run_tests(*args: object, **kwargs: object) -> object:
        try:
            return run_all(*args, **kwargs)
        finally:
            # A runner that never runs the suite itself cannot be counted.
            run = loading()
            if run:
                run.close("cancel")

    unittest.TestProgram.createTests, unittest.TestProgram.runTests = create_tests, run_tests
    unittest.BaseTestSuite.__call__ = watch_suite(unittest.BaseTestSuite.__call__)  # type: ignore[method-assign]
    unittest.TestSuite.run = watch_suite(unittest.TestSuite.run)
