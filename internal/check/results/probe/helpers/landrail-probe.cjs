// Node loads this before every program of a check. It writes what node --test, jest, vitest and mocha report, as the
// events that events.go reads. It prints nothing, and leaves the runners' own reporters as they are.
'use strict';

/** @import * as runners from './runners.js' */

const EventEmitter = require('events');
const Module = require('module');
const path = require('path');
// Tests replace these with mocks, so the real ones are kept.
const { existsSync, openSync, readFileSync, realpathSync, writeSync } = require('fs');
const { stringify } = JSON;

const REPORTS = 'LANDRAIL_PROBE_REPORTS';
const TEXT_LIMIT = 4000;
const reports = process.env[REPORTS];

// The run in progress. A runner that starts during it was started by a test.
/** @type {Run | null} */
let current = null;

// Tells whether a test of Go, Cargo or CTest is among the check's processes above this one.
/** @type {() => boolean} */
function startedByCompiledTest() {
  const compiledTest = /^[^\0]*(\.test\0-test\.|\/deps\/[^/\0]+-[0-9a-f]{16}\0)|^([^\0]*\/)?ctest\0/;
  try {
    for (let pid = process.ppid; pid > 1; ) {
      /** @type {(name: string) => string} */
      const read = (name) => readFileSync(`/proc/${pid}/${name}`, 'utf8');
      if (!read('environ').split('\0').includes(`${REPORTS}=${reports}`)) return false;
      if (compiledTest.test(read('cmdline'))) return true;
      pid = Number(/** @type {string} */ (read('stat').split(') ').pop()).split(' ')[1]);
    }
  } catch (_) {
    // The system has no /proc, or the process is outside the sandbox.
  }
  return false;
}

// A long text is cut between words, because a secret that was cut in two would no longer be redacted.
/** @type {(key: string, value: unknown) => unknown} */
function clip(key, value) {
  if (typeof value !== 'string' || value.length <= TEXT_LIMIT) return value;
  return value.slice(0, key === 'detail' ? value.lastIndexOf(' ', TEXT_LIMIT) + 1 : TEXT_LIMIT);
}

class Run {
  /**
   * @param {string} runner
   * @param {string} [file]
   */
  constructor(runner, file) {
    const name = `${process.pid}-${Math.random().toString(36).slice(2)}.jsonl`;
    this.descriptor = openSync(path.join(/** @type {string} */ (reports), name), 'a');
    this.emit('start', { runner, file });
  }

  /**
   * @param {runners.EventName} event
   * @param {runners.Fields} [fields]
   */
  emit(event, fields) {
    try {
      writeSync(this.descriptor, stringify({ event, ...fields }, clip) + '\n');
    } catch (_) {
      // The report then lacks its end.
    }
  }

  // Keeps the probe from the processes that the tests start.
  hide() {
    delete process.env[REPORTS];
    const options = (process.env.NODE_OPTIONS || '').replace(/ ?--require "[^"]*landrail-probe\.cjs"/, '');
    if (options) process.env.NODE_OPTIONS = options;
    else delete process.env.NODE_OPTIONS;
    this.hidden = true;
  }

  // Wraps a reader of the runner's data, so that data of an unknown shape cannot fail the tests.
  /**
   * @template {unknown[]} Args
   * @param {(...args: Args) => unknown} reader
   * @returns {(...args: Args) => void}
   */
  guard(reader) {
    return (...args) => {
      try {
        reader(...args);
      } catch (_) {
        this.emit('unreadable');
      }
    };
  }

  /** @param {runners.Ending} event */
  close(event) {
    if (current !== this) return;
    current = null;
    this.emit(event);
    // A script may go on to start another runner.
    if (this.hidden && !process.env.NODE_TEST_CONTEXT) {
      process.env[REPORTS] = reports;
      process.env.NODE_OPTIONS = `${process.env.NODE_OPTIONS || ''} --require ${stringify(__filename)}`.trim();
    }
  }
}

// Starts a run, or returns null for a runner that a test has started.
/** @type {(runner: string, file?: string) => Run | null} */
function begin(runner, file) {
  if (current || !process.env[REPORTS] || startedByCompiledTest()) return null;
  try {
    current = new Run(runner, file);
  } catch (_) {
    return null;
  }
  return current;
}

