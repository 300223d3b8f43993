// Writes the module reference in docs/modules.
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { packageRoot } from '../module_utils/package-root.ts';
import { createRegistry } from '../modules/registry.ts';
import { documentModules } from '../sanity/reference/catalogue.ts';
import { referencePages } from '../sanity/reference/pages.ts';

const pages = referencePages(await documentModules(createRegistry().entries));
const folder = join(packageRoot, 'docs', 'modules');
rmSync(folder, { recursive: true, force: true });
mkdirSync(folder, { recursive: true });
for (const [name, text] of pages) writeFileSync(join(folder, name), text);
