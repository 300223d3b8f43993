/** Completion scripts, made from the commands' own flags so that they cannot fall behind. */
import { Argument, type Command, type Option } from 'commander';
import { print } from './output.ts';

interface Level {
  /** The words that lead here, such as `state list`. */
  readonly path: string;
  /** Subcommands, or the choices of an argument. */
  readonly words: readonly string[];
  readonly options: readonly Option[];
}

function levelsOf(command: Command, parents: readonly string[] = []): Level[] {
  const choices = command.registeredArguments.flatMap((argument) => argument.argChoices ?? []);
  const words = [...command.commands.map((each) => each.name()), ...choices];
  return [
    { path: parents.join(' '), words, options: command.createHelp().visibleOptions(command) },
    ...command.commands.flatMap((each) => levelsOf(each, [...parents, each.name()])),
  ];
}

const spellings = ({ short, long }: Option): string[] => [short, long].filter((flag) => flag !== undefined);

/** For bash and zsh: sets `offers` from `$line`, `$previous` and `$current`. Where it stays empty, files are offered. */
function chooser(levels: readonly Level[]): string {
  // The deepest first, since the first pattern that matches wins.
  const cases = levels
    .toReversed()
    .flatMap(({ path, words, options }) => [
      `    ${path ? `'${path} '` : ''}*)`,
      '      case "$previous" in',
      ...options
        .filter(({ required }) => required)
        .map((option) => `        ${spellings(option).join('|')}) offers='${option.argChoices?.join(' ') ?? ''}' ;;`),
      `        *) case "$current" in -*) offers='${options.flatMap(spellings).join(' ')}' ;; *) offers='${words.join(' ')}' ;; esac ;;`,
      '      esac ;;',
    ]);
  return ['  case "$line" in', ...cases, '  esac'].join('\n');
}

function bash(levels: readonly Level[]): string {
  return `_runbook() {
  local line="\${COMP_WORDS[*]:1:COMP_CWORD-1} " previous="\${COMP_WORDS[COMP_CWORD-1]}" current="\${COMP_WORDS[COMP_CWORD]}" offers
${chooser(levels)}
  COMPREPLY=($(compgen -W "$offers" -- "$current"))
}
complete -o default -F _runbook runbook`;
}

function zsh(levels: readonly Level[]): string {
  return `#compdef runbook
_runbook() {
  local line="\${words[2,CURRENT-1]} " previous="\${words[CURRENT-1]}" current="\${words[CURRENT]}" offers
${chooser(levels)}
  if [[ -n "$offers" ]]; then compadd -- \${=offers}; else _files; fi
}
if [[ "\${funcstack[1]}" == _runbook ]]; then _runbook "$@"; else compdef _runbook runbook; fi`;
}

function fish(levels: readonly Level[]): string {
  const quoted = (text: string): string => `'${text.replace(/['\\]/g, '\\$&')}'`;
  const lines = levels.flatMap(({ path, words, options }) => {
    const seen = path.split(' ').map((word) => `__fish_seen_subcommand_from ${word}`);
    const more = words.length > 0 ? [`not __fish_seen_subcommand_from ${words.join(' ')}`] : [];
    const start = `complete -c runbook -n ${quoted(path ? [...seen, ...more].join('; and ') : '__fish_use_subcommand')}`;
    const flags = options.map(({ short, long, required, argChoices, description }) => {
      const value = argChoices ? `-x -a ${quoted(argChoices.join(' '))}` : required && '-r';
      const names = [short && `-s ${short.slice(1)}`, long && `-l ${long.slice(2)}`];
      return [start, ...names, value, `-d ${quoted(description)}`].filter(Boolean).join(' ');
    });
    return words.length > 0 ? [`${start} -f -a ${quoted(words.join(' '))}`, ...flags] : flags;
  });
  return lines.join('\n');
}

const SCRIPTS = { bash, zsh, fish };

const SETUP = `
To turn it on, add one line to your shell's start-up file:
  ~/.bashrc                   eval "$(runbook completion bash)"
  ~/.zshrc, after compinit    eval "$(runbook completion zsh)"
  ~/.config/fish/config.fish  runbook completion fish | source`;

export function define(command: Command): void {
  command
    .addArgument(new Argument('<shell>', 'the shell to write it for').choices(Object.keys(SCRIPTS)))
    .addHelpText('after', SETUP)
    .action((shell: keyof typeof SCRIPTS) => print(SCRIPTS[shell](levelsOf(command.parent ?? command))));
}
