/** An upper bound on how far a regular expression can backtrack, from its JavaScript source. */

/** On a text of n characters, there are at most `factor * C(n + degree, degree)` ways to try from one place. */
interface Ways {
  readonly factor: number;
  readonly degree: number;
}

const ONE_WAY: Ways = { factor: 1, degree: 0 };
const ANY_LENGTH: Ways = { factor: 1, degree: 1 };
const UNBOUNDED: Ways = { factor: Number.POSITIVE_INFINITY, degree: 0 };

const TOKENS =
  /\\[pPu]\{[^}]*\}|\\k<\w+>|\\[^]|\[(?:\\[^]|[^\]\\])*\]|\((?:\?(?:<?[=!]|:|<\w+>))?|(?:[*+?]|\{\d+(?:,\d*)?\})\??|[^]/gu;

const isRepeat = (token = ''): boolean => /^[*+?{]/.test(token);

function repeatRange(token: string): readonly [number, number] {
  if (token.startsWith('?')) return [0, 1];
  const [, least = '0', comma = ',', most = ''] = /^\{(\d+)(,?)(\d*)/.exec(token) ?? [];
  return [Number(least), comma ? Number(most || Number.POSITIVE_INFINITY) : Number(least)];
}

/** Whether a group such as `(\d+\.)` starts or ends with a character that fixes where each of its repeats ends. */
function hasSeparator(body: readonly string[]): boolean {
  if (body.some((token) => /^(?:[(|^$]|\\k)/.test(token)) || body.filter(isRepeat).length > 1) return false;
  return [0, body.length - 1].some((index) => {
    const [, code, plain] = /^(?:\\u\{(\w+)\}|(\w))$/.exec(body[index] ?? '') ?? [];
    const separator = code ? String.fromCodePoint(Number.parseInt(code, 16)) : plain;
    if (separator === undefined || isRepeat(body[index + 1])) return false;
    return body.every((token, at) => at === index || isRepeat(token) || !new RegExp(token, 'iu').test(separator));
  });
}

function repeated(once: Ways, token: string, body: readonly string[]): Ways {
  const [least, most] = repeatRange(token);
  if (most <= 8) return { factor: (most - least + 1) * once.factor ** most, degree: once.degree * most };
  if (once.factor === 1 && once.degree === 0) return least === most ? once : ANY_LENGTH;
  return hasSeparator(body) ? { factor: 1, degree: 2 } : UNBOUNDED;
}

function waysOf(source: string): Ways {
  const tokens = source.match(TOKENS) ?? [];
  let next = 0;

  function atom(): Ways {
    const start = next;
    const token = tokens[next++] ?? '';
    const once = token.startsWith('(') ? alternatives() : token.startsWith('\\k') ? ANY_LENGTH : ONE_WAY;
    return isRepeat(tokens[next]) ? repeated(once, tokens[next++] ?? '', tokens.slice(start + 1, next - 2)) : once;
  }

  function alternatives(): Ways {
    const all = { factor: 0, degree: 0 };
    do {
      let [factor, degree] = [1, 0];
      while (next < tokens.length && tokens[next] !== '|' && tokens[next] !== ')') {
        const part = atom();
        factor *= part.factor;
        degree += part.degree;
      }
      all.factor += factor;
      all.degree = Math.max(all.degree, degree);
    } while (tokens[next++] === '|');
    return all;
  }

  return alternatives();
}

/** Gives the most steps that finding every match may take, by the length of the text. It may be infinite. */
export function worstCaseSteps(source: string): (length: number) => number {
  const { factor, degree } = waysOf(source);
  return (length) => {
    let steps = factor;
    // One degree more, for the place where the match starts.
    for (let power = 1; power <= degree + 1; power++) steps *= (length + power) / power;
    return steps;
  };
}
