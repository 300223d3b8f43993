// Lints all the Python, checks the types of what is shipped, and checks its format. With --write, it formats instead.
import { spawnSync } from 'node:child_process';
import { toolPath } from '../tests/support/tools.ts';

const [ruff, mypy] = [await toolPath('ruff'), await toolPath('ruff', 'mypy')];
const commands = process.argv.includes('--write')
  ? [[ruff, 'format']]
  : [[ruff, 'check'], [mypy], [ruff, 'format', '--check']];
for (const [program = '', ...args] of commands) {
  if (spawnSync(program, args, { stdio: 'inherit' }).status !== 0) process.exitCode = 1;
}
