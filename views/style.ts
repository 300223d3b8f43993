const CODES = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33, magenta: 35, cyan: 36 } as const;

export type Tint = keyof typeof CODES;

/** Each function wraps text in a colour, or returns it as it is when colour is off. */
export type Style = Readonly<Record<Tint, (text: string) => string>>;

export function createStyle(colour: boolean): Style {
  const paint =
    (code: number) =>
    (text: string): string =>
      colour && text ? `\u001b[${code}m${text}\u001b[0m` : text;
  return Object.fromEntries(Object.entries(CODES).map(([tint, code]) => [tint, paint(code)])) as Style;
}

/** Shows control characters as `\x1b`, so that data cannot move the cursor or retitle the terminal. Keeps lines and tabs. */
export function printable(text: string): string {
  return text.replaceAll('\r\n', '\n').replace(/[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu, (character) => {
    const code = character.charCodeAt(0);
    return code > 0xff ? `\\u${code.toString(16)}` : `\\x${code.toString(16).padStart(2, '0')}`;
  });
}

/** As `printable`, for a name or label that must stay on its line. */
export function oneLine(text: string): string {
  if (/^[ -~]*$/.test(text)) return text.trim();
  return printable(
    text.trim().replace(/\s+/g, (blanks) => (blanks.includes('\n') ? ' ' : blanks.replaceAll('\t', ' '))),
  );
}

export function truncate(text: string, width: number): string {
  return text.length <= width ? text : `${text.slice(0, Math.max(0, width - 3))}...`;
}

/** Breaks a line between words. A word longer than the width, such as a URL, stays whole, so that it can be copied. */
export function wrap(line: string, width: number): string[] {
  const rows: string[] = [];
  for (const word of line.split(' ')) {
    const last = rows.at(-1);
    if (last !== undefined && (last.length + 1 + word.length <= width || last.trim() === ''))
      rows[rows.length - 1] = `${last} ${word}`;
    else rows.push(word);
  }
  return rows;
}
