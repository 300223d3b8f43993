import { expect } from 'chai';
import { violationsOf } from '../../../module_utils/k8s/openapi.ts';

const schemas = {
  Port: { type: 'object', required: ['port'], properties: { port: { type: 'integer', minimum: 1, maximum: 65535 } } },
  IntOrString: { oneOf: [{ type: 'integer' }, { type: 'string' }] },
};
const schema = {
  type: 'object',
  properties: {
    ports: { type: 'array', maxItems: 2, items: { allOf: [{ $ref: '#/components/schemas/Port' }] } },
    size: { $ref: '#/components/schemas/IntOrString' },
    mode: { type: 'string', enum: ['on', 'off'] },
    mark: { type: 'string', minLength: 1, maxLength: 1 },
    labels: { type: 'object', additionalProperties: { type: 'string' } },
    extra: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true, properties: { a: { type: 'boolean' } } },
  },
  anyOf: [{ properties: { mode: { enum: ['on'] } } }, { required: ['mark'] }],
};

const found = (value: any, strict = true) =>
  violationsOf(schema, value, { schemas, strict }).map(({ path, problem }) => `${path.join('.')}: ${problem}`);

describe('checking a value against an OpenAPI schema', () => {
  it('passes a value that fits', () => {
    const value = { ports: [{ port: 80 }], size: '1Gi', mode: 'off', mark: '😀', labels: { a: 'b' }, extra: { b: 1 } };
    expect(found(value)).to.eql([]);
  });

  it('names each fault with its place', () => {
    expect(found({ ports: [{}, { port: 0 }, null], mark: '', labels: { constructor: 1 }, extra: { a: 1 } })).to.eql([
      'ports: must NOT have more than 2 items',
      "ports.0: must have required property 'port'",
      'ports.1.port: must be >= 1',
      'ports.2: must be object',
      'mark: must NOT have fewer than 1 characters',
      'labels.constructor: must be string',
      'extra.a: must be boolean',
    ]);
    expect(found({ size: 1.5 })).to.include('size: must match exactly one schema in oneOf');
    expect(found({ mode: 'off' })).to.include(': must match a schema in anyOf');
  });

  it('refuses an unknown field only when strict', () => {
    const value = { ports: [{ port: 80, nane: 'web' }] };
    expect(found(value)).to.eql(["ports.0: Additional properties are not allowed ('nane' was unexpected)"]);
    expect(found(value, false)).to.eql([]);
  });
});
