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
