/** As ansible-playbook's. */
export const EXIT = { ok: 0, error: 1, failed: 2, notLoaded: 4, interrupted: 99, bug: 250 } as const;

/** Under `--detailed-exitcode`: a plan has changes, or something is not ready. */
export const EXIT_PENDING = 2;

/** Under `--detailed-exitcode`: `delete` kept something. Its 2 already means that a deletion failed. */
export const EXIT_KEPT = 3;
