import type { EventOf, RunEvent } from '../events/types.ts';
import { diagnosticLines, displayPath, repeatsFailure } from './diagnostic.ts';
import { failureMessage, type ResultOptions, resultLines } from './result.ts';
import { createStyle, oneLine, printable } from './style.ts';

interface TestCase {
  readonly name: string;
  readonly host?: string;
  readonly place?: { readonly file: string; readonly line: number } | undefined;
  seconds: number;
  outcome?: 'failure' | 'error' | 'skipped' | undefined;
  message?: string;
  readonly output: string[];
}

interface Suite {
  readonly name: string;
  readonly timestamp: string;
  readonly cases: TestCase[];
}

/** Collects a run as JUnit XML: a suite for each play, and a case for each task on each host. */
export class JUnitReport {
  readonly #options: ResultOptions;
  readonly #suites: Suite[] = [];
  readonly #running = new Map<number, TestCase>();

  constructor(cwd: string) {
    this.#options = { style: createStyle(false), verbosity: 0, cwd };
  }

  handle(event: RunEvent): void {
    if (repeatsFailure(event)) return;
    const { style, cwd } = this.#options;
    const timestamp = event['@timestamp'];
    const running = 'task' in event && event.task ? this.#running.get(event.task.id) : undefined;
    if (event.type === 'play_start') {
      this.#suites.push({ name: event.play.name, timestamp, cases: [] });
    } else if (event.type === 'task_start') {
      const { id, name, host, position } = event.task;
      const testCase = this.#add(
        { name: `[${host}] ${name}`, host, place: position, seconds: 0, output: [] },
        timestamp,
      );
      this.#running.set(id, testCase);
    } else if (event.type === 'task_complete' && running) {
      running.output.push(resultLines(event, this.#options).join('\n'));
      if (event.status === 'failed') running.message ??= failureMessage(event);
      if (event.item) return;
      running.seconds = event.elapsed_seconds;
      if (event.status === 'skipped') running.outcome = 'skipped';
      if (event.status === 'failed' && !event.ignored) running.outcome = 'failure';
      this.#running.delete(event.task.id);
    } else if (event.type === 'diagnostic' && event.diagnostic.severity === 'error') {
      const { summary: message, range } = event.diagnostic;
      const place = range && { file: range.filename, line: range.start.line };
      const output = diagnosticLines(event.diagnostic, style, cwd);
      this.#add({ name: message, place, seconds: 0, outcome: 'error', message, output }, timestamp);
    } else if (
      ['diagnostic', 'planned_change', 'resource_drift', 'apply_complete', 'apply_errored'].includes(event.type)
    ) {
      running?.output.push(event['@message']);
    } else if (event.type === 'recap') {
      this.#finish(event, timestamp);
    }
  }

  xml(): string {
    const suites = this.#suites.flatMap(({ name, timestamp, cases }) => [
      `  <testsuite${attributes({ name, ...totals(cases), timestamp: timestamp.slice(0, 19) })}>`,
      ...cases.map((testCase) => this.#caseXml(testCase, name)),
      '  </testsuite>',
    ]);
    const all = totals(this.#suites.flatMap((suite) => suite.cases));
    const opening = `<testsuites${attributes({ name: 'runbook', ...all })}>`;
    return ['<?xml version="1.0" encoding="UTF-8"?>', opening, ...suites, '</testsuites>', ''].join('\n');
  }

  #add(testCase: TestCase, timestamp: string): TestCase {
    if (this.#suites.length === 0) this.#suites.push({ name: 'runbook', timestamp, cases: [] });
    this.#suites.at(-1)?.cases.push(testCase);
    return testCase;
  }

  /** The report is red exactly when the run is: a rescued failure is no failure, and an interrupt is an error. */
  #finish({ hosts, interrupted }: EventOf<'recap'>, timestamp: string): void {
    if (interrupted) {
      this.#add({ name: 'Interrupted', seconds: 0, outcome: 'error', message: 'Interrupted', output: [] }, timestamp);
      return;
    }
    const failures = this.#suites.flatMap((suite) => suite.cases).filter(({ outcome }) => outcome === 'failure');
    for (const [name, { failed, unreachable, rescued }] of Object.entries(hosts)) {
      const own = failures.filter(({ host }) => host === name);
      // The failure that ends a host comes after those that it was rescued from.
      const survived = Math.min(rescued, failed + unreachable > 0 ? own.length - 1 : own.length);
      for (const testCase of own.slice(0, survived)) testCase.outcome = undefined;
    }
  }

  #caseXml({ name, place, seconds, outcome, message, output }: TestCase, classname: string): string {
    const file = place && displayPath(place.file, this.#options.cwd);
    const text = escapeXml(output.join('\n'));
    const element = outcome ?? 'system-out';
    const body =
      outcome === 'skipped'
        ? '<skipped/>'
        : `<${element}${attributes({ message: outcome && message })}>${text}</${element}>`;
    const opening = `<testcase${attributes({ name, classname, file, line: place?.line, time: seconds.toFixed(3) })}>`;
    return `    ${opening}\n      ${body}\n    </testcase>`;
  }
}

function totals(cases: readonly TestCase[]): Record<string, string | number> {
  const count = (outcome: TestCase['outcome']): number =>
    cases.filter((testCase) => testCase.outcome === outcome).length;
  const time = cases.reduce((sum, testCase) => sum + testCase.seconds, 0).toFixed(3);
  return { tests: cases.length, failures: count('failure'), errors: count('error'), skipped: count('skipped'), time };
}

function attributes(values: Record<string, string | number | undefined>): string {
  return Object.entries(values)
    .map(([name, value]) => (value === undefined ? '' : ` ${name}="${escapeXml(oneLine(String(value)))}"`))
    .join('');
}

function escapeXml(text: string): string {
  const entities: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;' };
  return printable(text).replace(/[&<>"\ufffe\uffff]/g, (character) => entities[character] ?? '\ufffd');
}
