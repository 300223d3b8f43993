/** Tells a credential from an ordinary setting, by its name and its look. */

/** The last word of a name that holds a credential, and not the name or place of one, as `passwordFile` does. */
const CREDENTIAL_NAME =
  /(?:pass(?:word|wd|phrase)s?|(?:^|[_.-])(?:pass|pwd?|pin|auth)|secret|tokens?|credentials?|[a-z\d][_.-]key|(?:api|access|secret|private)key)$/i;
const REFERENCE_NAME = /^existing|(?:tls|pull)_?secret$|(?:topology|label|public)[_.-]key$/i;

const HOST_NAME = /^(?:[a-z\d](?:[a-z\d-]{0,62})\.){1,10}[a-z]{2,24}(?::\d+)?$/;
const HOST_SETTING = /host|domain|server|fqdn|addr|endpoint|dns|url|registry/i;
const COMMON_DOMAIN = /\.(?:com|org|net|io|dev|cloud|local|svc|internal|example|test)(?::\d+)?$/;

const URL_PASSWORD = /:\/\/[^\s:/@]{0,200}:(\S{1,500})@/g;
/** `KEY=value` or `key: value`, as in an env file, INI, YAML, JSON or a connection string. */
const SETTING = /(?<![\w.-])([\w.-]{1,100})["']?[ \t]{0,9}(?:=|:(?!\/\/))[ \t]{0,9}/g;
const SETTING_VALUE = /"([^"\n]{0,2000})"|'([^'\n]{0,2000})'|[^\s"']{1,2000}/y;

/** A text that would not turn up by chance, as `admin`, `postgres` or `5432` would. */
export function isDistinctive(text: string): boolean {
  return text.length >= 12 || (text.length >= 6 && !/^[A-Z]?[a-z]+$/.test(text));
}

export function isCredentialName(name: string): boolean {
  return CREDENTIAL_NAME.test(name) && !REFERENCE_NAME.test(name);
}

/** Whether a value that is kept among secrets is only the name of a host. */
export function isHostSetting(name: string, value: string): boolean {
  return HOST_NAME.test(value) && !isCredentialName(name) && (HOST_SETTING.test(name) || COMMON_DOMAIN.test(value));
}

/** The `name` and `value` of each setting that a text holds. */
export function settingsIn(text: string): { name: string; value: string }[] {
  const settings: { name: string; value: string }[] = [];
  for (const { 0: lead, 1: name = '', index } of text.matchAll(SETTING)) {
    SETTING_VALUE.lastIndex = index + lead.length;
    const [bare, doubleQuoted, singleQuoted] = SETTING_VALUE.exec(text) ?? [];
    const quoted = doubleQuoted ?? singleQuoted;
    // In a connection string, a query or a flow mapping, a bare value ends before the next one.
    const values = quoted === undefined ? [bare, bare?.replace(/[;&,}].*/, '')] : [quoted];
    for (const value of new Set(values)) if (value) settings.push({ name, value });
  }
  return settings;
}

/** The passwords inside a longer text: those of URLs, and the values of settings that are named as credentials. */
export function credentialsIn(text: string): string[] {
  const inUrls = [...text.matchAll(URL_PASSWORD)].map(([, password = '']) => password);
  const decoded = inUrls.map((password) => process.getBuiltinModule('node:querystring').unescape(password));
  const named = settingsIn(text).filter(({ name, value }) => isCredentialName(name) && !value.startsWith('{'));
  return [...inUrls, ...decoded, ...named.map(({ value }) => value)];
}
