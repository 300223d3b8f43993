import { render, Template, trust, WrittenTexts } from '../../templating/index.ts';

/** An environment over trusted variables. `data` holds variables that are not trusted, as results are. */
export function environmentWith(
  vars = {},
  { data = {}, folder = '/nonexistent', env = {}, warnings = [], ...rest } = {},
) {
  const written = new WrittenTexts();
  const all = new Map([...Object.entries(trust(vars, { written })), ...Object.entries(data)]);
  return {
    variables: { get: (name) => all.get(name), names: () => all.keys() },
    written,
    searchPath: [folder],
    context: {
      checkMode: false,
      signal: new AbortController().signal,
      clock: { now: () => Date.UTC(2024, 1, 29, 12, 30, 15), sleep: async () => {} },
      env: { PATH: process.env.PATH, ...env },
      cwd: folder,
      shared: (resource) => resource.create(),
      warn: (message) => warnings.push(message),
      secret: () => {},
    },
    ...rest,
  };
}

export function renderString(text, vars = {}, options = {}) {
  return render(new Template(text, { file: 'site.yaml', line: 7, column: 3 }), environmentWith(vars, options));
}

export async function failureOf(promise) {
  const outcome = await promise.then(
    (value) => ({ value }),
    (error) => ({ error }),
  );
  if ('value' in outcome) throw new Error(`Expected a failure, and got ${JSON.stringify(outcome.value)}`);
  return outcome.error;
}
