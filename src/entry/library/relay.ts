import * as flushing from '../../history/sinks/flush.js';
import * as sinks from '../../history/sinks/operations.js';
import * as proxying from '../acp/run.js';
import { callback, flag, guard, optional, shape, stream, text, texts } from './arguments.js';
import { operation } from './operation.js';

export type { SinkReport } from '../../history/sinks/flush.js';
export type { SinkStatus } from '../../history/sinks/operations.js';
export type { SinkRecord } from '../../history/sinks/record.js';
export type { SinkConfig } from '../../workspace/sink-config.js';
export type { AcpOptions } from '../acp/run.js';

export const acp = operation(proxying.acp, {
  guard,
  argv: texts,
  options: shape({
    input: stream,
    output: stream,
    record: optional(flag),
    agent: optional(text),
    onSpawn: optional(callback),
  }),
});
export const listSinks = operation(sinks.listSinks, { guard });
export const enableSink = operation(sinks.enableSink, { guard, name: text });
export const disableSink = operation(sinks.disableSink, { guard, name: text });
export const flushSinks = operation(flushing.flushSinks, { guard, names: optional(texts) });
