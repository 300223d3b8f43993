/** As ansible-playbook's. */
export const EXIT = { ok: 0, error: 1, failed: 2, notLoaded: 4, interrupted: 99, bug: 250 } as const;
