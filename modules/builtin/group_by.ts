import { defineModule } from '../../module_utils/module.ts';

export default defineModule({
  name: 'group_by',
  spec: {
    key: { type: 'str', required: true, noLog: false },
    parents: { type: 'list', elements: 'str', default: ['all'] },
  },
  checkMode: 'full',
  run({ key, parents }, { play }) {
    const groupName = (text: string): string => text.replaceAll(' ', '-');
    const [add_group, parent_groups] = [groupName(key), parents.map(groupName)];
    return { changed: play.joinGroup(add_group, parent_groups), add_group, parent_groups };
  },
});
