// Finds names that are for a secret, and the way in which each is given its value.
import { type Assignment, assignedValue, type Syntax } from './assigned-value.js';
import { HINT, isUpperCase, type Secrecy, secrecyOf } from './names.js';
import { ahead, behind, matchAt, type Source, type Span, scan } from './source.js';

/** From a hint to the end of the name that holds it. */
const NAME_END = new RegExp(`(?:${HINT.source})(?:[\\w.-]{0,60}\\w)?`, 'gi');
/** The quotes, brackets and emphasis that may close a name. */
const CLOSE = /(?:\\{0,7}["'`]|[\]*]){0,4}/.source;

interface Form {
  syntax: Syntax;
  /** From the end of the name to the start of the value. */
  link: RegExp;
  /** What must precede the name on its line. */
  lead?: RegExp;
  /** The form has other uses, so the value must look random. */
  doubtful?: true;
}

const link = (pattern: RegExp): RegExp => new RegExp(CLOSE + pattern.source, 'iy');

/** The first that matches counts. */
const FORMS: Form[] = [
  // Kubernetes, and XML settings: the name is itself a value, and `value` follows it.
  {
    syntax: 'mapping',
    lead: /(?:name|key)\W{1,8}$/i,
    link: link(/,?\s{1,40}\\?["']?value\\?["']? ?[:=] ?|\\?",\\?"value\\?":/),
  },
  { syntax: 'element', lead: /<(?:\w{1,20}:)?$/, link: /(?: [^<>\n]{0,80})?>/y },
  { syntax: 'word', lead: /\$\{$/, link: /:[-=]/y },
  { syntax: 'code', link: link(/ ?[!=]==? (?=\\?["'])/), doubtful: true },
  { syntax: 'word', link: /=(?![=>~ \t])/y },
  {
    syntax: 'code',
    link: link(/(?:\??: ?&?[\w.[\]<>|]{1,30} |[ \t]{0,40})(?:[:?]?=>?|<-)(?![=~])[ \t]{0,40}/),
  },
  {
    syntax: 'mapping',
    link: link(/(?::\*{0,2}[ \t]{1,40}|:(?=\\{0,7}["'`]|\r?\n)|(?<=["'*`]) {1,3}: {0,3})/),
  },
  { syntax: 'mapping', link: link(/ {0,20}:(?!:) {0,3}/), doubtful: true },
  // An option's argument, on a command line or in a list of arguments.
  {
    syntax: 'argument',
    lead: /(?:^|[\s"'`[(])--?$/,
    link: /[ \t]{1,8}(?:\\{1,2} ?\r?\n[ \t]{0,40})?(?!-)|\\?["'],\s{0,40}(?=\\?["'][^-])/y,
  },
  {
    syntax: 'argument',
    lead: /(?:\bENV|\bsetenv|\bsetx|\bset -\w{1,4}|\b(?:config|configure|secrets?) set(?: -\S{1,12})?|\b(?:machine|login) \S{1,80}) \S{0,80}$/,
    link: /[ \t]{1,8}(?:(?:-b|--body) )?(?!-)/y,
  },
  {
    syntax: 'code',
    lead: /(?:define|env|Property|Variable|[Hh]eader|\bset|\bput)\(\\?["']$/,
    link: /\\?["'], ?(?=\\?["'])/y,
  },
  {
    syntax: 'code',
    lead: /(?:\b(?:with|encrypted|login|user \S{1,60}|role \S{1,60}) |\.)$/i,
    link: / (?=')|\((?=\\?["'])/y,
  },
  { syntax: 'argument', lead: /^[\s#]{0,20}$/, link: /(?<=requirepass|masterauth|rootpw|bindpw) /y },
  // A cell of a table, and a sentence.
  { syntax: 'argument', lead: /(?:^|\s)\| [^|]{0,40}$/, link: link(/ {1,40}\| {1,40}/), doubtful: true },
  { syntax: 'argument', link: link(/ (?:(?:is|was|to):? )?(?![-|])/), doubtful: true },
];

/** Programs and databases that name no password, but have words of their own for one. */
const PHRASE =
  /\bIDENTIFIED (?:WITH \w{1,40} )?BY (?=\\?["'])|\bConvertTo-SecureString (?:-String )?(?=\\?["'])/gi;

export function* namedSecrets(source: Source): Generator<Span> {
  yield* scan(NAME_END, source.view, ({ index, 0: found }) => {
    const assignment = assignmentAt(source.view, index, index + found.length);
    return assignment && assignedValue(source, assignment);
  });
  yield* scan(PHRASE, source.view, ({ index, 0: found }) => {
    const start = index + found.length;
    return assignedValue(source, { name: 'password', lead: '', secrecy: 'password', syntax: 'code', start });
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
  const secrecy = inQuery && /^key$|sig(?:nature)?$/i.test(name) ? 'possible' : secrecyOf(name);
  if (!secrecy) return undefined;
  const lead = behind(view, begin);
  for (const form of FORMS) {
    const linked = matchAt(form.link, view, end);
    if (!linked || form.lead?.test(lead) === false) continue;
    const start = end + linked[0].length;
    if (isOtherUse(name, lead, form, ahead(view, end))) return undefined;
    const sure = form.doubtful ? 'possible' : surer(name, form.syntax, secrecy);
    return { name, lead, start, syntax: form.syntax, secrecy: sure };
  }
  return undefined;
}

/** `PASS=…` sets a password, though `pass: 12` counts tests. */
function surer(name: string, syntax: Syntax, secrecy: Secrecy): Secrecy {
  if (!/^(?:pass|pw)$/i.test(name)) return secrecy;
  return syntax === 'mapping' || syntax === 'code' ? 'key' : 'password';
}

function isOtherUse(name: string, lead: string, { syntax, doubtful }: Form, rest: string): boolean {
  // A path or an address before a colon, as in `/etc/passwd:root`, and a test's result.
  if (syntax === 'mapping')
    return lead.endsWith('/') || name === 'PASS' || (lead.endsWith(':') && rest[1] !== ' ');
  // In a sentence, `pass` is a verb and `token` has many senses.
  const inSentence = syntax === 'argument' && doubtful && !rest.includes('|');
  return (
    Boolean(inSentence) &&
    (lead.endsWith('/') ||
      (secrecyOf(name) === 'possible' &&
        !(isUpperCase(name) && name.includes('_')) &&
        !/^keys?$/i.test(name)))
  );
}
