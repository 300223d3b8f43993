/** Notes what templates read. A `Scope` tells it of each variable, and the evaluator of everything else. */
import type { Value } from '../../module_utils/values.ts';
import type { Source } from '../../templating/index.ts';
import type { ReadKind } from '../../templating/environment.ts';
import type { Scope } from '../vars/scope.ts';
import type { Inputs } from './inputs.ts';
import type { RunTracker } from './run-tracker.ts';

/** The lookups that give only what their arguments, variables and files decide. Any other is run-time data. */
export const SOURCE_LOOKUPS: ReadonlySet<string> = new Set(
  [
    'cartesian config csvfile dict env file fileglob filetree first_found flattened index_of indexed_items ini',
    'inventory_hostnames items list nested sequence subelements template together unvault varnames vars',
  ].flatMap((names) => names.split(' ')),
);

export class ReadTracker {
  readonly run: RunTracker;
  /** Where reads go for now. With none, they do not count. */
  into: readonly Inputs[];
  /** Also gets each file that is read. */
  files: Set<string> | undefined;

  constructor(run: RunTracker, into: readonly Inputs[] = []) {
    this.run = run;
    this.into = into;
  }

  readonly note = (read: Partial<Inputs> | undefined): void => {
    for (const inputs of this.into) inputs.add(read);
  };

  variable(name: string, scope: Scope): void {
    if (this.into.length > 0) this.run.traceVariable(name, scope, this.note);
  }

  /** Renders a module's options. */
  renderOptions(options: Source, render: (part: Source) => Promise<Value | undefined>): Promise<Value | undefined> {
    return render(options);
  }

  read(kind: ReadKind, name: string): void {
    if (kind === 'env') {
      this.note({ selection: new Set([`env:${name}`]) });
    } else if (kind === 'file') {
      this.note({ files: new Set([name]) });
      this.files?.add(name);
    } else if (kind === 'run-time') {
      this.note({ runTime: name });
    } else if (name === 'inventory_hostnames') {
      this.note(this.run.inventoryOrigin());
    } else if (name === 'varnames') {
      this.note({ selection: this.run.selection.extraVariables() });
    } else if (!SOURCE_LOOKUPS.has(name) && name !== 'kustomize') {
      // kustomize runs a program, but only to read its folder, which it reports.
      this.note({ runTime: `the ${name} lookup` });
    }
  }
}
