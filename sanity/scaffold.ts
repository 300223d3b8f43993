/** The files of `runbook new module`: a small module that works, to be edited into the user's own. */

export function moduleSource(name: string): string {
  return `import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { defineModule } from 'runbook';

// Keep the spec in step with ${name}.yml: \`runbook sanity\` compares them.
export default defineModule({
  name: '${name}',
  spec: {
    path: { type: 'path', required: true },
    greeting: { type: 'str', default: 'hello' },
  },
  checkMode: 'full',
  async run(params, context) {
    const path = resolve(context.cwd, params.path);
    const before = existsSync(path) ? readFileSync(path, 'utf8') : '';
    const after = \`\${params.greeting}\\n\`;
    const changed = before !== after;
    if (changed && !context.checkMode) writeFileSync(path, after);
    return { changed, path, diff: context.diffMode ? { before, after } : undefined };
  },
});
`;
}

export function moduleDocs(name: string): string {
  return `module: ${name}
short_description: Keep a greeting in a file
description:
  - Writes O(greeting) to the file O(path), unless the file already holds it.
author: Your name
attributes:
  check_mode: {support: full}
  diff_mode: {support: full}
options:
  path:
    description: The file to write.
    type: path
    required: true
  greeting:
    description: The line that the file should hold.
    type: str
    default: hello
examples: |
  - name: Greet the world
    ${name}:
      path: greeting.txt
      greeting: hello, world
returns:
  path:
    description: The full path of the file.
    returned: success
    type: str
`;
}
