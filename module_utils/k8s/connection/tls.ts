/** Trusts what kubectl trusts. */
import { isIP } from 'node:net';
import { type ConnectionOptions, checkServerIdentity, createSecureContext } from 'node:tls';
import { errorMessage, RunbookError } from '../../errors.ts';
import { systemAuthorities } from '../../http/trust.ts';
import type { Identity, Settings } from './settings.ts';

function nameOptions(name: string | undefined): ConnectionOptions {
  if (!name) return {};
  if (!isIP(name)) return { servername: name };
  // An address is checked against the certificate, but may not be sent as the server's name.
  return { servername: '', checkServerIdentity: (_, certificate) => checkServerIdentity(name, certificate) };
}

export function tlsOptions(settings: Settings, { cert, key }: Identity): ConnectionOptions {
  const ca = settings.ca ?? (settings.trustPaths && systemAuthorities(settings.trustPaths));
  try {
    // One context for all sockets: building it is the slow part of opening one.
    // Any certificate of the bundle may end a chain, be it an intermediate or the server's own.
    const secureContext = createSecureContext({ ca, cert, key, allowPartialTrustChain: true });
    return { secureContext, rejectUnauthorized: settings.verify, ...nameOptions(settings.serverName) };
  } catch (cause) {
    throw new RunbookError(`The client certificate or key cannot be used: ${errorMessage(cause)}`, {
      cause,
      hint: 'Both must be PEM, and belong together.',
    });
  }
}
