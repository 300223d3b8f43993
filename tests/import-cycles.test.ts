import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect } from 'chai';
import { packageRoot } from '../module_utils/package-root.ts';

/** `import type` is erased, and `import()` runs later. `import { type A }` stays, and still evaluates the file. */
function evaluatedImports(file: string, text: string): string[] {
  const statements = text.matchAll(/^(?:import|export) (?!type )(?:[\w\s{},*$]+ from )?'(\.\.?\/[^']+)'/gm);
  return [...statements].map(([, path]) => join(dirname(file), path!));
}

/** At least one cycle from each group of files that import each other, as `a.ts -> b.ts -> a.ts`. */
function importCycles(sources: readonly { file: string; text: string }[]): string[] {
  const imports = new Map(sources.map(({ file, text }) => [file, evaluatedImports(file, text)]));
  const visited = new Set<string>();
  const cycles: string[] = [];
  function visit(file: string, trail: string[]): void {
    if (trail.includes(file)) cycles.push([...trail.slice(trail.indexOf(file)), file].join(' -> '));
    if (visited.has(file)) return;
    visited.add(file);
    for (const next of imports.get(file) ?? []) visit(next, [...trail, file]);
  }
  for (const file of imports.keys()) visit(file, []);
  return cycles;
}

function sourceFiles(): string[] {
  const { include } = JSON.parse(readFileSync(join(packageRoot, 'tsconfig.json'), 'utf8'));
  const under = (folder: string) =>
    readdirSync(join(packageRoot, folder), { recursive: true, encoding: 'utf8' }).map((name) => join(folder, name));
  const paths: string[] = include.filter((path: string) => existsSync(join(packageRoot, path)));
  return paths.flatMap((path) => (path.endsWith('.ts') ? path : under(path))).filter((file) => file.endsWith('.ts'));
}

describe('run-time import cycles', () => {
  it('do not occur in the source', () => {
    const files = sourceFiles();
    expect(files).to.include.members(['index.ts', 'loader/tasks.ts']);
    const sources = files.map((file) => ({ file, text: readFileSync(join(packageRoot, file), 'utf8') }));
    expect(importCycles(sources)).to.eql([]);
  });

  it('would be noticed, however the last import is written', () => {
    const closedBy = (text: string) =>
      importCycles([
        { file: 'a.ts', text: "import { b } from './x/b.ts';" },
        { file: 'x/b.ts', text: "export * from './c.ts';" },
        { file: 'x/c.ts', text },
      ]);
    for (const text of ["import {\n  a,\n} from '../a.ts';", "import { type A } from '../a.ts';", "import '../a.ts';"])
      expect(closedBy(text)).to.eql(['a.ts -> x/b.ts -> x/c.ts -> a.ts']);
    for (const text of ["import type { A } from '../a.ts';", "const load = () => import('../a.ts');"])
      expect(closedBy(text)).to.eql([]);
  });
});
