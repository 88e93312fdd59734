// The probe's events, and the parts of the test runners that it uses. Only tsc reads this file.
import type { EventEmitter } from 'events';

export type Status = 'passed' | 'failed' | 'skipped';
export type Ending = 'end' | 'stop';
export type EventName = 'start' | 'test' | 'unbuilt' | 'unreadable' | Ending;

export interface Fields {
  runner?: string;
  file?: string;
  name?: string;
  status?: Status;
  detail?: string;
}

// What a test has thrown, which need not be an Error.
export type Thrown = { message?: unknown } | string | null | undefined;

// node --test

export interface NodeTestEvent {
  name: string;
  nesting: number;
  file?: string;
  skip?: string | boolean;
  todo?: string | boolean;
  expectFailure?: unknown;
  details?: { type?: string; error?: { message?: unknown; failureType?: string } };
}

export interface NodeTestStream {
  on(type: `test:${string}`, listener: (data: NodeTestEvent) => void): unknown;
}

// jest

export interface JestTest {
  ancestorTitles: string[];
  title: string;
  status: string;
  failing?: boolean;
  failureMessages?: string[];
}

export interface JestResults {
  testResults: { testFilePath: string; testExecError?: unknown; testResults: JestTest[] }[];
  wasInterrupted: boolean;
}

export type RunCLI = (argv: Record<string, unknown>, ...rest: unknown[]) => Promise<{ results: JestResults }>;

// Node's private loader of CommonJS modules. The probe looks only into the exports of @jest/core.
export interface Loader {
  _load(request: string, ...rest: unknown[]): { runCLI?: RunCLI };
}

// mocha

export interface MochaSuite {
  root: boolean;
  file?: string;
  _bail: boolean;
}

export interface MochaTest {
  type: string;
  file?: string;
  parent?: MochaSuite;
  titlePath(): string[];
}

export interface MochaRunner {
  suite: MochaSuite;
  failures: number;
  _abort?: boolean;
  runSuite: unknown;
  on(type: 'pass' | 'fail' | 'pending', listener: (test: MochaTest, error?: Thrown) => void): unknown;
  prependListener(type: 'end', listener: () => void): unknown;
}

// An emitter of the process, with the properties that tell mocha's suite and runner from the others.
export type Emitter = EventEmitter & { root?: unknown; suite?: { root?: unknown }; runSuite?: unknown };

// vitest

export interface VitestTask {
  name: string;
  mode: string;
  fails?: boolean;
  tasks?: VitestTask[];
  result?: { state?: string; errors?: Thrown[] };
}

export interface VitestFile extends VitestTask {
  filepath: string;
  projectName?: string;
}

export interface Vitest {
  state: { getFiles(): VitestFile[] };
  isCancelling?: boolean;
  start(this: Vitest, ...args: unknown[]): Promise<unknown>;
}

// The global object, where the module that defines vitest's main class finds the probe.
export type VitestHandover = Record<symbol, (vitestClass: { prototype: Vitest }) => void>;
