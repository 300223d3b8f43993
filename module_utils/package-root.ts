import { fileURLToPath } from 'node:url';

/** This file and the bundle both sit one folder below the root. */
export const packageRoot: string = fileURLToPath(new URL('..', import.meta.url));
