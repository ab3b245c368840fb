export const MASK = '[masked]';

/** Credentials with a recognisable prefix. Repeats are bounded, since a run of megabytes would overflow the stack. */
const TOKENS = [
  /sk-(?:ant|proj|svcacct|admin|or)-[\w-]{16,9000}/,
  /sk-(?=[\w-]{0,30}?[A-Za-z0-9]{20})[\w-]{20,9000}/,
  /[sr]k_(?:live|test)_\w{16,9000}/,
  /whsec_\w{24,9000}/,
  /gh[pousr]_\w{20,9000}/,
  /github_pat_\w{22,9000}/,
  /gl(?:pat|dt|rt)-[\w-]{20,9000}/,
  /(?:xox[abeprs]|xapp)-[\w-]{10,9000}/,
  /(?:AKIA|ASIA)[A-Z0-9]{16}/,
  /AIza[\w-]{35,9000}/,
  /ya29\.[\w-]{20,9000}/,
  /(?:npm|hf|gsk)_[A-Za-z0-9]{30,9000}/,
  /xai-[A-Za-z0-9]{40,9000}/,
  /pypi-AgE[\w-]{40,9000}/,
  /SG\.[\w-]{20,30}\.[\w-]{40,9000}/,
  /(?<!-)eyJ[\w-]{8,2000}\.eyJ[\w-]{8,9000}\.[\w-]*/,
];

const SECRET_NAME = /(?:api[_-]?key|access[_-]?key|private[_-]?key|secret(?:[_-]?key)?|token|passw(?:or)?d)/;

/**
 * In each, the first group is kept and the rest is masked. A tool's arguments are JSON inside the text,
 * so a quote may be escaped and a token may follow a spelled-out `\n`.
 */
const SHAPES = [
  // A key whose end was cut off is masked for as long as the text looks like one.
  /()-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----(?:[\w\s+/=\\:,.]|-(?!----)){0,20000}(?:-----END [A-Z ]{1,50}-----)?/g,
  new RegExp(`(^|[^A-Za-z0-9]|\\\\[nrt])(?:${TOKENS.map(({ source }) => source).join('|')})`, 'g'),
  /(hooks\.slack\.com\/services\/|discord(?:app)?\.com\/api\/webhooks\/)[\w/-]{20,9000}/g,
  // A password may hold an `@` of its own, so the last one before the host counts.
  /(:\/\/[^\s:/@]{0,200}:)[^\s/@]{1,200}(?:@[^\s/@"',;]{0,200}){0,8}(?=@)/g,
  // Between quotes, it may hold spaces and signs too.
  /(passw(?:or)?d\\?["']? {0,3}[:=] {0,3}\\?["'])[^\s"'\\$<,+)][^\n"'\\]{7,200}(?=\\?["'])/gi,
  /(authorization\\?["']?\s{0,3}[:=]\s{0,3}\\?["']?(?:bearer|basic|token) +)[\w.~+/=-]{8,9000}/gi,
  /(\bBearer )[\w.~+/=-]{20,9000}/g,
  new RegExp(`(${SECRET_NAME.source}\\\\?["']? {0,3}[:=] {0,3}\\\\?["'])[^\\s"'\\\\$<]{8,9000}`, 'gi'),
  // Unquoted, a value needs a digit, or `token = readToken()` would be masked too.
  new RegExp(
    `(${SECRET_NAME.source} {0,3}[:=] {0,3})(?=[\\w+/.~!@#%^*-]{0,200}\\d)[\\w+/.~!@#%^*=-]{8,9000}`,
    'gi',
  ),
  /((?:API_KEY|ACCESS_KEY|SECRET|SECRET_KEY|TOKEN|PASSWORD)=)[^\s"'\\$<[]{6,9000}/g,
];

/** Replaces secrets of the well-known shapes with `[masked]`. Call it before cutting text short. */
export function maskSecrets(text: string): string {
  return SHAPES.reduce((masked, shape) => masked.replace(shape, `$1${MASK}`), text);
}
