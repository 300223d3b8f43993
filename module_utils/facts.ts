/** The common facts about this machine. Each is a function, so that a play pays only for those that it reads. */
import * as os from 'node:os';
import { resolve } from 'node:path';
import { ModuleError } from './errors.ts';
import { DEFAULT_FACT_PATH, readFactFiles } from './fact-files.ts';
import { isFile, readText } from './files.ts';
import type { RunContext } from './module.ts';
import { findProgram } from './process.ts';
import { didYouMean } from './suggest.ts';
import { type Dict, dictFrom, type Value } from './values.ts';

type Facts = Readonly<Record<string, () => Value>>;

const pad = (value: number, width = 2): string => String(value).padStart(width, '0');

function dateTime(now: Date): Dict {
  const [year, month, day] = [String(now.getFullYear()), pad(now.getMonth() + 1), pad(now.getDate())];
  const [hour, minute, second] = [pad(now.getHours()), pad(now.getMinutes()), pad(now.getSeconds())];
  const micro = pad(now.getMilliseconds() * 1000, 6);
  const epoch = String(Math.floor(now.getTime() / 1000));
  const offset = Math.abs(now.getTimezoneOffset());
  const dayOfYear =
    (Date.UTC(now.getFullYear(), now.getMonth(), now.getDate()) - Date.UTC(now.getFullYear(), 0)) / 864e5;
  const zone = now.toLocaleTimeString('en-US', { timeZoneName: 'short' }).split(' ').at(-1) ?? '';
  const basic = `${year}${month}${day}T${hour}${minute}${second}`;
  return {
    year,
    month,
    weekday: now.toLocaleDateString('en-US', { weekday: 'long' }),
    weekday_number: String(now.getDay()),
    weeknumber: pad(Math.floor((dayOfYear + 7 - ((now.getDay() + 6) % 7)) / 7)),
    day,
    hour,
    minute,
    second,
    epoch,
    epoch_int: epoch,
    date: `${year}-${month}-${day}`,
    time: `${hour}:${minute}:${second}`,
    iso8601_micro: `${now.toISOString().slice(0, 19)}.${micro}Z`,
    iso8601: `${now.toISOString().slice(0, 19)}Z`,
    iso8601_basic: basic + micro,
    iso8601_basic_short: basic,
    tz: zone,
    tz_dst: zone,
    tz_offset: `${now.getTimezoneOffset() > 0 ? '-' : '+'}${pad(Math.floor(offset / 60))}${pad(offset % 60)}`,
  };
}

const systemFile = (path: string): string => (isFile(path) ? readText(path) : '');

function release(key: string): string | undefined {
  return new RegExp(`^${key}="?([^"\n]*)`, 'm').exec(systemFile('/etc/os-release'))?.[1];
}

function selinux(): Dict {
  const enforce = systemFile('/sys/fs/selinux/enforce').trim();
  if (enforce === '') return { status: 'disabled' };
  return { status: 'enabled', mode: enforce === '1' ? 'enforcing' : 'permissive' };
}

/** A figure of /proc/cpuinfo, which has them only on some processors. */
function cpuFigures(key: string): number[] {
  const lines = systemFile('/proc/cpuinfo').matchAll(new RegExp(`^${key}\\s*: (\\d+)`, 'gm'));
  return [...lines].map(([, figure]) => Number(figure));
}

const DISTRIBUTIONS: Readonly<Record<string, string>> = {
  almalinux: 'AlmaLinux',
  amzn: 'Amazon',
  arch: 'Archlinux',
  centos: 'CentOS',
  ol: 'OracleLinux',
  rhel: 'RedHat',
  sles: 'SLES',
};

/** By a word in os-release's ID or ID_LIKE: the family, and its package manager. */
const FAMILIES = [
  [/debian|ubuntu/, 'Debian', 'apt'],
  [/rhel|fedora|centos/, 'RedHat', 'dnf'],
  [/suse/, 'Suse', 'zypper'],
  [/alpine/, 'Alpine', 'apk'],
  [/arch/, 'Archlinux', 'pacman'],
] as const;

