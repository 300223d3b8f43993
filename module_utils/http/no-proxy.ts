import { BlockList, isIP } from 'node:net';

function inNetwork(host: string, cidr: string): boolean {
  const [address = '', bits] = cidr.split('/');
  if (!isIP(address) || isIP(address) !== isIP(host) || !(Number(bits) <= (isIP(host) === 6 ? 128 : 32))) return false;
  const family = isIP(host) === 6 ? 'ipv6' : 'ipv4';
  const network = new BlockList();
  network.addSubnet(address, Number(bits), family);
  return network.check(host, family);
}

/** Whether a `no_proxy` list of hosts, domains, addresses and networks covers the server. */
export function bypassesProxy(server: URL, noProxy: string, { networks = true } = {}): boolean {
  const host = server.hostname.replace(/^\[|\]$/g, '');
  return noProxy
    .split(',')
    .map((rule) => rule.trim().toLowerCase())
    .some((rule) => {
      const domain = rule.replace(/^\*?\./, '');
      if (rule.includes('/')) return networks && inNetwork(host, rule);
      return rule === '*' || [host, server.host].some((name) => name === domain || name.endsWith(`.${domain}`));
    });
}
