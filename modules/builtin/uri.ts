import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { unescape } from 'node:querystring';
import {
  applyAttributes,
  describePath,
  filesSpec,
  fileTask,
  hasChanges,
} from '../../module_utils/builtin/attributes.ts';
import { type Body, encodeBody, FORM_TYPE } from '../../module_utils/builtin/bodies.ts';
import { checksumAt, checksumOf } from '../../module_utils/builtin/content.ts';
import { statsOf } from '../../module_utils/builtin/paths.ts';
import { wholeSeconds } from '../../module_utils/builtin/times.ts';
import {
  describeFailure,
  describeSuccess,
  fileNameOf,
  sinceHeader,
  toRequest,
  urlSpec,
} from '../../module_utils/builtin/web.ts';
import { writeFile } from '../../module_utils/builtin/write.ts';
import { ModuleError } from '../../module_utils/errors.ts';
import { isFile, isFolder } from '../../module_utils/files.ts';
import {
  cookieHeader,
  describeStatus,
  displayUrl,
  HttpError,
  openUrl,
  readBody,
} from '../../module_utils/http/client.ts';
import type { HttpRequest, HttpResponse } from '../../module_utils/http/types.ts';
import { defineModule, type ModuleContext, type ModuleResult } from '../../module_utils/module.ts';
import { parsePythonJson } from '../../module_utils/python/json.ts';
import { joinSpecs, type Params } from '../../module_utils/spec/types.ts';
import { dictFrom, type Value } from '../../module_utils/values.ts';

const spec = joinSpecs(urlSpec, filesSpec, {
  url_username: { type: 'str', aliases: ['user'] },
  method: { type: 'str', default: 'GET' },
  headers: { type: 'dict', default: {} },
  body: { type: 'raw' },
  body_format: { type: 'str', default: 'raw', choices: ['form-urlencoded', 'json', 'raw', 'form-multipart'] },
  src: { type: 'path' },
  remote_src: { type: 'bool', default: false },
  dest: { type: 'path' },
  return_content: { type: 'bool', default: false },
  status_code: { type: 'list', elements: 'int', default: [200] },
  follow_redirects: { type: 'str', default: 'safe', choices: ['all', 'no', 'none', 'safe', 'urllib2', 'yes'] },
  timeout: { type: 'int', default: 30 },
  creates: { type: 'path' },
  removes: { type: 'path' },
  ca_path: { type: 'path' },
  unix_socket: { type: 'path' },
});

type UriParams = Params<typeof spec>;

/** Each header becomes a key of the result, and a server must not be able to set one that the runner acts on. */
const reservedKey = /^(_|ansible_|(changed|failed|skipped|unreachable|diff|warnings|results|rc|json|content|path)$)/;

function bodyOf(params: UriParams, context: ModuleContext): { type: string; content?: Body['content'] } | undefined {
  const read = (name: string): Buffer =>
    params.remote_src ? readFileSync(resolve(context.cwd, name)) : context.readFile(context.findFile(name, 'files'));
  if (params.src && params.remote_src && !isFile(resolve(context.cwd, params.src)))
    throw new ModuleError(`Unable to open source file ${params.src}`);
  if (params.src)
    return { content: read(params.src), type: params.body_format === 'json' ? 'application/json' : FORM_TYPE };
  if (params.body === undefined && params.body_format === 'form-urlencoded') return { type: FORM_TYPE };
  // As in Ansible, a JSON request with no body sends `null`.
  if (params.body === undefined && params.body_format !== 'json') return undefined;
  return encodeBody(params.body ?? null, params.body_format, read);
}

function requestOf(params: UriParams, context: ModuleContext): HttpRequest {
  const method = params.method.toUpperCase();
  if (!/^[A-Z]+$/.test(method))
    throw new ModuleError("Parameter 'method' needs to be a single word in uppercase, like GET or POST.");
  const body = bodyOf(params, context);
  const since = params.dest && !params.force ? sinceHeader(resolve(context.cwd, params.dest)) : {};
  const policy = params.follow_redirects;
  return {
    ...toRequest(params, { ...since, ...(body && { 'Content-Type': body.type }) }, context),
    method,
    body: body?.content,
    followRedirects: policy === 'yes' ? 'all' : policy === 'no' ? 'none' : policy,
    unixSocket: params.unix_socket && resolve(context.cwd, params.unix_socket),
  };
}

