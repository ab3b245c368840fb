/**
 * What a name says about its value. A `password` may be any word, and a `key` is never short. A `possible` name,
 * such as `pass` or `STRIPE_KEY`, has other uses too, so its value must look random.
 */
export type SecretKind = 'password' | 'key' | 'possible';

/** Every name for a secret holds one of these. */
export const HINT = /pass|pw|secret|token|key|credential|creds|auth|sig/i;

// These are matched against a name's words in lower case, joined by `_`.
const PASSWORD =
  /(?:pass_?(?:word|wd|phrase|code)|secret|(?:^|_)pwd|_pw|(?:root|bind)pw|(?:db|ssh|sql|pg|redis|mongo|rabbit(?:mq)?|smtp|mail|ftp|ldap|proxy|auth|login|user|admin|root|default|master|store|key|require)_?pass)$/;
const KEY =
  /(?:token|credentials?|(?:api|access|private|secret|client|app|auth|account|master|encryption|signing|license|subscription|service_role|shared)_?key(?:_base|_data)?)$/;
const POSSIBLE =
  /(?:_key|(?:^|_)(?:pass|pw|creds|auth|authorization)|masterauth|(?:^|_)(?:pass(?:word|wd)s?|secrets?|token|api_?keys?)(?:_[a-z]+){0,2})$/;

/** Last words that say which of several secrets is meant. */
const QUALIFIER_SUFFIX =
  /(?:_(?:prod|production|dev|development|test|staging|local|live|old|new|value|confirm|confirmation|plain|plaintext|b|base|v))+$/;
/** Names that are about a secret, and do not hold one. */
const NOT_A_SECRET =
  /^(?:no|ask|is|has|show|hide|skip|max|min|num)_|(?:public|pub|primary|foreign|sort|partition|cache|idempotency|object|(?:^|_)s)_key$|(?:page|next|continuation|cancellation|cancel|eos|bos|pad|unk|sep|cls|mask)_token$|_(?:file|path|dir|url|uri|endpoint|name|id|ids|arn|ref|type|kind|env|var|length|len|size|count|limit|ttl|expiry|expires|timeout|at|field|label|header|prefix|regex|pattern|policy|algorithm|encryption|hash|hasher|version|stdin|fd|command|prompt|hint|error|usage)$/;

/** `dbPassword`, `DB_PASSWORD2` and `db.password` all give `db`, `password`. */
export function wordsOf(name: string): string[] {
  return (name.match(/[A-Z]+(?![a-z])|[A-Z]?[a-z]+/g) ?? []).map((word) => word.toLowerCase());
}

/** Whether it is spelled like an environment variable. */
export function isUpperCase(name: string): boolean {
  return !/[a-z]/.test(name);
}

export function secretKindOf(name: string): SecretKind | undefined {
  const words = wordsOf(name).join('_').replace(QUALIFIER_SUFFIX, '');
  if (NOT_A_SECRET.test(words) || words === 'oldpwd') return undefined;
  if (PASSWORD.test(words) || (isUpperCase(name) && words.endsWith('_pass'))) return 'password';
  if (KEY.test(words)) return 'key';
  // `password.ts` and `token.value2` are a file and a member.
  const last = wordsOf(name.slice(name.lastIndexOf('.') + 1)).join('_');
  return POSSIBLE.test(last.replace(QUALIFIER_SUFFIX, '')) ? 'possible' : undefined;
}
