import { expect } from 'chai';
import { Float } from '../../module_utils/values.ts';
import { compareResult } from '../../sanity/results.ts';

describe('a result checked against its return docs', () => {
  const returns = {
    rc: { type: 'int', returned: 'always' },
    ratio: { type: 'float', returned: 'when measured' },
    names: { type: 'list', elements: 'str', returned: 'when listed' },
    stat: { type: 'complex', returned: 'when found', contains: { size: { type: 'int' } } },
    object: { type: 'dict', returned: 'when found', contains: { kind: { type: 'str' } } },
  };

  it('passes with common keys, nulls, undefined and the open keys of a dict', () => {
    const result = { changed: true, msg: 'x', rc: 0, ratio: new Float(1), names: null, other: undefined };
    expect(compareResult(returns, { ...result, object: { kind: 'Pod', spec: {} } })).to.deep.equal([]);
  });

  it('names each undocumented key and wrong type, at any depth', () => {
    const result = { rc: '0', extra: 1, names: [1], stat: { size: 1, mode: '0644' }, object: { kind: 1 } };
    expect(compareResult(returns, result)).to.deep.equal([
      "'rc' is documented as int, and is not one",
      "'extra' is returned but not documented",
      "'names' is documented as a list of str, and holds something else",
      "'stat.mode' is returned but not documented",
      "'object.kind' is documented as str, and is not one",
    ]);
  });

  it('misses a promised key, unless the task failed', () => {
    expect(compareResult(returns, {})).to.deep.equal(["'rc' is documented with 'returned: always', and is missing"]);
    expect(compareResult(returns, { failed: true })).to.deep.equal([]);
  });

  it('holds keys that are only known at run time to their placeholder', () => {
    const headers = { '<header>': { type: 'str', returned: 'success' } };
    expect(compareResult(headers, { etag: 'x', age: 1 })).to.deep.equal(["'age' is documented as str, and is not one"]);
  });
});
