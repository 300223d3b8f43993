import { setImmediate as turn } from 'node:timers/promises';
import { expect } from 'chai';
import type { Change } from '../../module_utils/resources.ts';
import { Emitter } from '../../events/emitter.ts';
import { createGate, type GateOptions } from '../../runner/tracking/gate.ts';
import { streamProblems } from '../support/events.ts';

const task = {
  id: 1,
  step: 1,
  name: 'Deploy',
  module: 'k8s',
  host: 'localhost',
  position: { file: 'a', line: 1, column: 1 },
};
const cluster = { server: 'https://cluster.invalid', identify: async () => 'id' };
const change: Change = {
  resource: { type: 'object', cluster, apiVersion: 'apps/v1', kind: 'Deployment', namespace: 'shop', name: 'web' },
  action: 'create',
  reason: 'it is new',
  diff: { after: { a: 1 } },
};
const never = new Promise<never>(() => {});

/** A stream with one task running, on a clock that moves only when told. */
function running(options: Partial<GateOptions> = {}) {
  let time = 0;
  let sleepers: { until: number; wake: () => void }[] = [];
  const clock = {
    now: () => time,
    sleep: (milliseconds: number) => new Promise<void>((wake) => sleepers.push({ until: time + milliseconds, wake })),
  };
  const events: any[] = [];
  const emitter = new Emitter({
    listener: (event) => events.push(event),
    clock,
    operation: options.checkMode ? 'plan' : 'apply',
  });
  const gate = createGate({ emit: emitter.emit, clock, task, checkMode: false, diffMode: true, ...options });
  emitter.emit({ type: 'task_start', task });
  return {
    emitter,
    gate,
    events,
    messages: (pattern: RegExp) => events.filter(({ type }) => pattern.test(type)).map((event) => event['@message']),
    pass: async (seconds: number) => {
      for (let second = 0; second < seconds; second++) {
        await turn();
        time += 1000;
        const due = sleepers.filter(({ until }) => until <= time);
        sleepers = sleepers.filter(({ until }) => until > time);
        for (const { wake } of due) wake();
      }
      await turn();
    },
  };
}

describe('the event stream', () => {
  it('reports a wait every 10 s with its latest reason, and stops at its end', async () => {
    const { gate, pass, messages } = running();
    await pass(3);
    await gate.change(change, async (operation) => {
      await operation.written({ uid: '42' });
      operation.waiting('0 of 2 ready');
      await pass(15);
      operation.waiting('1 of 2 ready');
      await pass(49);
    });
    await pass(20);
    expect(messages(/^apply_/).map((message) => message.replace('Deployment/shop/web: ', ''))).to.deep.equal([
      'Creating...',
      'Still creating... [10s elapsed] 0 of 2 ready',
      ...['20s', '30s', '40s', '50s', '1m0s'].map((elapsed) => `Still creating... [${elapsed} elapsed] 1 of 2 ready`),
      'Creation complete after 1m4s [uid=42]',
    ]);
  });

  it('gives a slow task with no operation a heartbeat', async () => {
    const { gate, pass, events } = running();
    gate.progress({ reason: 'port 80 is closed' });
    await pass(21);
    expect(events.filter((event) => event.heartbeat).map((event) => event['@message'])).to.deep.equal([
      'Deploy [localhost]: Still running... [10s elapsed] port 80 is closed',
      'Deploy [localhost]: Still running... [20s elapsed] port 80 is closed',
    ]);
  });

  it('ends everything that is open when it is closed early, and drops what comes later', async () => {
    const { emitter, gate, events } = running();
    emitter.emit({ type: 'action_start', task, hook: { action: { addr: 'Deploy' }, triggered_by: ['Configure'] } });
    for (const work of [
      gate.change(change, () => never),
      gate.change(change, () => never),
      gate.refresh(change.resource, () => never),
      gate.stream(() => never),
    ])
      void work;
    await turn();
    emitter.close({}, 99, true);
    emitter.emit({ type: 'log', text: 'late' });
    expect(streamProblems(JSON.parse(JSON.stringify(events)))).to.deep.equal([]);
    expect(events.filter(({ type }) => type === 'apply_errored')).to.have.length(2);
  });

  it('counts a write whose wait failed, and not one that was refused', async () => {
    const { emitter, gate } = running();
    const refused = gate.change(change, () => Promise.reject(new Error('422')));
    const timedOut = gate.change({ ...change, action: 'replace' }, async (operation) => {
      await operation.written({ uid: '1' });
      throw new Error('timed out');
    });
    await Promise.allSettled([refused, timedOut]);
    expect(emitter.changes).to.deep.equal({ add: 1, change: 0, remove: 1, operation: 'apply' });
  });

  it('masks a result only when a view reads it, and leaves the original as it was', () => {
    const { emitter, events } = running();
    let reads = 0;
    const result = {
      get stdout() {
        reads++;
        return 'token-12345';
      },
    };
    emitter.secret('token-12345');
    emitter.emit({ type: 'task_complete', task, status: 'ok', result, elapsed_seconds: 0 });
    expect(reads).to.equal(0);
    expect(events.at(-1).result).to.deep.equal({ stdout: '********' });
    expect(result.stdout).to.equal('token-12345');
  });
});

