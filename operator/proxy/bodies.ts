/** The body of a write, in each encoding that clients use. */
import { compactJson, parseJson } from '../../module_utils/json.ts';
import { dictAt } from '../../module_utils/k8s/objects.ts';
import { type Dict, isDict } from '../../module_utils/values.ts';
import { parseYaml } from '../../module_utils/yaml/parse.ts';
import type { Marks } from '../owners.ts';
import { withMarks } from '../ownership.ts';
import { protobufMetadata, protobufWithMarks } from './protobuf.ts';

export interface Body {
  readonly metadata: Dict;
  with(marks: Marks): Buffer;
}

/** Gives `undefined` for what cannot be read. That goes on as it came, for the API server to judge. */
export function readBody(bytes: Buffer, contentType = ''): Body | undefined {
  try {
    if (contentType.includes('protobuf')) {
      return { metadata: protobufMetadata(bytes), with: (marks) => protobufWithMarks(bytes, marks) };
    }
    const text = bytes.toString();
    const object = contentType.includes('yaml') && !text.startsWith('{"') ? parseYaml(text) : parseJson(text);
    if (!isDict(object)) return undefined;
    return {
      metadata: dictAt(object, 'metadata'),
      with: (marks) => Buffer.from(compactJson(withMarks(object, marks))),
    };
  } catch {
    return undefined;
  }
}
