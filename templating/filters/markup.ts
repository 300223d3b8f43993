/** Filters for HTML and URLs. */
import { dictEntries, dictGet } from '../../module_utils/values.ts';
import { fail } from '../errors.ts';
import type { Table } from '../python/functions.ts';
import { asInteger } from '../python/numbers.ts';
import {
  asMapping,
  asText,
  isList,
  isMapping,
  iterate,
  type Mapping,
  pairsOf,
  toText,
  truthy,
  unpack,
} from '../python/protocols.ts';
import { isUndefined } from './values.ts';

const ESCAPES: Readonly<Record<string, string>> = {
  '&': '&amp;',
  '<': '&lt;',
  '>': '&gt;',
  '"': '&#34;',
  "'": '&#39;',
};
const ENTITIES: Readonly<Record<string, string>> = { amp: '&', lt: '<', gt: '>', quot: '"', apos: "'", nbsp: '\xa0' };

function escapeHtml(value: unknown): string {
  return toText(value).replace(/[&<>"']/g, (character) => ESCAPES[character] ?? character);
}

function unescapeHtml(text: string): string {
  return text.replace(/&(?:#(\d{1,6}|x[\da-f]{1,5})|(\w+));/gi, (written, code?: string, name = '') =>
    code ? String.fromCodePoint(Number(`0${code}`)) : (dictGet(ENTITIES, name as string) ?? written),
  );
}

function percentEncode(value: unknown): string {
  return toText(value).replace(/[^\w.~-]+/g, (run) =>
    Buffer.from(run).toString('hex').toUpperCase().replace(/../g, '%$&'),
  );
}

export function splitUrl(url: string): Mapping {
  const syntax = /^(?:([a-z][a-z\d+.-]*):)?(?:\/\/([^/?#]*))?([^?#]*)(?:\?([^#]*))?(?:#(.*))?$/is;
  const [, scheme = '', netloc = '', path = '', query = '', fragment = ''] = syntax.exec(url.trimStart()) ?? [];
  const [, username = null, password = null, bracketed, host = bracketed, port] =
    /^(?:([^:]*)(?::(.*))?@)?(?:\[([^\]]*)\]|([^:]*))(?::(.*))?/s.exec(netloc) ?? [];
  if (port && !(/^\d+$/.test(port) && Number(port) <= 65535))
    fail(`the port '${port}' is not a number from 0 to 65535`);
  const hostname = host ? host.toLowerCase() : null;
  return {
    fragment,
    hostname,
    netloc,
    password,
    path,
    port: port ? Number(port) : null,
    query,
    scheme: scheme.toLowerCase(),
    username,
  };
}

function linkTo(word: string, attributes: string, longest: number): string {
  const [, before = '', middle = '', after = ''] = /^((?:[(<]|&lt;)*)(.*?)((?:[)>.,]|&gt;)*)$/s.exec(word) ?? [];
  const shown = middle.length > longest ? `${middle.slice(0, longest)}...` : middle;
  if (
    /^(?:(?:https?:\/\/|www\.)[\w%.-]+|(?:[\w%-]{2,63}\.)+(?:com|net|int|edu|gov|org|info|mil))(?::\d{1,5})?(?:[/?#]\S*)?$/i.test(
      middle,
    )
  ) {
    return `${before}<a href="${/^https?:\/\//.test(middle) ? '' : 'https://'}${middle}"${attributes}>${shown}</a>${after}`;
  }
  const address = /^(?:mailto:)?([^@:]+@\w[\w.-]*\.\w+)$/.exec(middle)?.[1];
  return address ? `${before}<a href="mailto:${address}">${address}</a>${after}` : word;
}

export const markupFilters: Table = {
  'escape|e|forceescape(s)': escapeHtml,
  'striptags(value)': (value) =>
    unescapeHtml(
      toText(value)
        .replace(/<!--.*?-->|<[^>]*>/gs, '')
        .trim()
        .replace(/\s+/g, ' '),
    ),
  'xmlattr(d, autospace?)'(dict, autospace = true) {
    const pairs = dictEntries(asMapping(dict))
      .filter(([, value]) => value !== null && !isUndefined(value))
      .map(([key, value]) =>
        /[\s/>=]/.test(asText(key))
          ? fail('Invalid character in attribute name')
          : `${escapeHtml(key)}="${escapeHtml(value)}"`,
      );
    return (truthy(autospace) && pairs.length > 0 ? ' ' : '') + pairs.join(' ');
  },
  'urlize(value, trim_url_limit?, nofollow?, target?, rel?)'(
    value,
    longest = null,
    noFollow = false,
    target = null,
    rel,
  ) {
    const relations = new Set([
      'noopener',
      ...(truthy(noFollow) ? ['nofollow'] : []),
      ...(asText(rel ?? '').match(/\S+/g) ?? []),
    ]);
    const attributes = ` rel="${escapeHtml([...relations].sort().join(' '))}"${target === null ? '' : ` target="${escapeHtml(target)}"`}`;
    return escapeHtml(value).replace(/\S+/g, (word) =>
      linkTo(word, attributes, longest === null ? Infinity : asInteger(longest)),
    );
  },
  'urlencode(value)'(value) {
    if (!isList(value) && !isMapping(value)) return percentEncode(value).replaceAll('%2F', '/');
    const pairs = isMapping(value) ? pairsOf(value) : iterate(value);
    return pairs
      .map((pair) => unpack(pair, 2).map(percentEncode).join('='))
      .join('&')
      .replaceAll('%20', '+');
  },
  'urldecode(string)': (value) =>
    asText(value)
      .replaceAll('+', ' ')
      .replace(/(?:%[\da-f]{2})+/gi, (run) => Buffer.from(run.replaceAll('%', ''), 'hex').toString()),
  'urlsplit(value, query?)'(value, part = '') {
    const parts = splitUrl(asText(value));
    if (!truthy(part)) return parts;
    return Object.hasOwn(parts, asText(part)) ? parts[asText(part)] : fail(`unknown URL component: ${asText(part)}`);
  },
};
