// Tells a secret from the code, prose and placeholders that stand in the same places.
import { isUpperCase, type SecretKind, wordsOf } from './names.js';

const setOf = (words: string): Set<string> => new Set(words.split(/\s+/));

/** Types, constants and the words of settings. */
const KEYWORDS =
  setOf(`string str text char varchar bytes bytearray buffer int integer number float bool boolean
  any unknown object never void null nil none undefined true false yes no on off optional required nullable
  await async new function lambda typeof yield return not self this value val input data form args config
  env pwd pass hash hashed encrypted redacted masked hidden empty unset todo tbd include omit inherit
  enabled disabled read write same-origin n/a`);
/** Words that make a sentence of what follows a name. */
const PROSE = setOf(`a an the is are was be been must should can cannot could will may has have do does not no
  to of for from in on at by with without and or if when that this which it its you your we our as see use used
  using enter please too only also here flag flags option options argument parameter instead invalid incorrect wrong missing
  expired changed updated failed denied required optional characters minimum least reset set stored prompt`);

const NAMES_A_SECRET = /pass(?:word|wd|phrase)|secret|token|api_?key|credential/i;
const MESSAGE = /\b(?:required|invalid|incorrect|too|characters|enter|please|match|your|the)\b|[.:]$/i;
const REFERENCE =
  /^(?:\$(?:[{(]|[A-Za-z_]\w*(?:$|[-.[/:$]\S*$)|\d$|[@*]$)|%(?:\w+%$|\(|[sdv]$)|#\{|\{[{%]|\{[\w.[\]'"()!:]*\}?$|<[\w%][^<>]*>(?!\w)|<[a-z_-]+$|<<|\{\}|\[\]|\\\$\{|op:\/\/|ENC\[)/;
/** A template, a format, a regular expression or a colour. */
const PATTERN = /\$\{|(?<!\w)%[sd](?!\w)|\(\?[:=!<]|\[\^|^\/\^|^#[\da-fA-F]{6}$/;
const PLACEHOLDER =
  /^(?:\[(?:masked|redacted|hidden|filtered)\b|[*x\u2022.\u2026_?-]+$|your[ _-]|[\w-]{0,12}(?:\.\.\.|\u2026)$)/i;
const PATH = /^(?:(?:~|\.{1,2})\/|\/(?:[a-z._-]+|Users|Volumes)(?:\/|$)|[A-Z]:\\|https?:\/\/)/;
const TERM =
  /^(?:sha|md|base|utf|aes|argon|pbkdf|oauth|ed|rsa|[hre]s|u?int|[uif]|v)-?\d+[a-z]{0,5}$|^\d+-[a-z]+$/i;
const TYPE_NAME =
  /^[A-Z]\w*(?:Str|String|Bytes|Array|Type|Kind|Field|Input|Schema|Hash|Ref|Object|Options|Config|Provider)$/;
const MEMBER = /^(?:[&*!@]|\.\.\.)?[A-Za-z_$][\w$]*(?:(?:[?!]?\.|::|->)[A-Za-z_$#][\w$]*)+[!?]?$/;
const CALL = /^[&*!]?[A-Za-z_$][\w$.:?!>-]*[([<](?:$|["'`{(\\]|.*[)\]>](?![\w$#@%^*])|[\w.]+,)/;

/** Whether it stands for a secret that is elsewhere: a variable, a template, a placeholder or a path. */
export function isPlaceholder(value: string): boolean {
  if (value === '' || [REFERENCE, PATTERN, PLACEHOLDER, PATH].some((shape) => shape.test(value))) return true;
  return /^[A-Z]+(?:_[A-Z]+)+$/.test(value) && (NAMES_A_SECRET.test(value) || /_(?:KEY|PASS)$/.test(value));
}

/** Whether it mixes letters with digits or symbols, which ordinary words do not. */
export function looksRandom(value: string): boolean {
  return (
    value.length >= 6 && /[a-z]/i.test(value) && /\d|[a-z][!@#$%^&*]+[a-z]/i.test(value) && !TERM.test(value)
  );
}

/**
 * Whether it looks like a password generator's output: letter case and digits alternate too often for words.
 * Such a value is a secret even if its punctuation happens to spell a variable, a call or a template.
 */
export function looksGenerated(value: string): boolean {
  if (value.length < 12 || !/[a-z]/.test(value) || !/[A-Z]/.test(value)) return false;
  const words = value.match(/[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+/g) ?? [];
  const runs = value.match(/[A-Za-z\d]+/g) ?? [];
  const switches = words.length - runs.length;
  return switches >= 3 && words.join('').length < 2.4 * words.length && !/[a-z]{5}/.test(value);
}

export function isKeyword(word: string): boolean {
  return KEYWORDS.has(word.toLowerCase()) || TYPE_NAME.test(word) || TERM.test(word);
}

export function isProse(text: string): boolean {
  return text.split(/[\s.,:;!?()]+/).some((word) => PROSE.has(word.toLowerCase()));
}

/** Whether a value that is known to be a literal is long and odd enough for a secret of this kind. */
export function isPlausibleSecret(value: string, kind: SecretKind): boolean {
  if (isPlaceholder(value) || isKeyword(value) || !/[\p{L}\d]/u.test(value)) return false;
  if (kind === 'password') return value.length >= 3;
  if (/[^!-~]/.test(value)) return false;
  if (kind === 'key') return value.length >= 8 || looksRandom(value);
  // Words and numbers with signs between them are a name, such as `user-avatar-2`.
  const isName = value.split(/[-_./:@]/).every((part) => /^(?:[a-z]*|v?\d+)$/i.test(part));
  return value.length >= 7 && looksRandom(value) && !isName && !/[|<"']|[=,;]\w+[=.]|\(\)/.test(value);
}

/** Whether a quoted value is a label, a message or a repetition of the name, and so not a secret. */
export function isLabel(value: string, name: string): boolean {
  if (!/\s/.test(value)) {
    const repeats =
      /^[A-Za-z_.:-]+$/.test(value) &&
      [name, wordsOf(name).slice(-2).join(' ')].some(
        (said) => wordsOf(value).join() === wordsOf(said).join(),
      );
    return repeats || /^Password:?$/.test(value);
  }
  if (value.split(/\s+/).some(looksRandom)) return false;
  return (
    (/^[A-Z]/.test(value) && (NAMES_A_SECRET.test(value) || MESSAGE.test(value))) || /\bmust\b/.test(value)
  );
}

/** Whether `word`, which begins `line`, is a call, an index, a member or the start of a structure. */
export function isExpression(word: string, line: string): boolean {
  if (
    (CALL.test(line) && !/^[A-Z][A-Za-z]{0,3}\d+[([<]\w/.test(line)) ||
    /^(?:[[({](?:$|[\s"'\\\])}[{(.]|[\w$.]+[\s,:)\]}])|!!?[A-Za-z]+ |\/.+\/\w*[,;.])/.test(line)
  )
    return true;
  if (/^(?:[&*!@:]{1,2}[A-Za-z_-]+$|[)\]}]|!?[01][,;)])/.test(word)) return true;
  // In code written without spaces, the word runs on past the first operand, so test that operand alone.
  const [operand = ''] = word.replace(/^[(!]+/, '').split(/[,;:)\]}([](?!:)/, 1);
  if (operand !== word && (KEYWORDS.has(operand.toLowerCase()) || /^\w[,;]\w+[.=:]/.test(word))) return true;
  return [word, operand].some((text) => MEMBER.test(text) && !/\d[A-Za-z]+\d|\d{3}[!?]?$/.test(text));
}

/** Whether a word is spelled as the variable that would hold the value: `password`, or `hashedPassword`. */
export function echoesName(word: string, name: string): boolean {
  if (isUpperCase(name) || !/^[A-Za-z_]+$/.test(word)) return false;
  const words = wordsOf(word);
  return (
    words.length <= 2 &&
    (words.at(-1) === wordsOf(name).at(-1) || /^[a-z]+[A-Z]/.test(word)) &&
    !/^(?:my|super|top|change)/i.test(word)
  );
}