/** @type {(error: runners.Thrown) => string | undefined} */
function message(error) {
  return error ? String(/** @type {{ message?: unknown }} */ (error).message || error) : undefined;
}

// Shows each event of the process to the observer, until that returns true.
/** @type {(observer: (emitter: runners.Emitter, type: string, args: unknown[]) => boolean) => void} */
function observe(observer) {
  const emit = EventEmitter.prototype.emit;
  let done = false;
  /** @type {(this: EventEmitter, type: string | symbol, ...args: unknown[]) => boolean} */
  EventEmitter.prototype.emit = function observed(type, ...args) {
    if (!done && typeof type === 'string' && observer(this, type, args)) {
      done = true;
      if (EventEmitter.prototype.emit === observed) EventEmitter.prototype.emit = emit;
    }
    return emit.call(this, type, ...args);
  };
}

/** @type {(emitter: EventEmitter, type: string) => boolean} */
function isNodeTestEvent(emitter, type) {
  return type.startsWith('test:') && emitter.constructor.name === 'TestsStream';
}

// Listens in the process that runs the tests, since the parent reports a file without tests as a test that passed.
// The entry is the process's test file, if it has just one.
/** @type {(entry: string | undefined, started: Run | null) => void} */
function watchNodeTest(entry, started) {
  let run = started;
  let listening = false;
  let reported = false;
  let drained = false;
  /** @type {string[]} */
  const titles = [];

  /** @type {(run: Run, status: runners.Status, data: runners.NodeTestEvent) => void} */
  const record = (run, status, data) => {
    const error = data.details && data.details.error;
    const skipped = [data.skip, data.todo, data.expectFailure].some((mark) => mark !== undefined && mark !== false);
    const isSuite = data.details && data.details.type === 'suite';
    if (isSuite && !skipped && (!error || error.failureType === 'subtestsFailed')) return;
    if (data.nesting === 0 && path.resolve(data.name) === data.file) {
      if (error) run.emit('unbuilt', { file: data.file });
      return;
    }
    reported = true;
    run.emit('test', {
      file: entry || data.file,
      name: [...titles.slice(0, data.nesting), data.name].join(' > '),
      status: skipped ? 'skipped' : status,
      detail: skipped ? undefined : message(error),
    });
  };

  /** @type {(run: Run, stream: runners.NodeTestStream) => void} */
  const listen = (run, stream) => {
    listening = true;
    stream.on('test:start', run.guard((data) => (titles[data.nesting] = data.name)));
    stream.on('test:pass', run.guard((data) => record(run, 'passed', data)));
    stream.on('test:fail', run.guard((data) => record(run, 'failed', data)));
    stream.on('test:plan', (data) => data.nesting === 0 && run.close('end'));
  };

  observe((emitter, type) => {
    if (!isNodeTestEvent(emitter, type)) return false;
    run = run || begin('node --test', entry);
    if (run) {
      run.hide();
      listen(run, emitter);
    }
    return true;
  });

  if (!started) return;
  started.hide();
  process.on('beforeExit', () => (drained = true));
  process.on('exit', (code) => {
    if (code !== 0 && !reported) {
      started.emit('unbuilt', { file: entry });
      started.close('end');
    } else if (drained && !listening) {
      started.close('end');
    }
  });
}

// The parent of the test files has no tests of its own. Its report shows that the runner ran, even with no file.
/** @type {() => void} */
function watchNodeTestParent() {
  const run = begin('node --test');
  if (!run) return;
  observe((emitter, type, [data]) => {
    if (!isNodeTestEvent(emitter, type) || type !== 'test:plan') return false;
    if (/** @type {runners.NodeTestEvent} */ (data).nesting !== 0) return false;
    run.close('end');
    return true;
  });
}

/** @type {(run: Run, results: runners.JestResults) => void} */
function recordJest(run, results) {
  /** @type {Record<string, runners.Status | undefined>} */
  const statuses = { passed: 'passed', failed: 'failed' };
  for (const suite of results.testResults) {
    const file = suite.testFilePath;
    if (suite.testExecError) run.emit('unbuilt', { file });
    for (const test of suite.testResults) {
      const name = [...test.ancestorTitles, test.title].join(' > ');
      const status = test.failing && test.status === 'passed' ? 'skipped' : statuses[test.status] || 'skipped';
      run.emit('test', { file, name, status, detail: (test.failureMessages || [])[0] });
    }
  }
  run.close(results.wasInterrupted ? 'stop' : 'end');
}

