/** The output of the YAML dumper, with what it must know of the current line. */
export class Writer {
  output = '';
  /** -1 outside the root collection. */
  indent = -1;
  /** The last scalar keeps its final blank lines, so the document needs an end marker. */
  openEnded = false;
  /** The line holds nothing but indentation and the dashes of lists. */
  atIndentation = true;
  readonly step: number;
  readonly #width: number;
  #column = 0;
  #afterSpace = true;

  constructor(step: number, width: number) {
    this.step = step < 2 || step > 9 ? 2 : step;
    this.#width = width < 0 ? Number.POSITIVE_INFINITY : width <= this.step * 2 ? 80 : width;
  }

  get pastWidth(): boolean {
    return this.#column > this.#width;
  }

  text(text: string): void {
    this.output += text;
    this.#column += text.length;
    this.#afterSpace = false;
    this.atIndentation = false;
  }

  /** Writes a token that needs a space before it. */
  indicator(text: string): void {
    this.text(this.#afterSpace ? text : ` ${text}`);
  }

  openFlow(bracket: string): void {
    this.indicator(bracket);
    this.#afterSpace = true;
  }

  /** `-`, `?` or `:` at the start of a line, after which a collection may start on the same line. */
  blockIndicator(text: string): void {
    this.newLine();
    this.text(text);
    this.atIndentation = true;
  }

  lineBreaks(breaks: string): void {
    this.output += breaks;
    this.#column = 0;
    this.#afterSpace = true;
    this.atIndentation = true;
  }

  /** Moves to the current indentation, on a new line unless this one is still empty. */
  newLine(): void {
    const indent = Math.max(this.indent, 0);
    if (!this.atIndentation || this.#column > indent || (this.#column === indent && !this.#afterSpace)) {
      this.lineBreaks('\n');
    }
    this.output += ' '.repeat(indent - this.#column);
    this.#column = indent;
    this.#afterSpace = true;
  }

  indented(kind: 'block' | 'flow' | 'indentless', write: () => void): void {
    const outer = this.indent;
    if (outer < 0) this.indent = kind === 'flow' ? this.step : 0;
    else if (kind !== 'indentless') this.indent += this.step;
    write();
    this.indent = outer;
  }
}
