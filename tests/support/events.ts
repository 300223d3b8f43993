import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Ajv } from 'ajv';
import { packageRoot } from '../../module_utils/package-root.ts';

export const eventSchema = JSON.parse(readFileSync(join(packageRoot, 'docs/events.schema.json'), 'utf8'));

const ENVELOPE = Object.fromEntries(Object.keys(eventSchema.properties).map((key) => [key, {}]));

/** The published schema leaves room for later keys. Ours must all be in it. */
function closed(schema: any): any {
  if (!schema.properties) return schema;
  const properties = Object.fromEntries(Object.entries(schema.properties).map(([key, value]) => [key, closed(value)]));
  return { ...schema, properties, additionalProperties: false };
}

const ajv = new Ajv({ strictTypes: false });
const validate = ajv.compile({
  ...eventSchema,
  allOf: eventSchema.allOf.map((rule: any) => ({
    if: { not: rule.if },
    else: closed({ ...rule.then, properties: { ...ENVELOPE, ...rule.then.properties } }),
  })),
  definitions: Object.fromEntries(Object.entries(eventSchema.definitions).map(([name, one]) => [name, closed(one)])),
});

function pairingProblems(events: any[]): string[] {
  const problems: string[] = [];
  const open = new Map<string, number>();
  for (const { type, task, hook, item } of events) {
    const [, family, phase] = /^(task|apply|refresh|provision|action)_(\w+)$/.exec(type) ?? [];
    if (!family) continue;
    const key = `${family} ${task?.id} (${task?.name}) ${hook?.resource?.addr ?? hook?.action.addr ?? ''}`;
    // A secret that the task itself reveals is masked in its later events only.
    const id = key.replace(/\(.*\)/s, '');
    const count = open.get(id) ?? 0;
    if (phase === 'start') open.set(id, count + 1);
    else if (count === 0) problems.push(`${type} with no start: ${key}`);
    else if ((phase === 'complete' || phase === 'errored') && !item) open.set(id, count - 1);
  }
  return [...problems, ...[...open].filter(([, count]) => count > 0).map(([id]) => `never ended: ${id}`)];
}

/** What is wrong with the events of a whole run: against the schema, in their order, or in their pairing. */
export function streamProblems(events: any[]): string[] {
  const types = events.map((event) => event.type);
  return [
    ...events.flatMap((event) => {
      if (validate(event)) return [];
      return [`${event.type}: ${ajv.errorsText(validate.errors)} ${JSON.stringify(validate.errors?.[0]?.params)}`];
    }),
    ...(types.lastIndexOf('version') === 0 ? [] : ['version is not first, and only first']),
    ...(types.length > 0 && types.indexOf('recap') === types.length - 1 ? [] : ['recap is not last, and only last']),
    ...pairingProblems(events),
  ];
}

/** Parses the output of `--json`, and throws if the stream is not a valid one. */
export function parseEvents(stdout: string): any[] {
  const events = stdout
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));
  const problems = streamProblems(events);
  if (problems.length > 0) throw new Error(`The event stream is not valid:\n${problems.join('\n')}`);
  return events;
}

/** All the events of one of the library's streams. */
export async function collect(stream: AsyncIterable<unknown>): Promise<any[]> {
  const events = [];
  for await (const event of stream) events.push(event);
  return events;
}
