// Secrets that are known by their own shape, or by their place in a URL or a header.
import { isPlaceholder, looksRandom } from './literals.js';
import { lineAfter, nextIndex, type Source, type Span, scan } from './source.js';

/** How credentials with a recognisable prefix begin. An open-ended count would overflow the stack on megabytes. */
const TOKEN_STARTS = [
  /sk-(?:ant|proj|svcacct|admin|or)-[\w-]{16}/,
  /sk-(?=[\w-]{0,30}?[A-Za-z0-9]{20})/,
  /[sr]k_(?:live|test)_\w{16}/,
  /whsec_\w{24}/,
  /gh[pousr]_\w{20}/,
  /github_pat_\w{22}/,
  /gl(?:pat|dt|rt)-[\w-]{20}/,
  /(?:xox[abeprs]|xapp)-[\w-]{10}/,
  /(?:AKIA|ASIA)[A-Z0-9]{16}/,
  /AIza[\w-]{35}/,
  /ya29\.[\w-]{20}/,
  /(?:npm|hf|gsk)_[A-Za-z0-9]{30}/,
  /xai-[A-Za-z0-9]{40}/,
  /pypi-AgE[\w-]{40}/,
  /SG\.[\w-]{20,30}\.[\w-]{40}/,
  /(?<!-)eyJ[\w-]{8,500}\.eyJ[\w-]{8}[\w-]*\./,
];

const TOKEN = new RegExp(
  `(?<=^|[^A-Za-z0-9]|\\\\[nrt])(?:${TOKEN_STARTS.map(({ source }) => source).join('|')})[\\w-]*`,
  'g',
);

/** A key whose end was cut off is masked for as long as the text looks like one. */
const PRIVATE_KEY =
  /-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----(?:[\w\s+/=\\:,.]|-(?!----)){0,20000}(?:-----END [A-Z ]{1,50}-----)?/g;

/** The group of each is the secret, and ends the match. */
const PLACES = [
  /(?:hooks\.slack\.com\/services|discord(?:app)?\.com\/api\/webhooks)\/([\w/-]{20}[\w/-]*)/g,
  // A password may hold an `@` of its own, so the last one before the host counts. A port is no password.
  /:\/\/[^\s:/"']{0,200}:(?!\d*[/?#"',]|\$\{?\w{1,40}\}?\/)([^\s@"]{1,200}(?:@[^\s/@"',;]{0,200}){0,8})(?=@)/g,
  /:\/\/((?=[\w-]{0,40}\d)[\w-]{20,200})(?=@|:@|:x-oauth-basic@)/g,
  /\bBearer ([\w.~+/=-]{20}[\w.~+/=-]*)/g,
  /authorization\\?["'`*\]]{0,2} {0,3}[:=,]>?\*{0,2} {0,3}\\?["'`]?(?:bearer|basic|token|bot|api-?key|key|negotiate|ntlm|ssws) {1,3}(?![a-z]{1,7}(?:[.,]?$|[.,]? )|authentication|credentials)([^\s"'`\\,;)]{6}[^\s"'`\\,;)]*)/gim,
];

/** Headers whose value is a list of pairs, any of which may be the credential. */
const PAIRS_HEADER =
  /(?:cookie\\?["']? ?: {0,3}\\?["']?|authorization\\?["']? ?: {0,3}\\?["']?(?:digest|oauth|aws4-[\w-]{1,20}) )(?=[\w.-]{1,80}=[^\s=>])/gi;
/** A quote that follows `=` or precedes `,` belongs to a pair, and any other closes the header. */
const PAIRS_END = /[ \t]{0,2}[\r\n]|(?<![=\\]|=\\)\\?["'`](?![,;] ?[\w-]{1,40}=)/g;

/** Whether the text holds a private key or a token with a known prefix. Documentation's stand-ins do not count. */
export function holdsKnownKey(text: string): boolean {
  const isReal = (key: string): boolean => !/EXAMPLE|x{8}/i.test(key);
  const hasBody = (key: string): boolean => /[A-Za-z\d+/]{40}/.test(key);
  return Boolean(text.match(TOKEN)?.some(isReal) || text.match(PRIVATE_KEY)?.some(hasBody));
}

export function* shapedSecrets({ text, view }: Source): Generator<Span> {
  for (const pattern of [PRIVATE_KEY, TOKEN]) {
    yield* scan(pattern, text, ({ index, 0: found }) => ({ start: index, end: index + found.length }));
  }
  for (const pattern of PLACES) {
    yield* scan(pattern, view, ({ index, 0: found, 1: secret = '' }) => {
      const end = index + found.length;
      return isPlaceholder(secret) ? undefined : { start: end - secret.length, end };
    });
  }
  yield* scan(PAIRS_HEADER, view, ({ index, 0: name }) => {
    const start = index + name.length;
    const words = lineAfter(view, start).split(/[\s=;,"'\\]+/);
    const hasSecret = words.some((word) => !isPlaceholder(word) && (looksRandom(word) || word.length >= 16));
    return hasSecret ? { start, end: nextIndex(PAIRS_END, view, start) } : undefined;
  });
}