function decode(bytes: Buffer, contentType: string): string {
  try {
    return new TextDecoder(/charset="?([\w-]+)/i.exec(contentType)?.[1]).decode(bytes);
  } catch {
    // The server named a character set that does not exist.
    return bytes.toString();
  }
}

function jsonOf(text: string, contentType: string): Value | undefined {
  try {
    return /[/+](json|javascript)\s*([;,]|$)/i.test(contentType) ? parsePythonJson(text) : undefined;
  } catch {
    return undefined;
  }
}

function describeReply(response: HttpResponse, bytes: Buffer, params: UriParams): ModuleResult & { msg: string } {
  const { status, headers, url, cookies } = response;
  const contentType = headers.get('content-type') ?? '';
  const text = decode(bytes, contentType);
  const location = headers.get('location');
  const keys = [...headers].map(([name, value]) => [name.replaceAll('-', '_'), value] as const);
  return {
    ...dictFrom(keys.filter(([key]) => !reservedKey.test(key))),
    ...(location && URL.canParse(location, url) && { location: new URL(location, url).href }),
    ...(status < 300 && { cookies: dictFrom(cookies), cookies_string: cookieHeader(cookies) }),
    url,
    status,
    redirected: response.redirected,
    msg: status < 300 ? describeSuccess(response) : describeStatus(response),
    content: params.return_content ? text : undefined,
    json: jsonOf(text, contentType),
  };
}

async function save(
  dest: string,
  response: HttpResponse,
  bytes: Buffer,
  params: UriParams,
  context: ModuleContext,
): Promise<ModuleResult> {
  const intoFolder = isFolder(resolve(context.cwd, dest));
  const address = unescape(new URL(response.url).pathname).replace(/\/+$/, '');
  const shown = intoFolder ? join(dest, fileNameOf(address, response.headers.get('content-disposition'))) : dest;
  const path = resolve(context.cwd, shown);
  const differs = response.status !== 304 && checksumAt(path) !== checksumOf(bytes);
  if (differs) await writeFile(path, bytes, params, context);
  const adjusted = statsOf(path) !== undefined && hasChanges(applyAttributes(path, params, false));
  return { changed: differs || adjusted, path: shown, ...describePath(path) };
}

function reasonToSkip({ creates, removes }: UriParams, cwd: string): string | undefined {
  if (creates && statsOf(resolve(cwd, creates), true)) return `skipped, since '${creates}' exists`;
  return removes && !statsOf(resolve(cwd, removes), true) ? `skipped, since '${removes}' does not exist` : undefined;
}

export default defineModule({
  name: 'uri',
  spec,
  mutuallyExclusive: [['body', 'src']],
  checkMode: 'none',
  run: fileTask(async (params, context) => {
    const skip = reasonToSkip(params, context.cwd);
    if (skip) return { changed: false, stdout: skip, stdout_lines: [skip] };
    const started = context.clock.now();
    const elapsed = (): number => wholeSeconds(context.clock.now() - started);
    const judge = (status: number, result: ModuleResult & { msg: string }, hint?: string): ModuleResult => {
      const { msg, ...rest } = { ...result, changed: false, elapsed: elapsed() };
      if (params.status_code.includes(status)) return { ...rest, msg };
      throw new ModuleError(`Status code was ${status} and not [${params.status_code.join(', ')}]: ${msg}`, {
        result: rest,
        hint,
      });
    };
    try {
      const response = await openUrl(requestOf(params, context), context);
      const bytes = await readBody(response);
      const reply = describeReply(response, bytes, params);
      // We asked whether the saved file is current, so "yes" is a success.
      const current = response.status === 304 && params.dest !== undefined && !params.force;
      const result = current ? { ...reply, elapsed: elapsed() } : judge(response.status, reply);
      return params.dest ? { ...result, ...(await save(params.dest, response, bytes, params, context)) } : result;
    } catch (error) {
      if (!(error instanceof HttpError)) throw error;
      const content = params.return_content ? '' : undefined;
      return judge(
        -1,
        { url: displayUrl(params.url), status: -1, redirected: false, content, msg: describeFailure(error) },
        error.hint,
      );
    }
  }),
});
