/** For what lies between runbook and an API server, and cannot be asked of a real one: chains, slow links, old releases. */
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import type { RequestListener } from 'node:http';
import { join } from 'node:path';
import { tempFolder } from './folders.ts';
import { needProgram } from './skips.ts';

export const NAMESPACES = { name: 'namespaces', kind: 'Namespace', namespaced: false, verbs: ['list'] };

/** Knows one kind, and lists none of it. */
export const emptyApi: RequestListener = (request, response) => {
  response.end(JSON.stringify(request.url === '/api/v1' ? { resources: [NAMESPACES] } : { items: [] }));
};

export function kubeconfigFor(cluster: object, user: object = {}, name = 'main') {
  return {
    'current-context': name,
    clusters: [{ name, cluster }],
    users: [{ name, user }],
    contexts: [{ name, context: { cluster: name, user: name } }],
  };
}

/** A root, an intermediate, and the key and chain of a server with these names. */
export function certificateChain(names = 'IP:127.0.0.1') {
  const cwd = tempFolder({
    root: 'basicConstraints=critical,CA:true',
    middle: 'basicConstraints=critical,CA:true',
    leaf: `subjectAltName=${names}`,
  });
  const openssl = (words: string) => execFileSync(needProgram('openssl'), words.split(' '), { cwd, stdio: 'pipe' });
  const issue = (name: string, issuer?: string) => {
    openssl(`ecparam -name prime256v1 -genkey -noout -out ${name}.key`);
    openssl(`req -new -key ${name}.key -subj /CN=${name} -out ${name}.csr`);
    const signer = issuer ? `-CA ${issuer}.crt -CAkey ${issuer}.key -set_serial 1` : `-signkey ${name}.key`;
    openssl(`x509 -req -in ${name}.csr -days 2 ${signer} -extfile ${name} -out ${name}.crt`);
    return readFileSync(join(cwd, `${name}.crt`), 'utf8');
  };
  const [root, middle, leaf] = [issue('root'), issue('middle', 'root'), issue('leaf', 'middle')];
  const tls = { key: readFileSync(join(cwd, 'leaf.key')), cert: leaf + middle };
  return { root, middle, leaf, rootFile: join(cwd, 'root.crt'), tls };
}