describe("the tests' check of a stream", () => {
  it('notices a stray key, a missing key, a missing end and a missing recap', () => {
    const { emitter, events } = running();
    emitter.close({}, 0, false);
    const [version, start, end, summary, recap] = JSON.parse(JSON.stringify(events));
    expect(streamProblems([version, start, end, summary, recap])).to.deep.equal([]);
    const broken = [
      [version, { ...start, stray: 1 }, end, summary, recap],
      [version, start, { ...end, status: undefined }, summary, recap],
      [version, start, summary, recap],
      [version, start, end, end, summary, recap],
      [version, start, end, summary],
    ];
    for (const stream of broken) expect(streamProblems(stream)).to.have.length(1);
  });
});

describe('the gate', () => {
  function recordingLedger(calls: string[], refuse = false): any {
    const record = (name: string) => async () => {
      calls.push(name);
      if (refuse) throw new Error('the state could not be saved');
    };
    return {
      claim: record('claim'),
      beforeChange: record('before'),
      written: record('written'),
      afterChange: record('after'),
    };
  }
  const write = (calls: string[]) => async (operation: any) => {
    calls.push('write');
    await operation.written({ uid: '1' });
  };

  it('tells the ledger before and after a write', async () => {
    const calls: string[] = [];
    await running({ ledger: recordingLedger(calls), pass: { task: 'k', host: 'localhost', items: [] } }).gate.change(
      change,
      write(calls),
    );
    expect(calls).to.deep.equal(['before', 'write', 'written', 'after']);
  });

  it('does not write when the ledger refuses', async () => {
    const calls: string[] = [];
    const { gate, messages } = running({
      ledger: recordingLedger(calls, true),
      pass: { task: 'k', host: 'localhost', items: [] },
    });
    await gate.change(change, write(calls)).catch(() => calls.push('failed'));
    expect(calls).to.deep.equal(['before', 'failed']);
    expect(messages(/^apply_/)).to.deep.equal([]);
  });

  it('in check mode plans the change, and records only the claim', async () => {
    const calls: string[] = [];
    const { gate, messages, emitter } = running({
      checkMode: true,
      ledger: recordingLedger(calls),
      pass: { task: 'k', host: 'localhost', items: [] },
    });
    await gate.claim(change.resource, 'present');
    await gate.change(change, write(calls));
    expect(calls).to.deep.equal(['claim', 'write']);
    expect(messages(/^(apply|planned)_/)).to.deep.equal(['Deployment/shop/web: Plan to create']);
    expect(emitter.changes).to.include({ add: 1, operation: 'plan' });
  });

  it("streams a command's lines at once, except those that may be a Secret's values", async () => {
    const { gate, events } = running();
    const outputs = () => events.filter(({ type }) => type === 'provision_progress').map(({ hook }) => hook.output);
    await gate.stream(async (line) => {
      for (const text of ['apiVersion: v1', '', 'data:', '  key: aGlkZGVu']) line(text);
      expect(outputs()).to.deep.equal(['apiVersion: v1']);
      for (const text of ['kind: Secret', '---', 'data:', '  key: shown', 'kind: ConfigMap']) line(text);
    });
    expect(outputs().filter((text) => text.includes('key'))).to.deep.equal(["  key: '********'", '  key: shown']);
  });

  it('under no_log gives no diff, reason or output', async () => {
    const { gate, events } = running({ noLog: true });
    await gate.change(change, async (operation) => operation.waiting('private'));
    await gate.stream(async (line) => line('private'));
    gate.progress({ reason: 'private' });
    expect(JSON.stringify(events))
      .to.contain('apply_complete')
      .and.not.match(/private|it is new|diff/);
  });
});

describe('the timestamp of an event', () => {
  it('follows the clock to the millisecond', () => {
    let time = 0;
    const stamps: string[] = [];
    const clock = { now: () => time, sleep: () => never };
    const emitter = new Emitter({ listener: (event) => stamps.push(event['@timestamp']), clock, operation: 'apply' });
    for (time of [0, 1, 1000]) emitter.emit({ type: 'log', text: 'now' });
    expect(stamps).to.eql(['00.000', '00.000', '00.001', '01.000'].map((each) => `1970-01-01T00:00:${each}000Z`));
  });
});