function distribution(): string {
  const id = release('ID');
  if (id === undefined) return os.type() === 'Darwin' ? 'MacOSX' : os.type();
  return DISTRIBUTIONS[id] ?? id.charAt(0).toUpperCase() + id.slice(1);
}

function family(): (typeof FAMILIES)[number] | undefined {
  const words = `${release('ID')} ${release('ID_LIKE')}`;
  return FAMILIES.find(([pattern]) => pattern.test(words));
}

function version(): string {
  const debian = release('ID') === 'debian' && isFile('/etc/debian_version');
  return debian ? readText('/etc/debian_version').trim() : (release('VERSION_ID') ?? os.release());
}

function addresses(kind: 'IPv4' | 'IPv6'): Dict[] {
  return Object.entries(os.networkInterfaces()).flatMap(([name, entries = []]) =>
    entries
      .filter((entry) => entry.family === kind && !entry.internal)
      .map(({ address, netmask, mac }) => ({ address, netmask, macaddress: mac, interface: name, alias: name })),
  );
}

const DESCRIBE_PYTHON = `import json, sys
v = sys.version_info
version = dict(major=v[0], minor=v[1], micro=v[2], releaselevel=v[3], serial=v[4])
print(json.dumps(dict(executable=sys.executable, type=sys.implementation.name, version=version, version_info=list(v))))`;

/** There are none on a machine without Python. */
function pythonFacts(env: RunContext['env']): Record<string, Facts> {
  const program = findProgram('python3', env);
  if (program === undefined) return {};
  let known: Dict | undefined;
  const describe = (): Dict => {
    const { stdout } = process
      .getBuiltinModule('node:child_process')
      .spawnSync(program, ['-I', '-c', DESCRIBE_PYTHON], { env, encoding: 'utf8' });
    return stdout ? { ...(JSON.parse(stdout) as Dict), has_sslcontext: true } : {};
  };
  const python = (): Dict => (known ??= describe());
  const version = (): string => ((python().version_info ?? []) as number[]).slice(0, 3).join('.');
  return { python: { python, python_version: version } };
}

const megabytes = (bytes: number): number => Math.floor(bytes / 2 ** 20);

function bySubset({ env, clock, cwd }: RunContext, factPath: string): Readonly<Record<string, Facts>> {
  const now = new Date(clock.now());
  return {
    date_time: { date_time: () => dateTime(now) },
    env: {
      env: () => dictFrom(Object.entries(env).flatMap(([name, value]) => (value === undefined ? [] : [[name, value]]))),
    },
    platform: {
      system: os.type,
      kernel: os.release,
      kernel_version: os.version,
      machine: os.machine,
      architecture: os.machine,
      userspace_architecture: os.machine,
      userspace_bits: () => (/64|s390x/.test(process.arch) ? '64' : '32'),
      hostname: () => os.hostname().replace(/\..*/, ''),
      nodename: os.hostname,
      fqdn: os.hostname,
      domain: () => os.hostname().replace(/^[^.]*\.?/, ''),
    },
    distribution: {
      distribution,
      distribution_version: version,
      distribution_major_version: () => version().replace(/\..*/, ''),
      distribution_minor_version: () => version().split('.')[1] ?? '',
      distribution_release: () => release('VERSION_CODENAME') ?? '',
      os_family: () => family()?.[1] ?? os.type(),
    },
    local: { local: () => readFactFiles(resolve(cwd, factPath), env) },
    ...pythonFacts(env),
    pkg_mgr: { pkg_mgr: () => family()?.[2] ?? 'unknown' },
    service_mgr: {
      service_mgr: () => (os.type() === 'Darwin' ? 'launchd' : systemFile('/proc/1/comm').trim() || 'service'),
    },
    selinux: { selinux },
    fips: { fips: () => systemFile('/proc/sys/crypto/fips_enabled').trim() === '1' },
    user: {
      user_id: () => os.userInfo().username,
      user_uid: () => os.userInfo().uid,
      user_gid: () => os.userInfo().gid,
      user_dir: () => os.userInfo().homedir,
      user_shell: () => os.userInfo().shell,
      real_user_id: () => process.getuid?.() ?? null,
      real_group_id: () => process.getgid?.() ?? null,
      effective_user_id: () => process.geteuid?.() ?? null,
      effective_group_id: () => process.getegid?.() ?? null,
    },
    hardware: {
      processor_count: () => new Set(cpuFigures('physical id')).size || os.cpus().length,
      processor_cores: () => cpuFigures('cpu cores')[0] ?? 1,
      processor_vcpus: () => os.cpus().length,
      processor_nproc: os.availableParallelism,
      memtotal_mb: () => megabytes(os.totalmem()),
      memfree_mb: () => megabytes(os.freemem()),
      uptime_seconds: () => Math.floor(os.uptime()),
    },
    network: {
      interfaces: () => Object.keys(os.networkInterfaces()),
      default_ipv4: () => addresses('IPv4')[0] ?? {},
      all_ipv4_addresses: () => addresses('IPv4').map(({ address = null }) => address),
      all_ipv6_addresses: () => addresses('IPv6').map(({ address = null }) => address),
    },
  };
}

