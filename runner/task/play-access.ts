import { asWritten, isMapping, readVars } from '../../loader/data.ts';
import { RunbookError } from '../../module_utils/errors.ts';
import type { PlayAccess } from '../../module_utils/module.ts';
import { pythonStr } from '../../module_utils/python/repr.ts';
import { type Dict, dictFrom, dictSet } from '../../module_utils/values.ts';
import {
  assembled,
  evaluate,
  isTrue,
  render,
  trustText,
  type SourceDict,
  UndefinedError,
  UnsafeText,
} from '../../templating/index.ts';
import { definedVariables } from './argument-specs.ts';
import type { Prepared } from './arguments.ts';
import type { TaskRun } from '../model.ts';
import { olderRulesOf } from '../vars/magic.ts';
import { merged } from '../vars/merge.ts';
import { warn } from './outcome.ts';

function refuseData(text: string): never {
  throw new RunbookError(`Encountered untrusted template or expression: ${text.slice(0, 80)}`, {
    hint: 'Only text written out in a playbook, role or inventory is evaluated. Try lookup("vars", name).',
  });
}

export function createPlayAccess(taskRun: TaskRun, { others, conditions }: Prepared, show: () => void): PlayAccess {
  const { scope, host, task } = taskRun;
  const { run } = taskRun.batch;
  const { inventory } = run.options;
  const place = (option: string): TaskRun['task']['position'] =>
    ('args' in task.action && task.action.args.positions.get(option)) || task.position;
  return {
    get otherOptions() {
      return asWritten(others) as Dict;
    },
    async evaluate(expression) {
      const written = 'args' in task.action ? Object.values(task.action.args.values) : [];
      if (!run.written.has(expression) || written.some((value) => value instanceof UnsafeText)) refuseData(expression);
      try {
        return (await evaluate(expression, scope.environment(), place('var'))) ?? null;
      } catch (error) {
        if (!(error instanceof UndefinedError)) throw error;
        if (olderRulesOf(run)) return 'VARIABLE IS NOT DEFINED!';
        warn(run, error.message, taskRun);
        return `<< error 1 - ${error.message.replace(/, in: .*/s, '')} >>`;
      }
    },
    variables: (names) => definedVariables(names, scope),
    holds(condition) {
      const source = conditions.get(condition);
      if (source === undefined && typeof condition === 'string' && !run.written.has(condition)) refuseData(condition);
      return isTrue(source ?? condition, scope.environment(), place('that'));
    },
    setVariables({ cacheable }) {
      for (const [name, value] of Object.entries(others)) {
        scope.staged.set.set(name, value);
        if (cacheable) scope.staged.facts.set(name, value);
      }
    },
    includeVariables(files, { name, merge }) {
      let variables: SourceDict = {};
      for (const file of files) {
        taskRun.tracker?.read('file', file);
        const read = readVars(file, run.project.options.vault, run.written, (message) => warn(run, message, taskRun));
        variables = assembled({ ...variables, ...read });
      }
      if (name !== undefined) variables = dictFrom([[name, variables]]);
      const included: SourceDict = {};
      for (const [key, value] of Object.entries(variables)) {
        const whole = merge ? merged(scope.declared(key), value) : value;
        scope.staged.included.set(key, whole);
        dictSet(included, key, whole);
      }
      return asWritten(included) as Dict;
    },
    addHost(name, groups, variables) {
      run.inventoryVariables.clear();
      taskRun.tracker?.changesHost(name);
      return inventory.addHost(name, groups, variables);
    },
    joinGroup(name, parents) {
      run.inventoryVariables.clear();
      taskRun.tracker?.changesHost(host.name);
      inventory.addGroup(name, parents);
      return inventory.addHost(host.name, [name]);
    },
    async renderKey(option, key) {
      const written = 'args' in task.action ? task.action.args.values[option] : undefined;
      const isWritten = isMapping(written) && Object.hasOwn(written, key);
      return isWritten ? pythonStr(await render(trustText(key, place(option)), scope.environment())) : key;
    },
    addStats: (data, { perHost, aggregate }) => run.customStats.add(perHost ? host.name : undefined, data, aggregate),
    job: (id, { forget }) => run.jobs.status(id, forget),
    showResult: show,
  };
}
