/** The Running, Successful and Failure conditions. */
import type { Dict } from '../module_utils/values.ts';

const KEPT_FIELDS = ['type', 'status', 'reason', 'message', 'lastTransitionTime', 'ansibleResult'];

/** The most that the usual schema of a condition allows. */
const LONGEST_MESSAGE = 32_768;

type Row = Dict & { readonly type: string; readonly status: 'True' | 'False' };

function applyRows(conditions: readonly Dict[], rows: readonly Row[], now: Date): Dict[] {
  let result = conditions.map((each) =>
    Object.fromEntries(Object.entries(each).filter(([field]) => KEPT_FIELDS.includes(field))),
  );
  for (const row of rows) {
    const current = result.find(({ type }) => type === row.type);
    const sameStatus = current?.status === row.status;
    if (sameStatus && current.reason === row.reason && row.type !== 'Failure') continue;
    const lastTransitionTime = (sameStatus && current.lastTransitionTime) || now.toISOString().replace(/\.\d+/, '');
    result = [...result.filter(({ type }) => type !== row.type), { ...row, lastTransitionTime }];
  }
  return result;
}

/** The row that turns a condition false and keeps the rest of it, if it is there. */
function turnedFalse(conditions: readonly Dict[], type: string): Row[] {
  const current = conditions.find((each) => each.type === type);
  return current ? [{ type, status: 'False', reason: current.reason ?? '', message: current.message ?? '' }] : [];
}

export function whenStarted(conditions: readonly Dict[], now: Date): Dict[] {
  const running: Row = { type: 'Running', status: 'True', reason: 'Running', message: 'Running reconciliation' };
  return applyRows(conditions, [...turnedFalse(conditions, 'Successful'), running], now);
}

export function whenSucceeded(conditions: readonly Dict[], ansibleResult: Dict, now: Date): Dict[] {
  const rows: Row[] = [
    { type: 'Running', status: 'True', reason: 'Successful', message: 'Awaiting next reconciliation', ansibleResult },
    { type: 'Successful', status: 'True', reason: 'Successful', message: 'Last reconciliation succeeded' },
    { type: 'Failure', status: 'False', reason: '', message: '' },
  ];
  return applyRows(conditions, rows, now);
}

export function whenFailed(
  conditions: readonly Dict[],
  text: string,
  ansibleResult: Dict | undefined,
  now: Date,
): Dict[] {
  const message = text.length > LONGEST_MESSAGE ? `${text.slice(0, LONGEST_MESSAGE - 3)}...` : text;
  const rows: Row[] = [
    ...turnedFalse(conditions, 'Running'),
    { type: 'Failure', status: 'True', reason: 'Failed', message, ...(ansibleResult && { ansibleResult }) },
    { type: 'Successful', status: 'False', reason: '', message: '' },
  ];
  return applyRows(conditions, rows, now);
}
