import type { S3ClientConfig } from '@aws-sdk/client-s3';
import { expandPath, isFile, readText } from '../../module_utils/files.ts';
import type { RunContext } from '../../module_utils/module.ts';
import type { Backend, Slot } from './backend.ts';

const DEADLINE_MS = 60_000;

/** Left to find the region itself, the SDK would wait for an instance metadata service wherever none is set. */
function profileRegion(env: RunContext['env']): string | undefined {
  const file = expandPath(env.AWS_CONFIG_FILE || '~/.aws/config', env);
  const sections = isFile(file) ? readText(file).split(/^(?=\[)/m) : [];
  const profile = sections.find(
    (text) => /^\[(?:profile +)?(.*?) *\]/.exec(text)?.[1] === (env.AWS_PROFILE || 'default'),
  );
  return /^region *= *(\S+)/m.exec(profile ?? '')?.[1];
}

/** The SDK reads only the process's own environment, and a program may have given the run another. */
function configOf(env: RunContext['env']): S3ClientConfig {
  const {
    AWS_ACCESS_KEY_ID: accessKeyId,
    AWS_SECRET_ACCESS_KEY: secretAccessKey,
    AWS_SESSION_TOKEN: sessionToken,
  } = env;
  const endpoint = env.AWS_ENDPOINT_URL_S3 || env.AWS_ENDPOINT_URL || undefined;
  return {
    endpoint,
    forcePathStyle: endpoint !== undefined,
    profile: env.AWS_PROFILE || undefined,
    // For AWS itself any region will do as a start, since S3 names the right one.
    region: env.AWS_REGION || env.AWS_DEFAULT_REGION || profileRegion(env) || 'us-east-1',
    followRegionRedirects: true,
    credentials: accessKeyId && secretAccessKey ? { accessKeyId, secretAccessKey, sessionToken } : undefined,
    requestChecksumCalculation: 'WHEN_REQUIRED',
  };
}

function hasName(error: unknown, ...names: string[]): boolean {
  return error instanceof Error && names.includes(error.name);
}

/** Two objects, KEY and KEY.lock, written with If-None-Match and If-Match. */
export async function s3Backend(location: string, Bucket: string, key: string, context: RunContext): Promise<Backend> {
  const { S3Client, GetObjectCommand, PutObjectCommand, DeleteObjectCommand } = await import('@aws-sdk/client-s3');
  const client = context.shared({
    create: () => new S3Client(configOf(context.env)),
    dispose: (made) => made.destroy(),
  });
  const at = (slot: Slot): { Bucket: string; Key: string } => ({ Bucket, Key: slot === 'state' ? key : `${key}.lock` });
  const inTime = (): { abortSignal: AbortSignal } => ({ abortSignal: AbortSignal.timeout(DEADLINE_MS) });
  return {
    location,
    isRemote: true,
    async read(slot) {
      try {
        const { Body, ETag = '' } = await client.send(new GetObjectCommand(at(slot)), inTime());
        return { text: (await Body?.transformToString()) ?? '', version: ETag };
      } catch (error) {
        if (hasName(error, 'NoSuchKey')) return undefined;
        throw error;
      }
    },
    async write(slot, Body, expected) {
      const condition = expected === undefined ? { IfNoneMatch: '*' } : { IfMatch: expected };
      try {
        const put = new PutObjectCommand({ ...at(slot), ...condition, Body, ContentType: 'application/json' });
        return (await client.send(put, inTime())).ETag;
      } catch (error) {
        if (hasName(error, 'PreconditionFailed', 'ConditionalRequestConflict', 'NoSuchKey')) return undefined;
        throw error;
      }
    },
    async removeLock() {
      await client.send(new DeleteObjectCommand(at('lock')), inTime());
    },
  };
}
