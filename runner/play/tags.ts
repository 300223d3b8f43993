import type { Selection } from '../options.ts';

/** Whether `--tags` and `--skip-tags` let a task with these tags run. */
export function isSelected(taskTags: readonly string[], { tags = [], skipTags = [] }: Selection): boolean {
  const own = taskTags.length > 0 ? taskTags : ['untagged'];
  const isTagged = own.some((tag) => tag !== 'untagged');
  const named = (list: readonly string[]): boolean => own.some((tag) => list.includes(tag));
  const byDefault = tags.length === 0 || tags.includes('all') || (tags.includes('tagged') && isTagged);
  if (!(own.includes('always') || named(tags) || (byDefault && !own.includes('never')))) return false;
  if (skipTags.includes('all')) return own.includes('always') && !skipTags.includes('always');
  return !named(skipTags) && !(skipTags.includes('tagged') && isTagged);
}
