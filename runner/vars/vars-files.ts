import { readVars } from '../../loader/data.ts';
import { findVarsFile } from '../../loader/vars-files.ts';
import { needsRendering, type SourceDict } from '../../templating/index.ts';
import { EMPTY_FRAME } from '../play/frame.ts';
import type { Batch, Host } from '../model.ts';
import { Inputs } from '../tracking/inputs.ts';
import { ReadTracker } from '../tracking/read-tracker.ts';
import { Scope } from './scope.ts';

/** Reads the play's `vars_files` for a host. A name with a template may come out differently after any task. */
export async function refreshVarsFiles(batch: Batch, host: Host | undefined): Promise<void> {
  const { play, run, varsFiles } = batch;
  if (varsFiles.has(host) && !play.varsFiles.some(({ value }) => needsRendering(value))) return;
  const layers: SourceDict[] = [];
  for (const entry of play.varsFiles) {
    const inputs = run.tracker && new Inputs();
    const reads = { predicted: false, tracker: run.tracker && inputs && new ReadTracker(run.tracker, [inputs]) };
    const file = await findVarsFile(
      entry,
      new Scope(batch, { host, frame: EMPTY_FRAME, varsFiles: layers, reads }).environment(),
    );
    if (file === undefined) continue;
    const variables = batch.varsByFile.get(file) ?? readVars(file, run.project.options.vault, run.written);
    batch.varsByFile.set(file, variables);
    if (inputs) run.tracker?.varsFiles.set(variables, inputs.add({ files: new Set([file]) }));
    layers.unshift(variables);
  }
  varsFiles.set(host, layers);
}
