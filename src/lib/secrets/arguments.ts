// Passwords that a program takes by a short option, which means something else to every other program.
import { isPlaceholder, isProse, looksGenerated, looksRandom } from './literals.js';
import { lineAfter, lineBefore, matchAt, type Source, type Span, scan } from './source.js';
import { opensQuote, quotedAt, wordAt, wordLength } from './values.js';

interface Rule {
  program: RegExp;
  /** Matches up to the value. */
  option: RegExp;
  /** The value is a user's name, this sign, and then the password. */
  after?: string;
}

const RULES: Rule[] = [
  { program: /curl/, option: /\s(?:-[a-zA-Z]{0,5}[uU] ?|--(?:proxy-)?user[ =])/, after: ':' },
  { program: /https?(?= )|xh/, option: /\s(?:-a|--auth)[ =]/, after: ':' },
  { program: /smbclient|rpcclient/, option: /\s(?:-U ?|--user[ =])/, after: '%' },
  {
    program: /mysql(?:dump|admin|import|check|sh)?|mariadb(?:-dump|-admin)?|7z[az]?|(?:un)?rar/,
    option: /\s-p(?=\S)/,
  },
  { program: /sshpass/, option: /^(?: -[ve])? -p ?/ },
  {
    program: /(?:docker|podman|buildah|skopeo|nerdctl|oras|registry|az|acr|oc|cf) login/,
    option: /\s-p[ =]?/,
  },
  { program: /mongo(?:sh|dump|restore|export|import)?|twine|cqlsh|cypher-shell/, option: /\s-p[ =]?/ },
  { program: /redis-cli|valkey-cli/, option: /\s(?:-a|AUTH) / },
  { program: /sqlcmd|bcp|(?:un)?zip|mosquitto_[ps]ub|ipmitool/, option: /\s-P ?/ },
  { program: /ldap(?:search|add|modify|delete|whoami|passwd)/, option: /\s-w ?/ },
  { program: /ssh-keygen/, option: /\s-[NP] / },
  { program: /openssl/, option: /\s(?:-k |["']?pass:)/ },
  {
    program: /htpasswd/,
    option: /^(?=(?: -\w{1,8}){0,4} -\w{0,7}b)(?: -\w{1,8}){1,5}(?: [^\s>-]\S{0,200}){1,2} (?=[^\s>])/,
  },
];

const MATCHERS = RULES.map(({ program, option, after }) => ({
  program: new RegExp(`(?<![\\w.-])(?<!(?<!bin)/)(?:${program.source})(?:\\.exe)?(?=\\s)`, 'g'),
  option: new RegExp(option, 'g'),
  after,
}));
/** Most texts name none of the programs, and one pass shows that. */
const ANY_PROGRAM = new RegExp(
  `\\b(?:${RULES.map(({ program }) => program.source).join('|')})(?:\\.exe)?\\s`,
);
/** A word, a string or a continued line: whatever does not end a command. */
const PIECE = /[^\n"'\\;|&]+|\\{1,2} ?\r?\n|\\[^\n]|'[^'\n]{0,2000}'|"[^"\n]{0,2000}"|["']|[;&|](?![\s&|])/y;
/** What `echo` hands to a program that reads a password from its input. */
const PIPED =
  /\| ?(?:sudo (?:-\w )?-k?S\b|(?:sudo )?chpasswd\b|[^|\n]{0,120}?(?:--password-stdin|--with-token|passwd --stdin))/g;

export function* argumentSecrets(source: Source): Generator<Span> {
  const { view } = source;
  for (const { program, option, after } of ANY_PROGRAM.test(view) ? MATCHERS : []) {
    for (let named = matchAt(program, view, 0); named; ) {
      const from = named.index + named[0].length;
      const command = view.slice(from, commandEnd(view, from));
      for (const span of scan(option, command, ({ index, 0: found }) => {
        const value = valueAt(source, from + index + found.length, after);
        return value && { start: value.start - from, end: value.end - from };
      })) {
        yield { start: from + span.start, end: from + span.end };
      }
      named = matchAt(program, view, from + command.length);
    }
  }
  yield* scan(PIPED, view, ({ index, 0: reader }) => {
    const echoed = /\b(?:echo(?: -n)?|printf(?: ["']?%s["']?)?) (\S[^|]*)$/.exec(
      lineBefore(view, index),
    )?.[1];
    return echoed
      ? valueAt(source, index - echoed.length, reader.endsWith('chpasswd') ? ':' : undefined)
      : undefined;
  });
}

function commandEnd(view: string, from: number): number {
  let end = from;
  for (let piece = matchAt(PIECE, view, end); piece; piece = matchAt(PIECE, view, end))
    end += piece[0].length;
  return end;
}

function valueAt(source: Source, index: number, after?: string): Span | undefined {
  const quoted = opensQuote(source.text, index);
  const line = lineAfter(source.view, index);
  const word = line.slice(0, wordLength(line));
  const span = quoted ? quotedAt(source, index) : { start: index, end: index + word.length };
  if (!span) return undefined;
  const value = lineAfter(source.text.slice(span.start, span.end), 0);
  const skipped = after ? value.indexOf(after) + 1 : 0;
  // `-p 8080:80` publishes a port, and `-u 1000:1000` names a user and a group.
  if ((after && skipped === 0) || /^-|^[\d.:]+:\d+$/.test(value)) return undefined;
  if (after && !quoted && opensQuote(source.text, index + skipped)) return valueAt(source, index + skipped);
  const secret = value.slice(skipped);
  // Some services take a key as the user's name, with no password.
  if (after && secret === '' && skipped > 16 && looksRandom(value) && !isPlaceholder(value))
    return { start: span.start, end: span.start + skipped - 1 };
  const isOther = isPlaceholder(secret) || (!quoted && !after && isProse(secret));
  if (isOther && !looksGenerated(secret)) return undefined;
  return { start: span.start + skipped, end: quoted ? span.end : wordAt(source, index, word.length).end };
}
