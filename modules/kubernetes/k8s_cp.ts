import { existsSync } from 'node:fs';
import { isAbsolute, resolve } from 'node:path';
import { errorCode, errorMessage, ModuleError, RunbookError } from '../../module_utils/errors.ts';
import { connect, type KubeClient } from '../../module_utils/k8s/client.ts';
import { previewedObject } from '../../module_utils/k8s/preview-store.ts';
import { dictsAt, textAt, valueAt } from '../../module_utils/k8s/objects.ts';
import { download } from '../../module_utils/k8s/pods/download.ts';
import type { Container } from '../../module_utils/k8s/pods/exec.ts';
import { uploadContent, uploadPath } from '../../module_utils/k8s/pods/upload.ts';
import { authSpec } from '../../module_utils/k8s/spec.ts';
import { PODS } from '../../module_utils/k8s/target.ts';
import { defineModule, type ModuleContext, type ModuleResult } from '../../module_utils/module.ts';
import { joinSpecs, type Params } from '../../module_utils/spec/types.ts';

const spec = joinSpecs(authSpec, {
  namespace: { type: 'str', required: true },
  pod: { type: 'str', required: true },
  container: { type: 'str' },
  remote_path: { type: 'path', required: true },
  local_path: { type: 'path' },
  content: { type: 'str' },
  state: { type: 'str', default: 'to_pod', choices: ['to_pod', 'from_pod'] },
  no_preserve: { type: 'bool', default: false },
});

type CopyParams = Params<typeof spec>;

async function findContainer(client: KubeClient, { namespace, pod, container }: CopyParams): Promise<Container> {
  const object = await client.get({ resource: PODS, namespace, name: pod });
  if (!object) {
    const message = `Namespace=${namespace} Kind=Pod Name=${pod}: Failed requested object: pods "${pod}" not found`;
    throw new ModuleError(message, { notFound: true, result: { status: 404, reason: 'Not Found' } });
  }
  const regular = dictsAt(object, 'spec', 'containers');
  if (!container && regular.length > 1) {
    throw new ModuleError("Pod contains more than 1 container, option 'container' should be set");
  }
  const name = container || textAt(regular[0], 'name');
  const named = (part: string, lists: string[]): ReturnType<typeof valueAt> =>
    lists.flatMap((list) => dictsAt(object, part, list)).find((each) => each.name === name);
  if (!named('spec', ['containers', 'initContainers', 'ephemeralContainers'])) {
    throw new ModuleError(`Pod has no container ${name}`);
  }
  const status = named('status', ['containerStatuses', 'initContainerStatuses', 'ephemeralContainerStatuses']);
  if (!valueAt(status, 'state', 'running')) throw new ModuleError(`Pod container ${name} is not started`);
  return { client, namespace, pod, name };
}

/** Resolving a path drops the last slash, which here means what is in the folder. */
function keepingSlash(given: string, resolved: string): string {
  return /(^|\/)\.?$/.test(given) && !resolved.endsWith('/') ? `${resolved}/` : resolved;
}

function findSource(path: string, context: ModuleContext): string {
  let found = resolve(context.cwd, path);
  try {
    if (!isAbsolute(path)) found = context.findFile(path, 'files');
  } catch (error) {
    if (!(error instanceof RunbookError)) throw error;
  }
  if (!existsSync(found)) throw new ModuleError(`${path} does not exist in local filesystem`);
  return keepingSlash(path, found);
}

async function copy(container: Container, params: CopyParams, context: ModuleContext): Promise<ModuleResult> {
  const { local_path: local, remote_path: remote } = params;
  if (local === undefined) {
    const changed = await uploadContent(container, params.content ?? '', remote);
    return { changed, result: `Content successfully copied into ${remote} on remote Pod` };
  }
  if (params.state === 'from_pod') {
    const changed = await download(container, remote, keepingSlash(local, resolve(context.cwd, local)));
    return { changed, result: `${remote} successfully copied locally into ${local}` };
  }
  const changed = await uploadPath(container, findSource(local, context), remote, !params.no_preserve);
  return { changed, result: `${local} successfully copied into remote Pod into ${remote}` };
}

export default defineModule({
  name: 'k8s_cp',
  spec,
  mutuallyExclusive: [['local_path', 'content']],
  requiredOneOf: [['local_path', 'content']],
  requiredIf: [['state', 'from_pod', ['local_path']]],
  checkMode: 'full',
  async run(params, context) {
    // An empty variable must not come to mean the whole working directory.
    const empty = (['local_path', 'remote_path'] as const).find((option) => params[option] === '');
    if (empty) throw new ModuleError(`${empty} is empty`);
    const client = connect(params, context);
    if (previewedObject(client, { resource: PODS, namespace: params.namespace, name: params.pod })) {
      return { changed: true, result: `Would copy once the Pod ${params.pod} exists` };
    }
    const container = await findContainer(client, params);
    return copy(container, params, context).catch((cause: unknown) => {
      const expected = cause instanceof RunbookError || errorCode(cause) !== undefined;
      if (!expected || cause instanceof ModuleError || context.signal.aborted) throw cause;
      throw new ModuleError(`Failed to copy object due to: ${errorMessage(cause)}`, { cause });
    });
  },
});
