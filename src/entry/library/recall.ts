import { recall } from '../../recall/recall.js';
import { guard, kind, moment, options, text } from './arguments.js';
import { operation } from './operation.js';

const count = kind('a number', (value) => typeof value === 'number');

export const recallOperations = {
  recall: operation(recall, {
    guard,
    question: text,
    options: options({ since: moment, session: text, agent: text, role: text, limit: count }),
  }),
};
