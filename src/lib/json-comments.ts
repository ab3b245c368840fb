import { createScanner } from 'jsonc-parser';

interface Token {
  offset: number;
  text: string;
}

function* tokensOf(text: string): Generator<Token> {
  const scanner = createScanner(text);
  while (scanner.getPosition() < text.length) {
    scanner.scan();
    const offset = scanner.getTokenOffset();
    const token = text.slice(offset, scanner.getPosition());
    if (token.trim() !== '') yield { offset, text: token };
  }
}

/** A block comment that is never closed does not count: the file was cut short. */
const isComment = ({ text }: Token): boolean => /^\/\/|^\/\*.*\*\/$/s.test(text);

export function commentsIn(text: string): string[] {
  const comments: string[] = [];
  for (const token of tokensOf(text)) if (isComment(token)) comments.push(token.text);
  return comments;
}

/** Turns comments and trailing commas into spaces, so that the position in a parse error stays true. */
export function toStrictJson(text: string): string {
  const extras: Token[] = [];
  let previous = '';
  let commaAfterValue: Token | undefined;
  for (const token of tokensOf(text)) {
    if (isComment(token)) {
      extras.push(token);
      continue;
    }
    if (commaAfterValue && (token.text === '}' || token.text === ']')) extras.push(commaAfterValue);
    commaAfterValue = token.text === ',' && previous !== '{' && previous !== '[' ? token : undefined;
    previous = token.text;
  }
  let plain = '';
  for (const extra of extras.sort((a, b) => a.offset - b.offset))
    plain += text.slice(plain.length, extra.offset) + extra.text.replace(/[^\r\n]/g, ' ');
  return plain + text.slice(plain.length);
}