const BEYOND_MINIMUM = ['hardware', 'network'];

/** What Ansible takes in `gather_subset`, including the subsets that we do not gather. */
const SUBSET_NAMES = `all min all_ipv4_addresses all_ipv6_addresses apparmor architecture caps chroot cmdline
  date_time default_ipv4 default_ipv6 devices distribution distribution_major_version
  distribution_release distribution_version dns effective_group_ids effective_user_id env facter
  fibre_channel_wwn fips hardware interfaces is_chroot iscsi kernel kernel_version loadavg local
  lsb machine machine_id mounts network nvme ohai os_family pkg_mgr platform processor
  processor_cores processor_count python python_version real_user_id selinux service_mgr
  ssh_host_key_dsa_public ssh_host_key_ecdsa_public ssh_host_key_ed25519_public
  ssh_host_key_rsa_public ssh_host_pub_keys ssh_pub_keys system system_capabilities
  system_capabilities_enforced systemd user user_dir user_gecos user_gid user_id user_shell
  user_uid virtual virtualization_role virtualization_tech_guest virtualization_tech_host
  virtualization_type`;

const wordsOf = (subsets: readonly string[]): string[] =>
  subsets.flatMap((subset) => subset.split(',')).map((word) => word.trim());

/** A slip would otherwise show only later, as a fact that is undefined. The name of any fact of ours is good too. */
export function checkSubsets(context: RunContext, subsets: readonly string[]): void {
  const known = SUBSET_NAMES.split(/\s+/);
  const others = wordsOf(subsets).filter((word) => word !== '' && !word.startsWith('!') && !known.includes(word));
  const bad = others.find((word) => !(`ansible_${word}` in localFacts(context)));
  if (bad === undefined) return;
  throw new ModuleError(`Bad subset '${bad}' given to Ansible. gather_subset options allowed: ${known.join(', ')}`, {
    hint: didYouMean(bad, known),
  });
}

/** By variable name. `subsets` is Ansible's `gather_subset`: names of subsets or facts, with `!` to leave one out. */
export function localFacts(
  context: RunContext,
  subsets: readonly string[] = ['all'],
  factPath = DEFAULT_FACT_PATH,
): Facts {
  const words = wordsOf(subsets);
  const wantsAll = words.includes('all') || (words.every((word) => word.startsWith('!')) && !words.includes('!all'));
  const chosen = Object.entries(bySubset(context, factPath)).filter(([subset, facts]) => {
    if ([subset, ...Object.keys(facts)].some((name) => words.includes(name))) return true;
    if (words.includes(`!${subset}`)) return false;
    return BEYOND_MINIMUM.includes(subset) ? wantsAll : !words.includes('!min');
  });
  return dictFrom(
    chosen.flatMap(([, facts]) => Object.entries(facts).map(([name, read]) => [`ansible_${name}`, read])),
  );
}
