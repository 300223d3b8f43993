import { expect } from 'chai';
import { whenFailed, whenStarted, whenSucceeded } from '../../operator/conditions.ts';

const at = (second: number) => new Date(Date.UTC(2026, 0, 1, 0, 0, second, 500));
const rows = (conditions: any[]) =>
  conditions.map((each) =>
    [each.type, each.status, each.reason, each.message, each.lastTransitionTime.slice(17)].join('|'),
  );

describe("the operator's conditions", () => {
  const succeeded = whenSucceeded(whenStarted([], at(1)), { ok: 1 }, at(2));

  it('follow a success, and change their time only with their status', () => {
    expect(rows(succeeded)).to.eql([
      'Running|True|Successful|Awaiting next reconciliation|01Z',
      'Successful|True|Successful|Last reconciliation succeeded|02Z',
      'Failure|False|||02Z',
    ]);
    expect(succeeded[0]!.ansibleResult).to.eql({ ok: 1 });
  });

  it('follow a later start and failure', () => {
    const started = whenStarted(succeeded, at(3));
    expect(rows(started)).to.eql([
      'Failure|False|||02Z',
      'Successful|False|Successful|Last reconciliation succeeded|03Z',
      'Running|True|Running|Running reconciliation|01Z',
    ]);
    expect(rows(whenFailed(started, 'no ink', { failures: 1 }, at(4)))).to.eql([
      'Running|False|Running|Running reconciliation|04Z',
      'Failure|True|Failed|no ink|04Z',
      'Successful|False|||03Z',
    ]);
  });

  it('show the latest failure, cut to what a schema allows', () => {
    const twice = whenFailed(whenFailed([], 'first', undefined, at(1)), 'x'.repeat(50_000), undefined, at(2));
    expect(twice.at(-1)!.message).to.have.length(32_768);
  });

  it("keep a role's own conditions, with the fields that ansible-operator keeps", () => {
    const [own] = whenStarted([{ type: 'Ready', status: 'True', lastHeartbeatTime: 'x' }], at(1));
    expect(own).to.eql({ type: 'Ready', status: 'True' });
  });
});