/** @type {() => void} */
function watchJest() {
  /** @type {(runCLI: runners.RunCLI) => runners.RunCLI} */
  const counted = (runCLI) => async (argv, ...rest) => {
    const runsNothing = ['listTests', 'showConfig', 'clearCache', 'watch', 'watchAll'].some((flag) => argv[flag]);
    const run = runsNothing ? null : begin('jest');
    if (run) run.hide();
    const outcome = await runCLI(argv, ...rest);
    if (run) run.guard(recordJest)(run, outcome.results);
    return outcome;
  };
  const loader = /** @type {typeof Module & runners.Loader} */ (Module);
  const load = loader._load;
  loader._load = function (request, ...rest) {
    const loaded = load.call(this, request, ...rest);
    if (request !== '@jest/core' || typeof loaded.runCLI !== 'function') return loaded;
    // The package's exports cannot be assigned to.
    const descriptors = Object.getOwnPropertyDescriptors(loaded);
    return Object.defineProperties({}, { ...descriptors, runCLI: { value: counted(loaded.runCLI), enumerable: true } });
  };
}

/** @type {(run: Run, runner: runners.MochaRunner) => void} */
function listenToMocha(run, runner) {
  // A test can fail after it has passed, so each is written at the end.
  /** @type {Map<runners.MochaTest, runners.Fields>} */
  const outcomes = new Map();
  // A hook that fails keeps the rest of its suite from running.
  let stopped = false;
  /** @type {(status: runners.Status) => (test: runners.MochaTest, error?: runners.Thrown) => void} */
  const record = (status) =>
    run.guard((test, error) => {
      const name = test.titlePath().join(' > ');
      outcomes.set(test, { file: test.file || (test.parent && test.parent.file), name, status, detail: message(error) });
      if (test.type === 'hook') stopped = true;
    });
  const flush = () => {
    for (const outcome of outcomes.values()) run.emit('test', outcome);
    outcomes.clear();
  };
  runner.on('pass', record('passed'));
  runner.on('fail', record('failed'));
  runner.on('pending', record('skipped'));
  process.on('exit', flush);
  runner.prependListener('end', () => {
    flush();
    const bailed = runner.failures > 0 && runner.suite._bail;
    run.close(stopped || bailed || runner._abort ? 'stop' : 'end');
  });
}

/** @type {() => void} */
function watchMocha() {
  /** @type {Run | null} */
  let run = null;
  /** @type {string | undefined} */
  let loading;
  const start = () => {
    run = run || begin('mocha');
    if (run) run.hide();
  };
  observe((emitter, type, args) => {
    if (type === 'pre-require' && emitter.root === true) {
      // The run starts before the tests are loaded, which may already end the process.
      if (args[1]) start();
      loading = /** @type {string | undefined} */ (args[1]);
    } else if (type === 'exit' && emitter === process && run && args[0] !== 0) {
      run.emit('unbuilt', { file: loading });
    } else if (type === 'start' && emitter.suite && emitter.suite.root === true && emitter.runSuite) {
      start();
      if (run) listenToMocha(run, /** @type {EventEmitter & runners.MochaRunner} */ (emitter));
      return true;
    }
    return false;
  });
}

