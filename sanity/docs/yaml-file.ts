import { errorMessage, type Position } from '../../module_utils/errors.ts';
import { readText } from '../../module_utils/files.ts';
import { YamlError } from '../../module_utils/yaml/errors.ts';
import { parseYamlAll } from '../../module_utils/yaml/parse.ts';
import { resolvePlainScalar } from '../../module_utils/yaml/scalars.ts';
import type { Path } from '../finding.ts';
import { limits } from '../../module_utils/limits.ts';

export interface YamlFile {
  readonly value: unknown;
  /** Where the key or item at `path` is written or, failing that, the deepest part of the path that is. */
  at(path: Path): Position;
  /** Where the text of the block scalar under a top-level key starts. */
  blockAt(key: string): Position | undefined;
}

export async function readYamlFile(file: string): Promise<YamlFile> {
  const { isMap, isNode, isScalar, isSeq, LineCounter, parseAllDocuments, parseDocument, visit } = await import('yaml');
  const text = readText(file, limits.settingsBytes).replace(/\r(?!\n)/g, '\n');
  const lineCounter = new LineCounter();
  const positionAt = (offset: number): Position => {
    const { line, col } = lineCounter.linePos(offset);
    return { file, line: Math.max(line, 1), column: Math.max(col, 1) };
  };

  const options = { lineCounter, schema: 'failsafe', merge: true, prettyErrors: false };
  const documents = [...parseAllDocuments(text, options)];
  const [error] = documents.flatMap(({ errors }) => errors);
  if (error) {
    // Our own parser names the common slips.
    parseYamlAll(text, { file });
    throw new YamlError(error.message, { position: positionAt(error.pos[0]) });
  }
  const [document = parseDocument(''), second] = documents.filter(
    ({ contents }) => contents !== null && !(isScalar(contents) && contents.source === ''),
  );
  if (second)
    throw new YamlError('expected a single document, but found another', { position: positionAt(second.range[0]) });
  // A default must mean here what it means in a playbook. Keys are names, so they stay text.
  visit(document, {
    Scalar(role, node): void {
      if (role !== 'key' && node.type === 'PLAIN' && !node.tag) node.value = resolvePlainScalar(node.source ?? '');
    },
    Alias(_role, node, ancestors): void {
      const anchored = node.resolve(document);
      if (anchored && !ancestors.includes(anchored)) return;
      const reason = `the alias *${node.source} ${anchored ? 'is inside its own anchor' : 'has no anchor above it'}`;
      throw new YamlError(reason, { position: positionAt(node.range?.[0] ?? 0) });
    },
  });

  function toValue(): unknown {
    try {
      return document.toJS();
    } catch (cause) {
      throw new YamlError(errorMessage(cause), { cause, position: positionAt(0) });
    }
  }

  return {
    value: toValue(),
    at(path): Position {
      let node: unknown = document.contents;
      let offset = 0;
      for (const step of path) {
        const pair = isMap(node) ? node.items.find(({ key }) => isScalar(key) && key.value === step) : undefined;
        const written = pair?.key ?? (isSeq(node) ? node.items[Number(step)] : undefined);
        if (!isNode(written)) break;
        offset = written.range?.[0] ?? offset;
        node = pair ? pair.value : written;
      }
      return positionAt(offset);
    },
    blockAt(key): Position | undefined {
      const node = document.get(key, true);
      if (!isScalar(node) || node.type !== 'BLOCK_LITERAL' || !node.range) return undefined;
      const indent = /\n( *)\S/.exec(text.slice(node.range[0]))?.[1] ?? '';
      return { file, line: positionAt(node.range[0]).line + 1, column: indent.length + 1 };
    },
  };
}
