import { randomBytes } from 'node:crypto';
import { basename, extname } from 'node:path';
import { ModuleError } from '../errors.ts';
import { textToBytes } from '../python/bytes.ts';
import { pythonJson } from '../python/json.ts';
import { pythonStr } from '../python/repr.ts';
import { dictEntries, isDict, type Value } from '../values.ts';

export interface Body {
  readonly content: Buffer | string;
  readonly type: string;
}

/** What Python sends with any body that has no type of its own. */
export const FORM_TYPE = 'application/x-www-form-urlencoded';

const mimeTypes: Readonly<Record<string, string>> = {
  '.html': 'text/html',
  '.json': 'application/json',
  '.txt': 'text/plain',
  '.xml': 'text/xml',
  '.yaml': 'application/yaml',
  '.yml': 'application/yaml',
  '.zip': 'application/zip',
};

function formEncoded(body: Value): string {
  const pairs = isDict(body) ? dictEntries(body) : body;
  if (!Array.isArray(pairs) || !pairs.every((pair) => Array.isArray(pair) && pair.length === 2)) {
    throw new ModuleError(
      'failed to parse body as form_urlencoded: it must be a dict, or a list of name and value pairs',
    );
  }
  const fields = (pairs as [Value, Value][]).flatMap(([name, values]) =>
    [values]
      .flat()
      .flatMap((value): [string, string][] => (value === null ? [] : [[pythonStr(name), pythonStr(value)]])),
  );
  return new URLSearchParams(fields).toString().replaceAll('*', '%2A').replaceAll('%7E', '~');
}

function multipartField(name: string, value: Value, readFile: (name: string) => Buffer): Buffer[] {
  const field = isDict(value) ? value : { content: value, mime_type: 'text/plain' };
  const text = (key: string): string | undefined => ((field[key] ?? null) === null ? undefined : pythonStr(field[key]));
  const [filename, content] = [text('filename'), text('content')];
  const bytes = content === undefined ? filename && readFile(filename) : textToBytes(content);
  if (!bytes) throw new ModuleError(`failed to parse body as form-multipart: '${name}' needs a filename or content`);
  const quote = (word: string): string => `"${word.replace(/["\r\n]/g, encodeURIComponent)}"`;
  const type = text('mime_type') ?? mimeTypes[extname(filename ?? '')] ?? 'application/octet-stream';
  const inBase64 = text('multipart_encoding') === 'base64';
  const headers = [
    `Content-Disposition: form-data; name=${quote(name)}${filename ? `; filename=${quote(basename(filename))}` : ''}`,
    `Content-Type: ${type.replace(/[\r\n]/g, '')}`,
    ...(inBase64 ? ['Content-Transfer-Encoding: base64'] : []),
  ];
  return [Buffer.from(`\r\n${headers.join('\r\n')}\r\n\r\n`), inBase64 ? Buffer.from(bytes.toString('base64')) : bytes];
}

function multipart(body: Value, readFile: (name: string) => Buffer): Body {
  if (!isDict(body)) throw new ModuleError('failed to parse body as form-multipart: it must be a dict');
  const boundary = randomBytes(16).toString('hex');
  const parts = Object.entries(body).flatMap(([name, value]) => [
    Buffer.from(`--${boundary}`),
    ...multipartField(name, value, readFile),
    Buffer.from('\r\n'),
  ]);
  return {
    content: Buffer.concat([...parts, Buffer.from(`--${boundary}--\r\n`)]),
    type: `multipart/form-data; boundary=${boundary}`,
  };
}

/** The bytes and type for uri's `body` and `body_format`. Text is sent as it is. */
export function encodeBody(body: Value, format: string, readFile: (name: string) => Buffer): Body {
  if (format === 'form-multipart') return multipart(body, readFile);
  const type = format === 'json' ? 'application/json' : FORM_TYPE;
  if (typeof body === 'string') return { content: textToBytes(body), type };
  if (format === 'json') return { content: pythonJson(body), type };
  if (format !== 'raw') return { content: formEncoded(body), type };
  if (!isDict(body) && !Array.isArray(body)) return { content: pythonStr(body), type };
  throw new ModuleError('a list or dict cannot be sent as a raw body', {
    hint: 'Set body_format: json or form-urlencoded.',
  });
}
