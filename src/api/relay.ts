import * as proxying from '../guard/acp.js';
import * as sinks from '../guard/sinks.js';
import * as flushing from '../history/sinks/flush.js';
import { operation } from './operation.js';

export type { SinkConfig } from '../core/sink-config.js';
export type { AcpOptions } from '../guard/acp.js';
export type { SinkStatus } from '../guard/sinks.js';
export type { SinkReport } from '../history/sinks/flush.js';
export type { SinkRecord } from '../history/sinks/record.js';

export const acp = operation(proxying.acp);
export const listSinks = operation(sinks.listSinks);
export const enableSink = operation(sinks.enableSink);
export const disableSink = operation(sinks.disableSink);
export const flushSinks = operation(flushing.flushSinks);
