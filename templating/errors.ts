import { RunbookError } from '../module_utils/errors.ts';

/** A template or expression failed. The message names the expression, and the position says where it is. */
export class TemplateError extends RunbookError {}

/** The failure was the use of something undefined, which `debug: var=` and task names put up with. */
export class UndefinedError extends TemplateError {}
