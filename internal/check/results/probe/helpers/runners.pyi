"""The parts of pytest, unittest and the import system that the helpers use. Only mypy reads this file."""
from collections.abc import Callable
from importlib.machinery import ModuleSpec
from types import ModuleType, TracebackType
from typing import Protocol, TypedDict, TypeVar

_Result = TypeVar("_Result", covariant=True)

class Forwarded(Protocol[_Result]):
    """A runner's function, whose arguments are passed on unread."""

    def __call__(self, *args: object, **kwargs: object) -> _Result: ...

# The import system.

class NamedLoader(Protocol):
    """A loader that serves one module."""

    exec_module: Callable[[ModuleType], None]

class Spec(ModuleSpec):
    loader: NamedLoader  # type: ignore[assignment]  # A loader need not inherit from importlib's class.

# pytest. An attribute that only some versions have is read with getattr, and is not listed.

class PluginManager(Protocol):
    def register(self, plugin: object, name: str, /) -> object: ...

class Config(Protocol):
    rootdir: object
    option: object
    pluginmanager: PluginManager
    def add_cleanup(self, cleanup: Callable[[], None], /) -> None: ...

class ConfigModule(Protocol):
    _prepareconfig: Forwarded[Config]

class Item(Protocol):
    nodeid: str
    fspath: object

class CollectReport(Protocol):
    nodeid: str
    failed: bool
    skipped: bool

class TestReport(CollectReport, Protocol):
    outcome: str
    when: str
    longrepr: object

class Session(Protocol):
    shouldstop: bool | str
    shouldfail: bool | str

# unittest.

ErrorInfo = tuple[type[BaseException], BaseException, TracebackType | None]

# A test's suite, name and file.
Place = tuple[str, str, str]

class Test(Protocol):
    _testMethodName: str
    def id(self) -> str: ...

class SubTest(Test, Protocol):
    test_case: Test

class SuiteMethod(Protocol):
    def __call__(self, suite: Suite, result: object, *args: object, **kwargs: object) -> object: ...

class Suite(Protocol):
    __call__: SuiteMethod
    run: SuiteMethod

class Program(Protocol):
    createTests: Forwarded[object]
    runTests: Forwarded[object]

class CaseModule(Protocol):
    _SubTest: type[SubTest]

class UnittestModule(Protocol):
    BaseTestSuite: type[Suite]
    TestSuite: type[Suite]
    TestCase: type[Test]
    TestProgram: type[Program]
    case: CaseModule

class ResultHandlers(TypedDict):
    """The methods of a result object that the probe listens to."""

    addSuccess: Callable[[Test], None]
    addError: Callable[[Test, ErrorInfo], None]
    addFailure: Callable[[Test, ErrorInfo], None]
    addSkip: Callable[[Test, str], None]
    addExpectedFailure: Callable[[Test, ErrorInfo], None]
    addUnexpectedSuccess: Callable[[Test], None]
    addSubTest: Callable[[Test, SubTest, ErrorInfo | None], None]
    stopTest: Callable[[Test], None]
