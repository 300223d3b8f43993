import { defineModule } from '../../module_utils/module.ts';

export default defineModule({
  name: 'add_host',
  spec: {
    name: { type: 'str', required: true, aliases: ['host', 'hostname'] },
    groups: { type: 'list', elements: 'str', aliases: ['group', 'groupname'] },
  },
  openOptions: true,
  checkMode: 'full',
  run(params, { play }) {
    const [, name = params.name, port] = /^([^:]+):(\d+)$/.exec(params.name) ?? [];
    const groups = [...new Set(params.groups?.map((group) => group.trim()))];
    const variables = { ...play.otherOptions, ...(port === undefined ? {} : { ansible_ssh_port: Number(port) }) };
    const changed = play.addHost(name, groups, variables);
    return { changed, add_host: { host_name: name, groups, host_vars: variables } };
  },
});
