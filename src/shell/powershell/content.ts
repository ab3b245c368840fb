// The cmdlets that write text to files.
import { openFile } from '../changes.js';
import { UNKNOWN } from '../unknown.js';
import { type Cmdlet, type CmdletCall, cmdlet, FILTERED_PATHS } from './cmdlet.js';
import { type Outcome, outcomeOf, printedText } from './outcome.js';
import { nameFilter, pathsOf } from './paths.js';

const CONTENT = `${FILTERED_PATHS} value= passthru nonewline encoding= asbytestream`;
const OUTPUT = 'path|filepath= literalpath|pspath|lp= inputobject= append encoding=';

export const CONTENT_CMDLETS: Cmdlet[] = [
  cmdlet('set-content|sc path value', CONTENT, (call) => write(call, textOf(call, 'value'), false)),
  cmdlet('add-content|ac path value', CONTENT, (call) => write(call, textOf(call, 'value'), true)),
  cmdlet('clear-content|clc path', FILTERED_PATHS, (call) => write(call, '', false)),
  cmdlet('out-file path encoding', `${OUTPUT} force noclobber|nooverwrite width= nonewline`, outFile),
  cmdlet('tee-object|tee path', `${OUTPUT} variable=`, teeObject),
];

function outFile(call: CmdletCall): void {
  write(call, textOf(call, 'inputobject'), call.parameters.has('append'));
}

function teeObject(call: CmdletCall): Outcome | undefined {
  outFile(call);
  return call.input;
}

function textOf({ parameters, input }: CmdletCall, parameter: string): string {
  const given = parameters.get(parameter);
  const source = given ? outcomeOf(...given) : input;
  const isPlain = /^(?:utf-?8|ascii)/i.test(parameters.get('encoding')?.[0] ?? 'utf8');
  if (!source || source.areFiles || !isPlain || parameters.has('asbytestream')) return UNKNOWN;
  return parameters.has('nonewline') ? source.values.join('') : printedText(source);
}

function write(call: CmdletCall, text: string, append: boolean): void {
  const { parameters, shell, input } = call;
  // Text from the pipeline is what to write. Only file objects can say where.
  const takesFiles = input?.areFiles && !call.name.startsWith('tee');
  const files = pathsOf(takesFiles ? call : { ...call, input: undefined });
  for (const file of files.filter(nameFilter(parameters))) {
    if (append || !parameters.has('noclobber') || !shell.kindOf(file)) openFile(shell, file, append)(text);
  }
}
