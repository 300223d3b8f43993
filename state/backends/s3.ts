import { createHash } from 'node:crypto';
import { resolve } from 'node:path';
import type { S3ClientConfig } from '@aws-sdk/client-s3';
import { errorMessage, RunbookError } from '../../module_utils/errors.ts';
import { expandPath, isFile, readText } from '../../module_utils/files.ts';
import type { RunContext } from '../../module_utils/module.ts';
import type { Backend, Slot, Stored } from './backend.ts';
import { S3Transport } from './s3-transport.ts';

/** Left to find the region itself, the SDK would wait for an instance metadata service wherever none is set. */
function profileSetting(name: 'region' | 'ca_bundle', env: RunContext['env']): string | undefined {
  const file = expandPath(env.AWS_CONFIG_FILE || '~/.aws/config', env);
  const sections = isFile(file) ? readText(file).split(/^(?=\[)/m) : [];
  const profile = sections.find(
    (text) => /^\[(?:profile +)?(.*?) *\]/.exec(text)?.[1] === (env.AWS_PROFILE || 'default'),
  );
  const value = name === 'region' ? '\\S+' : '.*\\S';
  return new RegExp(`^${name} *= *(${value})`, 'm').exec(profile ?? '')?.[1];
}

/** The SDK reads only the process's own environment, and a program may have given the run another. */
function configOf(context: RunContext): S3ClientConfig {
  const { env, cwd } = context;
  const {
    AWS_ACCESS_KEY_ID: accessKeyId,
    AWS_SECRET_ACCESS_KEY: secretAccessKey,
    AWS_SESSION_TOKEN: sessionToken,
  } = env;
  const endpoint = env.AWS_ENDPOINT_URL_S3 || env.AWS_ENDPOINT_URL || undefined;
  const bundle = env.AWS_CA_BUNDLE || profileSetting('ca_bundle', env);
  return {
    endpoint,
    forcePathStyle: endpoint !== undefined,
    profile: env.AWS_PROFILE || undefined,
    // For AWS itself any region will do as a start, since S3 names the right one.
    region: env.AWS_REGION || env.AWS_DEFAULT_REGION || profileSetting('region', env) || 'us-east-1',
    followRegionRedirects: true,
    credentials: accessKeyId && secretAccessKey ? { accessKeyId, secretAccessKey, sessionToken } : undefined,
    requestChecksumCalculation: 'WHEN_REQUIRED',
    expectContinueHeader: false,
    requestHandler: new S3Transport(context, bundle ? readText(resolve(cwd, expandPath(bundle, env))) : undefined),
  };
}

function hasName(error: unknown, ...names: string[]): boolean {
  return error instanceof Error && names.includes(error.name);
}

/** S3 never says which permission is missing. */
function explain(error: unknown, permissions: string): unknown {
  if (!hasName(error, 'AccessDenied')) return error;
  return new RunbookError(`${errorMessage(error).replace(/\.$/, '')}. It needs ${permissions}`, { cause: error });
}

/** Two objects, KEY and KEY.lock, written with If-None-Match and If-Match. */
export async function s3Backend(location: string, Bucket: string, key: string, context: RunContext): Promise<Backend> {
  const { S3Client, GetObjectCommand, PutObjectCommand, DeleteObjectCommand } = await import('@aws-sdk/client-s3');
  const client = context.shared({
    create: () => new S3Client(configOf(context)),
    dispose: (made) => made.destroy(),
  });
  const at = (slot: Slot): { Bucket: string; Key: string } => ({ Bucket, Key: slot === 'state' ? key : `${key}.lock` });
  let wantsBareTags = false;

  async function read(slot: Slot): Promise<Stored | undefined> {
    try {
      const { Body, ETag = '' } = await client.send(new GetObjectCommand(at(slot)));
      return { text: (await Body?.transformToString()) ?? '', version: ETag };
    } catch (error) {
      if (hasName(error, 'NoSuchKey')) return undefined;
      // A refusal may hide a state as well as its absence, so it is never taken for an empty slot.
      throw explain(
        error,
        's3:GetObject, and s3:ListBucket on the bucket, without which S3 refuses to say that a key is missing',
      );
    }
  }

  async function put(slot: Slot, Body: string, expected: string | undefined): Promise<string | undefined> {
    const condition = expected === undefined ? { IfNoneMatch: '*' } : { IfMatch: expected };
    // A bucket with Object Lock takes nothing without a digest, and this is the one that every store knows.
    const ContentMD5 = createHash('md5').update(Body).digest('base64');
    try {
      const input = { ...at(slot), ...condition, Body, ContentMD5, ContentType: 'application/json' };
      return (await client.send(new PutObjectCommand(input))).ETag;
    } catch (error) {
      if (hasName(error, 'PreconditionFailed', 'ConditionalRequestConflict', 'NoSuchKey')) return undefined;
      throw explain(error, 's3:PutObject and s3:GetObject');
    }
  }

  return {
    location,
    isRemote: true,
    read,
    async write(slot, text, expected) {
      const bare = expected?.replaceAll('"', '');
      if (wantsBareTags || bare === expected) return put(slot, text, bare);
      const version = await put(slot, text, expected);
      // Some stores match a tag only without its quotes. Others might ignore such a tag, so it must not be a real conflict.
      if (version !== undefined || (await read(slot))?.version !== expected) return version;
      const retried = await put(slot, text, bare);
      wantsBareTags = retried !== undefined;
      return retried;
    },
    async removeLock() {
      await client.send(new DeleteObjectCommand(at('lock'))).catch((error: unknown) => {
        throw explain(error, 's3:DeleteObject');
      });
    },
  };
}
