// npm run bench [-- [--no-ansible] WORKLOAD...] prints a Markdown table, and fails if a target is missed.
import { cpus } from 'node:os';
import { parseArgs } from 'node:util';
import { Bench } from './bench.ts';
import { workloads } from './workloads.ts';

const { values, positionals } = parseArgs({ options: { 'no-ansible': { type: 'boolean' } }, allowPositionals: true });
const unknown = positionals.find((name) => !Object.hasOwn(workloads, name));
if (unknown !== undefined) {
  console.error(`No workload '${unknown}'. There are: ${Object.keys(workloads).join(', ')}`);
  process.exit(2);
}

const bench = await Bench.start(!values['no-ansible']);
console.log(`${cpus().length} cores (${cpus()[0]?.model}), Node ${process.version}\n`);
console.log('| Workload | Measure | Value | Target | |\n|---|---|---|---|---|');
for (const [name, run] of Object.entries(workloads)) {
  if (positionals.length === 0 || positionals.includes(name)) await run(bench);
}
process.exitCode = bench.missed === 0 ? 0 : 1;
