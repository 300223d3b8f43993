import type { RunbookError } from '../../module_utils/errors.ts';
import { PythonObject } from '../../module_utils/python/objects.ts';
import { didYouMean } from '../../module_utils/suggest.ts';
import { isProviderError, UndefinedError, UndefinedFault } from '../errors.ts';
import { catching } from '../waiting.ts';

/** Stands for something missing. It passes through attributes, filters and tests, and fails when it is used. */
export class Undefined extends PythonObject {
  readonly typeName = 'UndefinedMarker';
  /** Made on demand, as most markers end in `default` or `is defined`. */
  readonly error: () => RunbookError;

  constructor(error: () => RunbookError) {
    super();
    this.error = error;
  }

  repr(): string {
    throw this.error();
  }
}

export function missing(message: string, name = '', candidates: () => Iterable<string> = () => []): Undefined {
  return new Undefined(() => new UndefinedFault(message, { hint: didYouMean(name, candidates()) }));
}

export function defined<T>(value: T): T {
  if (value instanceof Undefined) throw value.error();
  return value;
}

/** Inside a call, the use of something undefined makes the call's value undefined, so that `default` still applies. */
export function asUndefined(error: unknown): Undefined | undefined {
  const isUndefined = error instanceof UndefinedFault || error instanceof UndefinedError;
  return isUndefined && !isProviderError(error) ? new Undefined(() => error) : undefined;
}

export function orUndefined(step: () => unknown): unknown {
  return catching(step, (error) => {
    const marker = asUndefined(error);
    if (marker) return marker;
    throw error;
  });
}

class Marker extends PythonObject {
  readonly typeName: string;
  readonly #text: string;

  constructor(typeName: string, text: string) {
    super();
    this.typeName = typeName;
    this.#text = text;
  }

  repr(): string {
    return this.#text;
  }
}

export const OMIT: PythonObject = new Marker('_OmitType', '<<Omit>>');

/** The value of `a if b` when `b` is false: empty text, false, and an empty sequence. */
export const NOTHING: PythonObject = new Marker('Undefined', '');
