import { setImmediate, setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'chai';
import { type Outcome, Queue } from '../../operator/queue.ts';
import { eventually } from '../support/cluster.ts';

describe("the operator's queue", () => {
  let queue: Queue;
  const create = (work: (key: string) => Promise<Outcome>, workers = 2, looping = (_key: string) => {}) => {
    queue = new Queue(work, workers, { added() {}, started() {}, finished() {}, looping });
  };
  afterEach(() => queue.stop());

  it('coalesces events, runs no object twice at once, and keeps to its workers', async () => {
    const started: string[] = [];
    const ends: (() => void)[] = [];
    create((key) => new Promise((resolve) => started.push(key) && ends.push(() => resolve({ failed: false }))));
    const endOldest = () => setImmediate(ends.shift()!());
    for (const key of 'aaabcc') queue.add(key);
    await setImmediate();
    expect(started).to.eql(['a', 'b']);
    for (let left = 4; left > 0; left--) await endOldest();
    expect(started).to.eql(['a', 'b', 'a', 'c']);
    expect(queue.depth).to.equal(0);
  });

  it('doubles the pause after each failure, and starts afresh after a success', async () => {
    const times: number[] = [];
    create(async () => ({ failed: times.push(performance.now()) !== 7, requeueAfter: 1 }));
    queue.add('a');
    // Without the fresh start, the twelfth run would come after ten seconds.
    await eventually(() => times.length >= 12, 4);
    for (const retry of [1, 2, 3, 4, 5, 6])
      expect(times[retry]! - times[retry - 1]!).to.be.above(5 * 2 ** (retry - 1) - 3);
  });

  it('lets all retries share ten a second, after a burst of a hundred', async () => {
    let runs = 0;
    create(async () => ({ failed: ++runs > 0 }), 200);
    const began = performance.now();
    for (let index = 0; index < 200; index++) queue.add(String(index));
    await eventually(() => runs >= 303);
    expect(performance.now() - began).to.be.above(290);
  });

  it('spaces out an object whose every run sets off the next, but not a change to it', async () => {
    const times: number[] = [];
    create(async (key) => {
      times.push(performance.now());
      queue.addDamped(key);
      return { failed: false };
    });
    queue.add('a');
    await eventually(() => times.length >= 8);
    expect(times[7]! - times[5]!).to.be.above(590);
    const before = times.length;
    queue.add('a');
    await setImmediate();
    expect(times.length).to.be.above(before);
  });

  it('does not come back to an object that has gone', async () => {
    let runs = 0;
    create(async (key) => {
      runs++;
      queue.forget(key);
      return { failed: true };
    });
    queue.add('a');
    await sleep(50);
    expect(runs).to.equal(1);
  });
});
