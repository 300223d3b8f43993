/** Just enough of Kubernetes' protobuf to add ownership to what kubectl and helm send. */
import { textAt } from '../../module_utils/k8s/objects.ts';
import { type Dict, dictFrom } from '../../module_utils/values.ts';
import type { Marks } from '../owners.ts';

const MAGIC = Buffer.from('k8s\0');

// Field numbers: of the envelope, of every kind, of ObjectMeta, and of OwnerReference.
const RAW = 2;
const METADATA = 1;
const [ANNOTATIONS, OWNER_REFERENCES] = [12, 13];
const REFERENCE_FIELDS = { kind: 1, name: 3, uid: 4, apiVersion: 5 };

const [VARINT, DELIMITED] = [0, 2];

function varint(value: number): number[] {
  return value < 128 ? [value] : [(value % 128) + 128, ...varint(Math.floor(value / 128))];
}

function field(number: number, ...parts: (Buffer | string)[]): Buffer {
  const content = Buffer.concat(parts.map((part) => Buffer.from(part)));
  return Buffer.concat([Buffer.from([...varint(number * 8 + DELIMITED), ...varint(content.length)]), content]);
}

/** The contents of each field of this number. Throws a `RangeError` for what is no such message. */
function fieldsIn(message: Buffer, wanted: number): Buffer[] {
  const found: Buffer[] = [];
  let at = 0;
  const readVarint = (): number => {
    for (let value = 0, scale = 1; ; scale *= 128) {
      const byte = message.readUInt8(at++);
      value += (byte % 128) * scale;
      if (byte < 128) return value;
    }
  };
  while (at < message.length) {
    const [tag, value] = [readVarint(), readVarint()];
    if (tag % 8 === VARINT) continue;
    if (tag % 8 !== DELIMITED || !(at + value <= message.length)) throw new RangeError('Not a Kubernetes message');
    if (Math.floor(tag / 8) === wanted) found.push(message.subarray(at, at + value));
    at += value;
  }
  return found;
}

function objectIn(body: Buffer): Buffer {
  if (!body.subarray(0, MAGIC.length).equals(MAGIC)) throw new RangeError('Not a Kubernetes message');
  return fieldsIn(body.subarray(MAGIC.length), RAW).at(-1) ?? Buffer.alloc(0);
}

/** The annotations, and the UIDs of the owners. */
export function protobufMetadata(body: Buffer): Dict {
  const metadata = Buffer.concat(fieldsIn(objectIn(body), METADATA));
  const text = (message: Buffer, number: number): string => fieldsIn(message, number).at(-1)?.toString() ?? '';
  const references = fieldsIn(metadata, OWNER_REFERENCES).map((each) => ({ uid: text(each, REFERENCE_FIELDS.uid) }));
  return {
    annotations: dictFrom(fieldsIn(metadata, ANNOTATIONS).map((entry) => [text(entry, 1), text(entry, 2)])),
    ...(references.length > 0 && { ownerReferences: references }),
  };
}

/** A message that comes twice is merged, so a second `metadata` adds to the first. */
export function protobufWithMarks(body: Buffer, { ownerReferences, annotations }: Marks): Buffer {
  const referenceField = (reference: Dict): Buffer =>
    field(
      OWNER_REFERENCES,
      ...Object.entries(REFERENCE_FIELDS).map(([name, number]) => field(number, textAt(reference, name) ?? '')),
    );
  const added = field(
    METADATA,
    ...ownerReferences.map(referenceField),
    ...Object.entries(annotations).map(([name, value]) => field(ANNOTATIONS, field(1, name), field(2, value))),
  );
  const typeMeta = fieldsIn(body.subarray(MAGIC.length), 1).map((each) => field(1, each));
  return Buffer.concat([MAGIC, ...typeMeta, field(RAW, objectIn(body), added)]);
}
