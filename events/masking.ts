import { isCredentialName } from '../module_utils/credentials.ts';
import type { KnownSecrets, Place } from './known-secrets.ts';
import { learnSecret, MASK, maskManifestText, maskSecrets } from '../module_utils/redaction.ts';
import { diffsOf } from './diffs.ts';
import type { Diff } from '../module_utils/resources.ts';
import { type Dict, isDict, type Value } from '../module_utils/values.ts';
import type { Diagnostic, EventBody, EventOf, ResourceAddress, ResourceStatus, TaskRef } from './types.ts';

/** The fields of a hook that hold what a program or a server said. */
const TEXT_FIELDS = ['output', 'message', 'error'] as const;

const WAIT_EVENTS: ReadonlySet<string> = new Set(['resource_waiting', 'apply_progress']);

/** A credential written out in a playbook line. An error on that line comes before any task has declared it. */
const WRITTEN_CREDENTIAL =
  /((?:pass(?:word|wd)?|secret|token|api_key)["']?(?:: +|=))(?!["']?\{)(?:"[^"]*"|'[^']*'|[^\s,}]+)/gi;

/** The address of an object or a release in one of runbook's own messages. */
const ADDRESS = /((?<![^\s(`])(?:[A-Z][A-Za-z\d.]*|release)(?:\/[a-z\d][a-z\d.:-]*){1,2}(?![^\s,;)`]))/;

interface Payload extends Partial<Readonly<Record<(typeof TEXT_FIELDS)[number], string | undefined>>> {
  readonly resource?: ResourceAddress;
  readonly reason?: string | undefined;
  readonly action?: string | { readonly addr: string };
  readonly triggered_by?: readonly string[];
  readonly diff?: Diff | undefined;
}

const resultReaders = new WeakMap<object, () => Dict>();

/** A result can be huge and is seldom shown, so it is masked when first read. One shared getter keeps events fast to make. */
const LAZY_RESULT: PropertyDescriptor & ThisType<object> = {
  enumerable: true,
  get() {
    return resultReaders.get(this)?.();
  },
};

/** Makes copies of events with no secret in them. What the runner registered is never altered. */
export class EventMasker {
  readonly #secrets: KnownSecrets;

  constructor(secrets: KnownSecrets) {
    this.#secrets = secrets;
  }

  maskInto<Target extends object>(target: Target, event: EventBody): Target & EventBody {
    if (event.type === 'task_complete') return this.#taskComplete(target, event);
    const masked = Object.assign(target, event) as Record<string, unknown>;
    if ('task' in event && event.task) masked.task = this.#task(event.task);
    if ('play' in event) masked.play = { ...event.play, name: this.#name(event.play.name) };
    if ('diagnostic' in event) masked.diagnostic = this.#diagnostic(event.diagnostic);
    if ('text' in event) masked.text = this.#message(event.text);
    if ('reason' in event && event.reason) masked.reason = this.#text(event.reason);
    if ('hook' in event) masked.hook = this.#payload(event.hook, WAIT_EVENTS.has(event.type));
    if ('change' in event) masked.change = this.#payload(event.change);
    if ('object' in event) delete masked.object;
    if ('status' in event) masked.status = this.#status(event.status);
    return masked as Target & EventBody;
  }

  #taskComplete<Target extends object>(
    target: Target,
    { result, ...event }: EventOf<'task_complete'>,
  ): Target & EventBody {
    const { task, item, diagnostic } = event;
    this.#learnFrom(result);
    if (item) this.#learnFromLabel(item.label, false);
    const masked = Object.assign(target, event, {
      task: this.#task(task),
      item: item && { ...item, label: this.#value(item.label) },
      diagnostic: diagnostic && this.#diagnostic(diagnostic),
      unknown: (event.status === 'changed' && result.unknown === true) || undefined,
      has_diff: (event.has_diff !== false && diffsOf(result).length > 0) || undefined,
    });
    let maskedResult: Dict | undefined;
    resultReaders.set(masked, () => (maskedResult ??= this.#value(result, task.prints ? 'debug' : 'data') as Dict));
    return Object.defineProperty(masked, 'result', LAZY_RESULT) as Target & EventBody;
  }

  /** Secrets that a task read. Only the places where modules put objects are visited, so the cost stays small. */
  #learnFrom(value: Value | undefined): void {
    if (Array.isArray(value)) for (const item of value) this.#learnFrom(item);
    if (!isDict(value)) return;
    learnSecret(value, { secret: (text, origin) => this.#secrets.add(text, origin) }, 'read');
    for (const key of ['result', 'results', 'resources', 'items']) this.#learnFrom(value[key]);
  }

  /** A label shows the whole item, also when the task is skipped and so declares no secret. */
  #learnFromLabel(value: Value, isCredential: boolean): void {
    if (typeof value === 'string' && isCredential) this.#secrets.add(value, 'read');
    if (Array.isArray(value)) for (const item of value) this.#learnFromLabel(item, isCredential);
    if (!isDict(value)) return;
    for (const [key, item] of Object.entries(value)) {
      // dict2items moves a name into a value.
      const name = key === 'value' && typeof value.key === 'string' ? value.key : key;
      this.#learnFromLabel(item, isCredentialName(name));
    }
  }

  #status(status: ResourceStatus): ResourceStatus {
    return { ...status, reason: status.reason && this.#message(status.reason) };
  }

  /** The reason for a wait quotes the cluster. The reason for a change is in runbook's own words. */
  #payload(payload: Payload, isWaiting = false): Payload {
    const { resource, action, reason, triggered_by, diff } = payload;
    const masked: Record<string, unknown> = { ...payload };
    for (const field of TEXT_FIELDS) if (payload[field]) masked[field] = this.#text(payload[field]);
    if (reason) masked.reason = isWaiting ? this.#text(reason) : this.#message(reason);
    if (resource?.resource_type === 'task')
      masked.resource = { ...resource, resource_name: this.#name(resource.resource_name) };
    if (typeof action === 'object') masked.action = { addr: this.#name(action.addr) };
    if (triggered_by) masked.triggered_by = triggered_by.map((name) => this.#name(name));
    if (diff) masked.diff = this.#value({ ...diff });
    return masked;
  }

  #diagnostic(diagnostic: Diagnostic): Diagnostic {
    const { summary, detail, snippet } = diagnostic;
    return {
      ...diagnostic,
      summary: this.#text(summary),
      detail: this.#text(detail),
      snippet: snippet && { ...snippet, code: this.#text(snippet.code.replace(WRITTEN_CREDENTIAL, `$1${MASK}`)) },
    };
  }

  #task(task: TaskRef): TaskRef {
    return { ...task, name: this.#name(task.name) };
  }

  #name(name: string): string {
    return this.#secrets.mask(name, 'name');
  }

  /** runbook's own words. A list of what is about to be deleted must be fit to read, whatever a vault holds. */
  #message(text: string): string {
    const masked = maskManifestText(text);
    if (this.#name(masked) === masked) return masked;
    return masked
      .split(ADDRESS)
      .map((part, index) => (index % 2 === 1 ? part : this.#name(part)))
      .join('');
  }

  #text(text: string): string {
    return this.#secrets.mask(maskManifestText(text));
  }

  #value(value: Value, place: Place = 'data'): Value {
    return maskSecrets(value, (text, isKey) => this.#secrets.mask(text, isKey ? 'name' : place));
  }
}
