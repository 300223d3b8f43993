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
    const [, bracketed, plain, port] = /^(?:\[([^\]]+)\]|([^:]+)):(\d+)$/.exec(params.name) ?? [];
    const name = bracketed ?? plain ?? params.name;
    const groups = [...new Set(params.groups?.map((group) => group.trim()).filter(Boolean))];
    const variables = { ...play.otherOptions, ...(port === undefined ? {} : { ansible_ssh_port: Number(port) }) };
    const changed = play.addHost(name, groups, variables);
    return { changed, add_host: { host_name: name, groups, host_vars: variables } };
  },
});
