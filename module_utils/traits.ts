/** What a module declares about itself, so that nothing has to be decided by its name. */
export interface ModuleTraits {
  /** `play`: it works on the play itself, so it needs no connection and gets no `environment`. */
  readonly runsOn: 'host' | 'play';
  /** On another host it can do its work, or the usual part of it, with no Ansible installed. */
  readonly runsWithoutAnsible?: boolean;
  /** It runs once, however many hosts the play has. */
  readonly runsOnce: boolean;
  /** No task runs beside it, since it changes what later tasks see or holds the terminal. */
  readonly barrier: boolean;
  /** What it gives the play: a variable for each of its options, the variables of files, or hosts and groups. */
  readonly sets: 'nothing' | 'options' | 'files' | 'inventory';
  /** It can change anything without telling the gate, as a program can. */
  readonly opaque: boolean;
  /** It takes no time, and changes a cluster only through our client. After any other, what was read ahead is dropped. */
  readonly keepsReadAhead?: boolean;
  /** It runs a command line, which reports a change whenever it runs. */
  readonly runsCommand: boolean;
  /** For a module without check mode: whether a call with these arguments changes nothing. */
  readonly onlyReads?: (args: Readonly<Record<string, unknown>>) => boolean;
  /** Its whole job is to print what the playbook asks for. */
  readonly prints?: boolean;
  /** Its whole job is to fail on a condition. */
  readonly asserts: boolean;
  /** What it can create through the gate. `manifests` are the objects in its `definition`, `src` or `template`. */
  readonly creates: 'nothing' | 'manifests' | 'Service' | 'Event' | 'release' | 'anything';
  /** The options that name a file that it reads as it is, and those that name one that it writes. */
  readonly reads: readonly string[];
  readonly writes: readonly string[];
  /** The option that names a file of the project, and the folder of a role that holds such files. */
  readonly finds?: { readonly option: string; readonly folder: 'files' | 'templates' | 'vars' };
  /** The options that hold bare expressions. */
  readonly expressions: readonly string[];
  /** By option, the variable that gives its default. */
  readonly defaultsFrom?: Readonly<Record<string, string>>;
}

/** The options of a module that `creates` which say how to reach the cluster or how to wait, and name no object. */
export const CONNECTION_OPTION =
  /^(?:kubeconfig(?:_path)?|(?:kube_)?context|host|api_key|username|password|validate_certs|verify_ssl|(?:ssl_)?ca_cert|client_(?:cert|key)|(?:cert|key)_file|(?:no_)?proxy|proxy_headers|impersonate_\w+|binary_path|wait(?:_\w+)?|timeout)$/;

/** A module of which we know that it does only what its other traits say. */
export const PLAIN_TRAITS: ModuleTraits = {
  runsOn: 'host',
  runsOnce: false,
  barrier: false,
  sets: 'nothing',
  opaque: false,
  runsCommand: false,
  asserts: false,
  creates: 'nothing',
  reads: [],
  writes: [],
  expressions: [],
};

/** A module of which we know nothing. Its options are taken to mean what they usually do. */
export const CAUTIOUS_TRAITS: ModuleTraits = {
  ...PLAIN_TRAITS,
  opaque: true,
  creates: 'anything',
  reads: ['src', 'values_files', 'chart_ref'],
  writes: ['dest', 'path', 'creates', 'destination', 'output_dir'],
};

/** A user's module in TypeScript, which has the gate for what it writes to a cluster. */
export const OWN_MODULE_TRAITS: ModuleTraits = { ...CAUTIOUS_TRAITS, opaque: false };
