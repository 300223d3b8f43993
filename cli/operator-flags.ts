/** The flags of `ansible-operator run`. */
import { availableParallelism } from 'node:os';
import { Command, CommanderError, Help, InvalidArgumentError, Option } from 'commander';
import { split } from 'shlex';
import { projectSetting } from '../loader/project-file.ts';
import { errorMessage, RunbookError } from '../module_utils/errors.ts';
import type { Environment } from '../module_utils/files.ts';
import { DURATION_HINT, parseDuration } from '../module_utils/go-duration.ts';
import type { BindAddress } from '../operator/endpoints.ts';
import { type LoggedEvents, MOST_VERBOSITY, type OperatorSettings } from '../operator/settings.ts';
import type { LogFlags } from './operator-log.ts';
import { addPlayFlags, type PlayFlags, playSettings } from './play-flags.ts';

/** What commander makes of the flags below. */
export interface OperatorFlags extends LogFlags {
  readonly watchesFile: string;
  readonly kubeconfig?: string;
  readonly reconcilePeriod: number;
  readonly maxConcurrentReconciles: number;
  readonly injectOwnerRef: boolean;
  readonly ansibleVersion?: string;
  readonly ansibleVerbosity: number;
  readonly ansibleArgs?: string;
  readonly ansibleRolesPath?: string;
  readonly ansibleCollectionsPath?: string;
  readonly ansibleLogEvents: LoggedEvents;
  readonly healthProbeBindAddress: BindAddress | false;
  readonly metricsBindAddress: BindAddress | false;
  readonly metricsAddr?: BindAddress | false;
  readonly metricsSecure?: boolean;
  readonly metricsRequireRbac?: boolean;
  readonly enableHttp2?: boolean;
  readonly proxyPort?: number;
  readonly gracefulShutdownTimeout: number;
  readonly leaderElect?: boolean;
  readonly enableLeaderElection?: boolean;
  readonly leaderElectionId?: string;
  readonly leaderElectionNamespace?: string;
  readonly leaderElectLeaseDuration: number;
  readonly leaderElectRenewDeadline: number;
}

/** The ansible-core in ansible-operator's image. */
const IMAGE_ANSIBLE_VERSION = '2.18';
/** A reconcile mostly waits, and costs little, so a small machine still runs this many at once. */
const FEWEST_WORKERS = 8;

function refuse(why: string): never {
  throw new InvalidArgumentError(why);
}

function boolean(text: string): boolean {
  return /^(?:1|t|true)$/i.test(text) || (/^(?:0|f|false)$/i.test(text) ? false : refuse('It must be true or false.'));
}

const duration = (text: string): number => parseDuration(text) ?? refuse(DURATION_HINT);

function wholeNumber(least: number, most: number): (text: string) => number {
  return (text) =>
    /^\d+$/.test(text) && Number(text) >= least && Number(text) <= most
      ? Number(text)
      : refuse(`It must be a whole number from ${least} to ${most}.`);
}

const port = wholeNumber(0, 65_535);

function address(text: string): BindAddress | false {
  if (text === '0' || text === '') return false;
  const [, bracketed, plain, number = ''] =
    /^(?:\[(.+)\]|([^:]*)):(\d+)$/.exec(text) ?? refuse('Write it as :PORT or HOST:PORT, or as 0 for none.');
  return { host: bracketed || plain || undefined, port: port(number) };
}

function oneOf<T extends string>(...words: T[]): (text: string) => T {
  return (text) =>
    words.find((word) => word === text.toLowerCase()) ?? refuse(`It must be one of ${words.join(', ')}.`);
}

function logLevel(text: string): string {
  return /^[1-9]\d*$/.test(text) ? 'debug' : oneOf('debug', 'info', 'warn', 'error', 'panic')(text);
}

