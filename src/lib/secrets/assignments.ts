// Finds names that are for a secret, and the way in which each is given its value.
import { type Assignment, assignedValue, type Syntax } from './assigned-value.js';
import { HINT, isUpperCase, type SecretKind, secretKindOf } from './names.js';
import { lineAfter, lineBefore, matchAt, type Source, type Span, scan } from './source.js';

/** From a hint to the end of the name that holds it. */
const NAME_END = new RegExp(`(?:${HINT.source})(?:[\\w.-]{0,60}\\w)?`, 'gi');
/** The quotes, brackets and emphasis that may close a name. */
const CLOSE = /(?:\\{0,7}["'`]|[\]*]){0,4}/.source;

interface Form {
  syntax: Syntax;
  /** From the end of the name to the start of the value. */
  separator: RegExp;
  /** What must precede the name on its line. */
  prefix?: RegExp;
  /** The form has other uses, so the value must look random. */
  ambiguous?: true;
}

const separator = (pattern: RegExp): RegExp => new RegExp(CLOSE + pattern.source, 'iy');

/** The first that matches counts. */
const FORMS: Form[] = [
  // Kubernetes, and XML settings: the name is itself a value, and `value` follows it.
  {
    syntax: 'mapping',
    prefix: /(?:name|key)\W{1,8}$/i,
    separator: separator(/,?\s{1,40}\\?["']?value\\?["']? ?[:=] ?|\\?",\\?"value\\?":/),
  },
  { syntax: 'element', prefix: /<(?:\w{1,20}:)?$/, separator: /(?: [^<>\n]{0,80})?>/y },
  { syntax: 'word', prefix: /\$\{$/, separator: /:[-=]/y },
  { syntax: 'code', separator: separator(/ ?[!=]==? (?=\\?["'])/), ambiguous: true },
  // A default for a variable: `process.env.DB_PASSWORD || '…'`, and `os.getenv("DB_PASSWORD") or "…"`.
  { syntax: 'code', separator: separator(/\)?\s{1,40}(?:\|\||\?\?|\?:|(?<=[)\]] )or)\s{1,40}(?=\\?["'`])/) },
  // A formatter moves a long string to the next line. In a diff, that line begins with a sign.
  {
    syntax: 'code',
    separator: separator(/(?:\??: ?[\w.]{1,30})? ?:?= {0,3}(?:\( {0,3})?\r?\n[+-]?[ \t]{1,80}(?=\\?["'`])/),
  },
  { syntax: 'word', separator: /=(?![=>~ \t])/y },
  {
    syntax: 'code',
    separator: separator(/(?:\??: ?&?[\w.[\]<>|]{1,30} |[ \t]{0,40})(?:[:?]?=>?|<-)(?![=~])[ \t]{0,40}/),
  },
  {
    syntax: 'mapping',
    separator: separator(/(?::\*{0,2}[ \t]{1,40}|:(?=\\{0,7}["'`]|\r?\n)|(?<=["'*`]) {1,3}: {0,3})/),
  },
  { syntax: 'mapping', separator: separator(/ {0,20}:(?!:) {0,3}/), ambiguous: true },
  // An option's argument, on a command line or in a list of arguments.
  {
    syntax: 'argument',
    prefix: /(?:^|[\s"'`[(])--?$/,
    separator: /[ \t]{1,8}(?:\\{1,2} ?\r?\n[ \t]{0,40})?(?!-)|\\?["'],\s{0,40}(?=\\?["'][^-])/y,
  },
  {
    syntax: 'argument',
    prefix:
      /(?:\bENV|\bsetenv|\bsetx|\bset -\w{1,4}|\b(?:config|configure|secrets?) set(?: -\S{1,12})?|\b(?:machine|login) \S{1,80}) \S{0,80}$/,
    separator: /[ \t]{1,8}(?:(?:-b|--body) )?(?!-)/y,
  },
  {
    syntax: 'code',
    prefix:
      /(?:define|[Ee]nv|(?:environ|env|ENV)\.(?:get|fetch|setdefault)|OrDefault|Property|Variable|[Hh]eader|\bset|\bput)\(\\?["']$/,
    separator: /\\?["'],\s{0,40}(?:default ?= ?)?(?=\\?["'])/y,
  },
  {
    syntax: 'code',
    prefix: /(?:\b(?:with|encrypted|login|user \S{1,60}|role \S{1,60}) |\.)$/i,
    separator: / (?=')|\((?=\\?["'])/y,
  },
  { syntax: 'code', separator: /(?<=\b(?:set|with)\w{1,40})\(\s{0,40}(?=\\?["'])/y },
  { syntax: 'argument', prefix: /^[\s#]{0,20}$/, separator: /(?<=requirepass|masterauth|rootpw|bindpw) /y },
  // A cell of a table, and a sentence.
  {
    syntax: 'argument',
    prefix: /(?:^|\s)\| [^|]{0,40}$/,
    separator: separator(/ {1,40}\| {1,40}/),
    ambiguous: true,
  },
  { syntax: 'argument', separator: separator(/ (?:(?:is|was|to):? )?(?![-|])/), ambiguous: true },
];

/** SQL and PowerShell syntax that introduces a password without using the word. */
const PHRASE =
  /\bIDENTIFIED (?:WITH \w{1,40} )?BY (?=\\?["'])|\bConvertTo-SecureString (?:-String )?(?=\\?["'])/gi;

export function* namedSecrets(source: Source): Generator<Span> {
  yield* scan(NAME_END, source.view, ({ index, 0: found }) => {
    const assignment = assignmentAt(source.view, index, index + found.length);
    return assignment && assignedValue(source, assignment);
  });
  yield* scan(PHRASE, source.view, ({ index, 0: found }) => {
    const start = index + found.length;
    return assignedValue(source, { name: 'password', prefix: '', kind: 'password', syntax: 'code', start });
  });
}

function assignmentAt(view: string, hint: number, end: number): Assignment | undefined {
  let begin = hint;
  while (hint - begin < 80 && /[\w.-]/.test(view.charAt(begin - 1))) begin--;
  while (/[.-]/.test(view.charAt(begin))) begin++;
  // Prose spells some names as two words.
  begin -=
    /\b(?:api|access|secret|private|license) $/i.exec(view.slice(Math.max(0, begin - 9), begin))?.[0]
      .length ?? 0;
  const name = view.slice(begin, end);
  const inQuery = /[?&]/.test(view.charAt(begin - 1)) && view[end] === '=';
  const kind = inQuery && /^key$|sig(?:nature)?$/i.test(name) ? 'possible' : secretKindOf(name);
  if (!kind) return undefined;
  const prefix = lineBefore(view, begin);
  for (const form of FORMS) {
    const separated = matchAt(form.separator, view, end);
    if (!separated || form.prefix?.test(prefix) === false) continue;
    const start = end + separated[0].length;
    if (isOtherUse(name, prefix, form, lineAfter(view, end))) return undefined;
    const refined = form.ambiguous ? 'possible' : refineKind(name, form.syntax, kind);
    return { name, prefix, start, syntax: form.syntax, kind: refined };
  }
  return undefined;
}

/** `PASS=…` sets a password, though `pass: 12` counts tests. */
function refineKind(name: string, syntax: Syntax, kind: SecretKind): SecretKind {
  if (!/^(?:pass|pw)$/i.test(name)) return kind;
  return syntax === 'mapping' || syntax === 'code' ? 'key' : 'password';
}

function isOtherUse(name: string, prefix: string, { syntax, ambiguous }: Form, rest: string): boolean {
  // A path or an address before a colon, as in `/etc/passwd:root`, and a test's result.
  if (syntax === 'mapping')
    return prefix.endsWith('/') || name === 'PASS' || (prefix.endsWith(':') && rest[1] !== ' ');
  // In a sentence, `pass` is a verb and `token` has many senses.
  const inSentence = syntax === 'argument' && ambiguous && !rest.includes('|');
  return (
    Boolean(inSentence) &&
    (prefix.endsWith('/') ||
      (secretKindOf(name) === 'possible' &&
        !(isUpperCase(name) && name.includes('_')) &&
        !/^keys?$/i.test(name)))
  );
}
