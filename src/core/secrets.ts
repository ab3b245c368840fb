const MASK = '[masked]';

/** Credentials that their issuers give a recognisable prefix. */
const TOKENS = [
  /sk-(?:ant|proj|svcacct|admin|or)-[\w-]{16,}/,
  /sk-(?=[\w-]{0,200}?[A-Za-z0-9]{20})[\w-]{20,}/,
  /[sr]k_(?:live|test)_\w{16,}/,
  /whsec_\w{24,}/,
  /gh[pousr]_\w{20,}/,
  /github_pat_\w{22,}/,
  /gl(?:pat|dt|rt)-[\w-]{20,}/,
  /(?:xox[abeprs]|xapp)-[\w-]{10,}/,
  /(?:AKIA|ASIA)[A-Z0-9]{16}/,
  /AIza[\w-]{35,}/,
  /ya29\.[\w-]{20,}/,
  /(?:npm|hf|gsk)_[A-Za-z0-9]{30,}/,
  /xai-[A-Za-z0-9]{40,}/,
  /pypi-AgE[\w-]{40,}/,
  /SG\.[\w-]{20,30}\.[\w-]{40,}/,
  /eyJ[\w-]{8,2000}\.eyJ[\w-]{8,}\.[\w-]*/,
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
  /(hooks\.slack\.com\/services\/|discord(?:app)?\.com\/api\/webhooks\/)[\w/-]{20,}/g,
  /(:\/\/[^\s:/@]{0,200}:)[^\s/@]{1,200}(?=@)/g,
  /(authorization\\?["']?\s{0,3}[:=]\s{0,3}\\?["']?(?:bearer|basic|token) +)[\w.~+/=-]{8,}/gi,
  /(\bBearer )[\w.~+/=-]{20,}/g,
  new RegExp(`(${SECRET_NAME.source}\\\\?["']? {0,3}[:=] {0,3}\\\\?["'])[^\\s"'\\\\$<]{8,}`, 'gi'),
  // Unquoted, a value needs a digit, or `token = readToken()` would be masked too.
  new RegExp(
    `(${SECRET_NAME.source} {0,3}[:=] {0,3})(?=[\\w+/.~!@#%^*-]{0,200}\\d)[\\w+/.~!@#%^*=-]{8,}`,
    'gi',
  ),
  /((?:API_KEY|ACCESS_KEY|SECRET|SECRET_KEY|TOKEN|PASSWORD)=)[^\s"'\\$<[]{6,}/g,
];

/** Replaces secrets of the well-known shapes with `[masked]`. Call it before cutting text short. */
export function maskSecrets(text: string): string {
  return SHAPES.reduce((masked, shape) => masked.replace(shape, `$1${MASK}`), text);
}