export function addOperatorFlags(command: Command): Command {
  const add = <T>(flags: string, description: string, parse: (text: string) => T, fallback?: string): void => {
    const option = new Option(flags, description).argParser(parse).hideHelp(description === '');
    if (flags.endsWith('[bool]')) option.preset('true');
    command.addOption(fallback === undefined ? option : option.default(parse(fallback), fallback));
  };
  // A bare boolean flag means true, which needs no remark.
  command.configureHelp({
    optionDescription: (option) =>
      new Help().optionDescription(option).replace(/, preset: "true"| \(preset: "true"\)/, ''),
  });
  const workers = String(Math.max(availableParallelism(), FEWEST_WORKERS));
  add('--watches-file <file>', 'the kinds to watch, and what to play for each', String, './watches.yaml');
  add('--kubeconfig <file>', "in place of KUBECONFIG or the pod's ServiceAccount", String);
  add('--reconcile-period <duration>', 'the time between runs; 0 for events only', duration, '10h');
  add('--max-concurrent-reconciles <count>', 'for each kind', wholeNumber(1, 100_000), workers);
  add('--inject-owner-ref [bool]', 'mark and watch what a run creates', boolean, 'true');
  add('--proxy-port <port>', 'the loopback port for kubectl, helm and Python (default: 8888, or a free one)', port);
  add('--graceful-shutdown-timeout <duration>', 'how long reconciles may go on after SIGTERM', duration, '30s');
  command.optionsGroup('Playing:');
  add(
    '--ansible-version <version>',
    `follow the rules of this ansible-core (default: ${IMAGE_ANSIBLE_VERSION})`,
    String,
  );
  add('--ansible-verbosity <level>', 'as that many -v', wholeNumber(0, MOST_VERBOSITY), '2');
  add('--ansible-args <args>', 'more flags of `runbook play`, as one argument', String);
  add('--ansible-roles-path <folders>', 'in place of ANSIBLE_ROLES_PATH', String);
  add('--ansible-collections-path <folders>', 'in place of ANSIBLE_COLLECTIONS_PATH', String);
  command.optionsGroup('Endpoints:');
  add('--health-probe-bind-address <address>', 'for /healthz and /readyz; 0 for none', address, ':6789');
  add('--metrics-bind-address <address>', 'for /metrics; 0 for none', address, ':8443');
  add('--metrics-addr <address>', '', address);
  add('--metrics-secure [bool]', 'serve metrics over HTTPS', boolean);
  add('--metrics-require-rbac [bool]', 'only to a token that may get /metrics', boolean);
  add('--enable-http2 [bool]', 'offer HTTP/2 for secure metrics', boolean);
  command.optionsGroup('Leader election:');
  add('--leader-elect [bool]', 'act only while holding a Lease', boolean);
  add('--enable-leader-election [bool]', '', boolean);
  add('--leader-election-id <name>', "the Lease's name (default: OPERATOR_NAME)", String);
  add('--leader-election-namespace <name>', "the Lease's namespace (default: the pod's)", String);
  add('--leader-elect-lease-duration <duration>', 'how long a standby waits for a silent leader', duration, '15s');
  add('--leader-elect-renew-deadline <duration>', 'how long a leader tries to renew before it exits', duration, '10s');
  add('--leader-elect-resource-lock <kind>', '', String);
  command.optionsGroup('Logging:');
  add('--ansible-log-events <which>', 'tasks, everything or nothing', oneOf('tasks', 'everything', 'nothing'), 'tasks');
  add('--zap-log-level <level>', 'debug, info, warn or error (default: info)', logLevel);
  const timeEncodings = oneOf('rfc3339', 'rfc3339nano', 'iso8601', 'epoch', 'millis', 'nano', 'nanos');
  add('--zap-time-encoding <format>', 'rfc3339, iso8601, epoch, millis or nano', timeEncodings, 'rfc3339');
  add('--zap-devel [bool]', '', boolean);
  add('--zap-encoder <format>', '', oneOf('json', 'console'));
  add('--zap-stacktrace-level <level>', '', String);
  return command;
}

