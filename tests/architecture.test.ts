import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect } from 'chai';
import { packageRoot } from '../module_utils/package-root.ts';

/** The table in docs/architecture.md. A `type:` entry allows `import type` only. */
const mayImport: Record<string, string[]> = {
  module_utils: [],
  modules: ['module_utils'],
  templating: ['module_utils'],
  loader: ['templating', 'module_utils'],
  events: ['module_utils'],
  executors: ['loader', 'templating', 'module_utils'],
  runner: ['events', 'executors', 'loader', 'templating', 'module_utils'],
  sanity: ['loader', 'templating', 'module_utils'],
  state: ['module_utils', 'type:events', 'type:runner'],
  views: ['events', 'module_utils'],
  sandbox: ['module_utils'],
  engine: ['events', 'executors', 'loader', 'modules', 'module_utils', 'runner', 'sandbox', 'state', 'templating'],
  operator: ['engine', 'events', 'loader', 'templating', 'module_utils'],
};

function faultsIn(file: string, text: string): string[] {
  const folder = file.split('/')[0]!;
  const allowed = mayImport[folder]!;
  return [...text.matchAll(/^(?:import|export) (type )?[^;']*?'(\.\.?\/[^']+)'|\bimport\(['`](\.[^'`]+)/gm)].flatMap(
    ([, typeOnly, fixed, lazy]) => {
      const target = join(dirname(file), (fixed ?? lazy)!);
      const other = target.split('/')[0]!;
      const inside = other === folder && (folder !== 'modules' || file === 'modules/registry.ts');
      const fine =
        inside ||
        other === 'package.json' ||
        allowed.includes(other) ||
        (typeOnly && allowed.includes(`type:${other}`));
      return fine ? [] : [`${file} imports ${target}`];
    },
  );
}

const sources = Object.keys(mayImport)
  .flatMap((folder) =>
    readdirSync(join(packageRoot, folder), { recursive: true }).map((name) => join(folder, String(name))),
  )
  .filter((file) => file.endsWith('.ts'))
  .map((file) => ({ file, text: readFileSync(join(packageRoot, file), 'utf8') }));

describe('architecture', () => {
  it('keeps each folder to the imports that it is allowed', () => {
    expect(sources.flatMap(({ file, text }) => faultsIn(file, text))).to.eql([]);
  });

  it('would notice a forbidden import', () => {
    expect(
      faultsIn('state/a.ts', "import { a } from '../runner/a.ts';\nimport type { B } from '../runner/b.ts';"),
    ).to.have.length(1);
    expect(faultsIn('modules/helm/a.ts', "await import('./b.ts');")).to.have.length(1);
  });

  it('prints and exits only in cli/, and in the sandbox, which is its own process', () => {
    const noisy = sources.filter(({ text }) => /\bprocess\.(?:exit\(|exitCode|stdout|stderr|chdir)/.test(text));
    expect(noisy.map(({ file }) => file).filter((file) => file !== 'sandbox/daemon.ts')).to.eql([]);
  });
});
