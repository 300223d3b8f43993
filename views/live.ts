import type { Action } from '../module_utils/resources.ts';
import type { RunEvent, TaskRef } from '../events/types.ts';
import { formatDuration, starting } from '../events/phrases.ts';
import { oneLine, type Style, truncate, wrap } from './style.ts';
import type { Screen } from './text.ts';

const FRAME_MILLISECONDS = 100;
/** Work that ends sooner is never drawn, so a quick run does not flicker. */
const PATIENCE_MILLISECONDS = 250;
const SPINNER = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';
const MOST_ROWS = 16;
const REASON_ROWS = 3;

interface Activity {
  readonly since: number;
  /** Why it waits, or a command's last line. */
  note?: string | undefined;
}

interface LiveTask extends Activity {
  readonly task: TaskRef;
  items?: string;
  count?: string | undefined;
}

interface LiveOperation extends Activity {
  readonly taskId: number | undefined;
  readonly addr: string;
  readonly action: Action;
}

/** The rows at the foot of a terminal that show what is running. Other output goes through it, and lands above them. */
export class LiveArea implements Screen {
  readonly #screen: Screen;
  readonly #style: Style;
  readonly #tasks = new Map<number, LiveTask>();
  readonly #operations = new Map<string, LiveOperation>();
  readonly #timer = setInterval(() => this.#draw(), FRAME_MILLISECONDS).unref();
  #drawn: readonly string[] = [];
  #manyHosts = false;
  #hidden = false;

  constructor(screen: Screen, style: Style) {
    this.#screen = screen;
    this.#style = style;
  }

  out(text: string): void {
    const wasDrawn = this.#drawn.length > 0;
    this.#screen.out(this.#erase() + text + (wasDrawn ? this.#frame() : ''));
  }

  error(text: string): void {
    this.#screen.out(this.#erase());
    this.#screen.error(text);
  }

  size(): ReturnType<Screen['size']> {
    return this.#screen.size();
  }

  /** Keeps the area off the screen, as while the user answers a question. */
  hide(hidden: boolean): void {
    this.#hidden = hidden;
    this.#draw();
  }

  handle(event: RunEvent): void {
    const taskId = 'task' in event ? event.task?.id : undefined;
    const running = taskId === undefined ? undefined : this.#tasks.get(taskId);
    if (event.type === 'play_start') this.#manyHosts = event.play.hosts.length > 1;
    else if (event.type === 'task_start') this.#tasks.set(event.task.id, { task: event.task, since: Date.now() });
    else if (event.type === 'task_complete' && !event.item) this.#tasks.delete(event.task.id);
    else if (event.type === 'recap') {
      clearInterval(this.#timer);
      this.hide(true);
    } else if (running) updateTask(running, event);
    if (!('hook' in event) || !('resource' in event.hook)) return;

    const { addr } = event.hook.resource;
    const key = `${taskId} ${addr}`;
    if (event.type === 'apply_start')
      this.#operations.set(key, { taskId, addr, action: event.hook.action, since: Date.now() });
    if (event.type === 'apply_complete' || event.type === 'apply_errored') this.#operations.delete(key);
    const operation = this.#operations.get(key);
    if (event.type === 'resource_waiting' && operation) operation.note = event.hook.reason;
  }

  #draw(): void {
    const text = this.#erase() + this.#frame();
    if (text) this.#screen.out(text);
  }

  #erase(): string {
    const rows = this.#drawn.length;
    this.#drawn = [];
    return rows === 0 ? '' : `\r\u001b[${rows}A\u001b[J`;
  }

  #frame(): string {
    this.#drawn = this.#hidden ? [] : this.#rows();
    // Wrapping is off while it is drawn: a wide character must not add a row that the erase would miss.
    return this.#drawn.length === 0 ? '' : `\u001b[?7l${this.#drawn.join('\n')}\u001b[?7h\n`;
  }

  #rows(): string[] {
    const { columns, rows: height } = this.size() ?? { columns: 80, rows: 24 };
    const { cyan, dim } = this.#style;
    const now = Date.now();
    const most = Math.max(2, Math.min(MOST_ROWS, height - 3));
    const isSlow = ({ since }: Activity): boolean => now - since >= PATIENCE_MILLISECONDS;
    const describe = (
      activity: Activity,
      indent: string,
      title: string,
      counts: (string | undefined)[] = [],
    ): string[] => {
      const facts = `[${[...counts, `${formatDuration((now - activity.since) / 1000)} elapsed`].filter(Boolean).join(', ')}]`;
      const spinner = SPINNER.charAt(Math.floor(now / FRAME_MILLISECONDS) % SPINNER.length);
      const room = columns - indent.length - facts.length - 4;
      const notes = noteRows(activity.note, columns - indent.length - 5).map((row) => dim(`${indent}    ${row}`));
      return [`${indent}${cyan(spinner)} ${truncate(oneLine(title), room)} ${dim(facts)}`, ...notes];
    };
    const operationsOf = (taskId: number | undefined): (() => string[])[] =>
      [...this.#operations.values()]
        .filter((operation) => operation.taskId === taskId && isSlow(operation))
        .map((operation) => () => describe(operation, '  ', `${operation.addr}: ${starting(operation.action)}`));
    const entries = [...this.#tasks.values()].filter(isSlow).flatMap((running) => {
      const { name, host, id } = running.task;
      const title = this.#manyHosts ? `[${host}] ${name}` : name;
      return [() => describe(running, '', title, [running.items, running.count]), ...operationsOf(id)];
    });
    entries.push(...operationsOf(undefined));

    const rows: string[] = [];
    for (const [index, entry] of entries.entries()) {
      const next = entry();
      if (rows.length + next.length >= most) return [...rows, dim(`  and ${entries.length - index} more`)];
      rows.push(...next);
    }
    return rows;
  }
}

function updateTask(running: LiveTask, event: RunEvent): void {
  if (event.type === 'provision_progress') running.note = event.hook.output;
  if (event.type === 'task_progress' && !event.heartbeat) {
    running.note = event.reason;
    running.count = event.total === undefined ? undefined : `${event.done ?? 0} of ${event.total}`;
  }
  if (event.type === 'task_complete' && event.item) {
    const { index, total } = event.item;
    Object.assign(running, {
      items: `item ${Math.min(index + 2, total)} of ${total}`,
      note: undefined,
      count: undefined,
    });
  }
}

function noteRows(note: string | undefined, width: number): string[] {
  if (!note) return [];
  const rows = wrap(truncate(oneLine(note), width * (REASON_ROWS + 1)), width);
  const last = rows.slice(REASON_ROWS - 1).join(' ');
  return [...rows.slice(0, REASON_ROWS - 1), ...(last ? [truncate(last, width)] : [])];
}
