import { asString, isObject, objectOf } from '../lib/json.js';

export const ROLES = ['user', 'assistant', 'tool', 'system'] as const;
export const MESSAGE_KINDS = ['thought', 'tool-call', 'tool-result', 'note'] as const;

export type Role = (typeof ROLES)[number];

export type MessageKind = (typeof MESSAGE_KINDS)[number];

export interface NewMessage {
  /** Give one to make the append safe to repeat: an id that the conversation holds is not added again. */
  id?: string;
  /** When it was said, which decides its session. By default now. */
  at?: string;
  role: Role;
  /** Absent on ordinary speech. A tool call has the role `assistant`, and its result the role `tool`. */
  kind?: MessageKind;
  /** The name of the tool that was called. */
  tool?: string;
  text: string;
  /** `open` while it is still being streamed, `interrupted` if it never ended, `abandoned` if it was rewound. */
  state?: 'open' | 'interrupted' | 'abandoned';
}

/** What a message says, without when or under which id. */
export type Content = Omit<NewMessage, 'id' | 'at'>;

/** The text of a string, a block or a list of blocks. An image or a file is named, never copied. */
export function textOf(content: unknown): string {
  const ofBlock = (block: unknown): string => {
    if (typeof block === 'string') return block;
    const { text, type, inlineData } = objectOf(block);
    if (typeof text === 'string') return text;
    if (inlineData) return '[attachment]';
    return /image|audio|document|file|resource/.exec(asString(type) ?? '')?.[0].replace(/.+/, '[$&]') ?? '';
  };
  return (Array.isArray(content) ? content : [content]).map(ofBlock).filter(Boolean).join('\n');
}

function asText(value: unknown): string {
  return typeof value === 'string' ? value : (JSON.stringify(value) ?? '');
}

export function speech(role: 'user' | 'assistant', content: unknown): Content {
  return { role, text: textOf(content) };
}

export function thought(content: unknown): Content {
  return { role: 'assistant', kind: 'thought', text: textOf(content) };
}

export function note(content: unknown): Content {
  return { role: 'system', kind: 'note', text: textOf(content) };
}

export function toolCall(name: unknown, input: unknown): Content {
  return { role: 'assistant', kind: 'tool-call', tool: asString(name), text: asText(input ?? {}) };
}

export function toolResult(output: unknown, name?: unknown): Content {
  const text = isObject(output) ? asText(output) : textOf(output);
  return { role: 'tool', kind: 'tool-result', tool: asString(name), text };
}
