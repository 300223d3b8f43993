import { StringDecoder } from 'node:string_decoder';
import { outputKeys, splitWords } from '../../module_utils/builtin/programs.ts';
import { ModuleError, RunbookError } from '../../module_utils/errors.ts';
import { connect, type KubeClient } from '../../module_utils/k8s/client.ts';
import { isApiError } from '../../module_utils/k8s/errors.ts';
import { dictsAt, textAt } from '../../module_utils/k8s/objects.ts';
import { execute } from '../../module_utils/k8s/pods/exec.ts';
import { authSpec } from '../../module_utils/k8s/spec.ts';
import { PODS } from '../../module_utils/k8s/target.ts';
import { defineModule } from '../../module_utils/module.ts';
import { joinSpecs } from '../../module_utils/spec/types.ts';

/** Of stdout, and of stderr. Both are kept whole for the result. */
const MAX_OUTPUT_MIB = 256;

interface Collector {
  readonly add: (data: Buffer) => void;
  /** Passes on a last line that has no newline, and gives all the text. */
  readonly end: () => string;
}

function collect(onLine: (line: string) => void): Collector {
  const decoder = new StringDecoder();
  let [text, partial] = ['', ''];
  return {
    add(data) {
      const piece = decoder.write(data);
      text += piece;
      if (text.length > MAX_OUTPUT_MIB * 1024 * 1024) {
        throw new RunbookError(`the command printed more than ${MAX_OUTPUT_MIB} MiB`, {
          hint: 'Have it write to a file, and fetch that with k8s_cp.',
        });
      }
      const lines = piece.split('\n');
      lines[0] = partial + lines[0];
      partial = lines.pop() ?? '';
      for (const line of lines) onLine(line);
    },
    end() {
      if (partial !== '') onLine(partial);
      return text + decoder.end();
    },
  };
}

async function firstContainer(client: KubeClient, namespace: string, name: string): Promise<string | undefined> {
  try {
    const pod = await client.get({ resource: PODS, namespace, name });
    return textAt(dictsAt(pod, 'spec', 'containers')[0], 'name');
  } catch (error) {
    // A user may be allowed to exec in a pod but not to read it.
    if (isApiError(error, 403)) return undefined;
    throw error;
  }
}

export default defineModule({
  name: 'k8s_exec',
  spec: joinSpecs(authSpec, {
    namespace: { type: 'str', required: true },
    pod: { type: 'str', required: true },
    container: { type: 'str' },
    command: { type: 'str', required: true },
  }),
  checkMode: 'none',
  async run(params, context) {
    const { namespace, pod } = params;
    const client = connect(params, context);
    const runCommand = async (onLine: (line: string) => void): Promise<{ rc: number }> => {
      const command = await splitWords(params.command);
      if (command.length === 0) throw new RunbookError('the command is empty');
      const name = params.container || (await firstContainer(client, namespace, pod));
      const [stdout, stderr] = [collect(onLine), collect(onLine)];
      const rc = await execute({ client, namespace, pod, name }, command, { stdout: stdout.add, stderr: stderr.add });
      return { ...outputKeys(stdout.end(), stderr.end()), rc };
    };
    return context.stream(async (onLine) => {
      const output = await runCommand(onLine).catch((cause: unknown) => {
        if (!(cause instanceof RunbookError) || context.signal.aborted) throw cause;
        const phrase = isApiError(cause) ? `${cause.status} ${cause.phrase}: ` : '';
        const message = `Failed to execute on pod ${pod} due to : ${phrase}${cause.message}`;
        throw new ModuleError(message, { cause, hint: cause.hint });
      });
      const result = { changed: true, ...output, return_code: output.rc };
      if (result.rc !== 0) throw new ModuleError(`The command exited with code ${result.rc}`, { result });
      return result;
    });
  },
});