/** @type {(run: Run, vitest: runners.Vitest) => void} */
function recordVitest(run, vitest) {
  let finished = true;
  /** @type {(file: runners.VitestFile, task: runners.VitestTask, titles: string[]) => void} */
  const visit = (file, task, titles) => {
    const result = task.result || {};
    const detail = message((result.errors || [])[0]);
    if (task.tasks) {
      if (detail && task.tasks.length === 0 && titles.length === 0) run.emit('unbuilt', { file: file.filepath });
      else if (detail) run.emit('test', { file: file.filepath, name: titles.join(' > ') || file.name, status: 'failed', detail });
      for (const child of task.tasks) visit(file, child, [...titles, child.name]);
      return;
    }
    /** @type {runners.Status | undefined} */
    let status = 'skipped';
    if (result.state === 'fail') status = 'failed';
    else if (result.state === 'pass' && !task.fails) status = 'passed';
    else if (task.mode === 'run' && !['pass', 'skip', 'todo'].includes(result.state || '')) status = undefined;
    const name = (file.projectName ? `[${file.projectName}] ` : '') + titles.join(' > ');
    if (status) run.emit('test', { file: file.filepath, name, status, detail: status === 'failed' ? detail : undefined });
    else finished = false;
  };
  for (const file of vitest.state.getFiles()) visit(file, file, []);
  run.close(finished && !vitest.isCancelling ? 'end' : 'stop');
}

// A reporter on the command line would replace the project's own, and vitest does not export its main class. So the
// module that defines the class is made to hand it over.
/** @type {() => void} */
function watchVitest() {
  const handover = /** @type {typeof globalThis & runners.VitestHandover} */ (globalThis);
  handover[Symbol.for('landrail.vitest')] = (Vitest) => {
    const start = Vitest.prototype.start;
    Vitest.prototype.start = async function (...args) {
      const run = begin('vitest');
      if (run) run.hide();
      try {
        return await start.apply(this, args);
      } finally {
        if (run) run.guard(recordVitest)(run, this);
      }
    };
  };
  if (Module.registerHooks) {
    Module.registerHooks({ load: (url, context, next) => exposeVitest(url, next(url, context)) });
  } else if (Module.register) {
    const hooks = `${exposeVitest}
      export const load = async (url, context, next) => exposeVitest(url, await next(url, context));`;
    Module.register(`data:text/javascript,${encodeURIComponent(hooks)}`);
  }
}

// This also runs in the thread of Node's loader, so it uses nothing else in this file.
/** @type {(url: string, loaded: Module.LoadFnOutput) => Module.LoadFnOutput} */
function exposeVitest(url, loaded) {
  if (!url.includes('/vitest/dist/') || !loaded.source) return loaded;
  const source = typeof loaded.source === 'string' ? loaded.source : new TextDecoder().decode(loaded.source);
  if (!/^(class Vitest|(var|let|const) Vitest = class( Vitest)?) \{/m.test(source)) return loaded;
  return { ...loaded, source: `${source}\n;globalThis[Symbol.for('landrail.vitest')]?.(Vitest);` };
}

// The shim that started a package manager has left PATH, but the scripts of the package still need it.
/** @type {() => void} */
function keepShims() {
  const shims = path.join(__dirname, 'shims');
  const searched = /** @type {string} */ (process.env.PATH);
  if (existsSync(shims) && !searched.split(':').includes(shims)) process.env.PATH = `${shims}:${searched}`;
}

/** @type {() => void | null} */
function watch() {
  const entry = process.argv[1] || '';
  if (process.execArgv.includes('--test')) {
    const options = `${process.execArgv.join(' ')} ${process.env.NODE_OPTIONS}`;
    if (!/test-isolation[= ]none/.test(options)) return watchNodeTestParent();
    return watchNodeTest(undefined, begin('node --test'));
  }
  if (process.env.NODE_TEST_CONTEXT) {
    const run = begin('node --test', entry);
    return run && watchNodeTest(entry, run);
  }
  if (process.env.MOCHA_WORKER_ID !== undefined) return;
  const program = realpathSync(entry);
  if (/\/vitest\/(vitest\.mjs|dist\/cli\.js)$/.test(program)) return watchVitest();
  if (/\/(npm|npx|pnpm|yarn)(-cli)?\.[cm]?js$/.test(program)) return keepShims();
  // Programs that have nothing to do with tests are left as they are.
  if (!/jest|mocha|test|spec/i.test(process.argv.slice(1).join(' '))) return;
  watchJest();
  watchMocha();
  watchNodeTest(entry, null);
}

try {
  if (reports && require('worker_threads').isMainThread) watch();
} catch (_) {
  // The program is no file, or this Node is too old. Its tests are not counted.
}

// Under a name that is no file's, this is left out of a measurement of coverage.
//# sourceURL=landrail-probe
