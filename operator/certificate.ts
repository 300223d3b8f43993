/** A self-signed certificate for this machine's loopback address. Its key lives only in memory. */
import { generateKeyPairSync, randomBytes, sign, X509Certificate } from 'node:crypto';

export interface Certificate {
  readonly cert: string;
  readonly key: string;
}

const TAG = { integer: 0x02, bits: 0x03, octets: 0x04, id: 0x06, text: 0x0c, sequence: 0x30, set: 0x31 };

// Node signs and reads certificates but cannot write one, so the few fields are encoded here.
function der(tag: number, ...parts: (Buffer | string)[]): Buffer {
  const content = Buffer.concat(parts.map((part) => Buffer.from(part)));
  const { length } = content;
  const size = length < 128 ? [length] : length < 256 ? [0x81, length] : [0x82, length >> 8, length & 0xff];
  return Buffer.concat([Buffer.from([tag, ...size]), content]);
}

const sequence = (...parts: Buffer[]): Buffer => der(TAG.sequence, ...parts);
const id = (hex: string): Buffer => der(TAG.id, Buffer.from(hex, 'hex'));

export function selfSignedCertificate(): Certificate {
  const { publicKey, privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const ecdsaWithSha256 = sequence(id('2a8648ce3d040302'));
  const commonName = sequence(der(TAG.set, sequence(id('550403'), der(TAG.text, 'runbook operator'))));
  const version3 = der(0xa0, der(TAG.integer, Buffer.from([2])));
  const serial = der(TAG.integer, Buffer.from([1]), randomBytes(15));
  const alwaysValid = sequence(der(0x17, '200101000000Z'), der(0x18, '99991231235959Z'));
  const hosts = sequence(der(0x82, 'localhost'), der(0x87, Buffer.from([127, 0, 0, 1])));
  const extensions = der(0xa3, sequence(sequence(id('551d11'), der(TAG.octets, hosts))));
  const subjectKey = publicKey.export({ type: 'spki', format: 'der' });
  const signed = sequence(
    version3,
    serial,
    ecdsaWithSha256,
    commonName,
    alwaysValid,
    commonName,
    subjectKey,
    extensions,
  );
  const signature = der(TAG.bits, Buffer.from([0]), sign('sha256', signed, privateKey));
  return {
    cert: new X509Certificate(sequence(signed, ecdsaWithSha256, signature)).toString(),
    key: privateKey.export({ type: 'pkcs8', format: 'pem' }).toString(),
  };
}