/** `runbook play` has these too, and they make no sense for a reconcile. */
const NOT_FOR_RECONCILES = ['sandbox', 'askVaultPass', 'askPass', 'askBecomePass', 'step', 'json', 'junit'];

function readAnsibleArgs(text = ''): OperatorSettings['play'] {
  const command = addPlayFlags(new Command().option('-C, --check').option('-D, --diff'));
  command.exitOverride().configureOutput({ writeErr: () => {} });
  try {
    command.parse(['PLAYBOOK', ...split(text)], { from: 'user' });
  } catch (cause) {
    const why = cause instanceof CommanderError ? cause.message.replace(/^error: /, '') : errorMessage(cause);
    throw new RunbookError(`--ansible-args: ${why}`, { cause });
  }
  const flags = command.opts<PlayFlags>();
  const refused = command.options.find(
    (option) => NOT_FOR_RECONCILES.includes(option.attributeName()) && option.attributeName() in flags,
  );
  if (refused) throw new RunbookError(`--ansible-args: an operator cannot use ${refused.long}`);
  if (command.args.length > 1)
    throw new RunbookError('--ansible-args takes only flags', { hint: 'Name playbooks in watches.yaml.' });
  return playSettings([], flags);
}

function electionOf(flags: OperatorFlags, env: Environment): OperatorSettings['election'] {
  if (!(flags.leaderElect ?? flags.enableLeaderElection)) return undefined;
  const id = flags.leaderElectionId || env.OPERATOR_NAME;
  if (!id) throw new RunbookError('--leader-elect needs --leader-election-id');
  const { leaderElectLeaseDuration: leaseDuration, leaderElectRenewDeadline: renewDeadline } = flags;
  if (renewDeadline <= 0 || renewDeadline >= leaseDuration) {
    throw new RunbookError(
      '--leader-elect-renew-deadline must be above zero, and shorter than --leader-elect-lease-duration',
    );
  }
  return { id, namespace: flags.leaderElectionNamespace || undefined, leaseDuration, renewDeadline };
}

function metricsOf(flags: OperatorFlags): OperatorSettings['metrics'] {
  const { metricsSecure: secure = false, metricsRequireRbac: requireRbac = false, enableHttp2: http2 = false } = flags;
  if (requireRbac && !secure) throw new RunbookError('--metrics-require-rbac needs --metrics-secure');
  const bound = flags.metricsAddr ?? flags.metricsBindAddress;
  return bound ? { address: bound, secure, requireRbac, http2 } : undefined;
}

export function operatorSettings(flags: OperatorFlags, cwd: string, inherited: Environment): OperatorSettings {
  const env = {
    ...inherited,
    ...(flags.ansibleRolesPath && { ANSIBLE_ROLES_PATH: flags.ansibleRolesPath }),
    ...(flags.ansibleCollectionsPath && { ANSIBLE_COLLECTIONS_PATH: flags.ansibleCollectionsPath }),
  };
  const play = readAnsibleArgs(flags.ansibleArgs);
  const version = projectSetting('ansible_version', flags.ansibleVersion ?? play.ansibleVersion, {
    folder: cwd,
    cwd,
    env,
  });
  return {
    cwd,
    env,
    watchesFile: flags.watchesFile,
    kubeconfig: flags.kubeconfig,
    reconcilePeriod: flags.reconcilePeriod,
    maxConcurrentReconciles: flags.maxConcurrentReconciles,
    injectOwnerRef: flags.injectOwnerRef,
    verbosity: Math.min(flags.ansibleVerbosity + (play.verbosity ?? 0), MOST_VERBOSITY),
    loggedEvents: flags.ansibleLogEvents,
    play: { ...play, ansibleVersion: version ? `2.${version.minor}.${version.revision}` : IMAGE_ANSIBLE_VERSION },
    probes: flags.healthProbeBindAddress || undefined,
    metrics: metricsOf(flags),
    proxyPort: flags.proxyPort,
    gracefulShutdownTimeout: flags.gracefulShutdownTimeout,
    election: electionOf(flags, env),
  };
}
