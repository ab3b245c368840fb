import { flushSinks } from '../../history/sinks/flush.js';
import { disableSink, enableSink, listSinks } from '../../history/sinks/operations.js';
import { acp } from '../acp/run.js';
import { callback, flag, guard, optional, shape, stream, text, texts } from './arguments.js';
import { operation } from './operation.js';

export const relayOperations = {
  acp: operation(acp, {
    guard,
    argv: texts,
    options: shape({
      input: stream,
      output: stream,
      record: optional(flag),
      agent: optional(text),
      onSpawn: optional(callback),
    }),
  }),
  listSinks: operation(listSinks, { guard }),
  enableSink: operation(enableSink, { guard, name: text }),
  disableSink: operation(disableSink, { guard, name: text }),
  flushSinks: operation(flushSinks, { guard, names: optional(texts) }),
};
