/** O(option), V(value), RV(result key), E(variable), C(code), M(module), B(bold), I(italic), U(url), L(text, url). */
export type Mark = 'O' | 'V' | 'RV' | 'E' | 'C' | 'M' | 'B' | 'I' | 'U' | 'L';

export interface Span {
  /** Absent on plain text. */
  readonly mark?: Mark;
  readonly text: string;
  /** The mark's bracket is never closed. */
  readonly unclosed?: true;
}

/** The offset of the `)` that balances the bracket before `start`. A backslash escapes a bracket. */
function closingBracket(text: string, start: number): number | undefined {
  let depth = 1;
  for (const { 0: token, index } of text.slice(start).matchAll(/\\.|[()]/g)) {
    if (token === '(') depth++;
    if (token === ')' && --depth === 0) return start + index;
  }
  return undefined;
}

export function parseMarkup(text: string): Span[] {
  const spans: Span[] = [];
  const opening = /\b(RV|[OVECMBIUL])\(/g;
  let done = 0;
  for (let match = opening.exec(text); match; match = opening.exec(text)) {
    spans.push({ text: text.slice(done, match.index) });
    const mark = match[1] as Mark;
    const end = closingBracket(text, opening.lastIndex);
    if (end === undefined) return [...spans, { mark, text: text.slice(opening.lastIndex), unclosed: true }];
    spans.push({ mark, text: text.slice(opening.lastIndex, end).replace(/\\([()\\])/g, '$1') });
    done = opening.lastIndex = end + 1;
  }
  return [...spans, { text: text.slice(done) }];
}

function link(text: string): [label: string, url: string] {
  const comma = text.lastIndexOf(',');
  return [text.slice(0, Math.max(comma, 0)), text.slice(comma + 1).trim()];
}

export function plainText(text: string): string {
  const render = ({ mark, text: inner }: Span): string => {
    if (mark === 'L') return `${link(inner)[0]} <${link(inner)[1]}>`;
    return mark === undefined || 'BIU'.includes(mark) ? inner : `\`${inner}\``;
  };
  return parseMarkup(text).map(render).join('');
}

export function markdown(text: string): string {
  const render = ({ mark, text: inner }: Span): string => {
    switch (mark) {
      case undefined:
        return inner.replace(/[<*]/g, '\\$&');
      case 'B':
        return `**${inner}**`;
      case 'I':
        return `*${inner}*`;
      case 'U':
        return `<${inner}>`;
      case 'L':
        return `[${link(inner)[0]}](${link(inner)[1]})`;
      default:
        return `\`${inner}\``;
    }
  };
  return parseMarkup(text).map(render).join('');
}
