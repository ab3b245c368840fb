// The cmdlets that change the current folder, or give paths for other commands to act on.
import path from 'node:path';
import { BOUNDS } from '../bounds.js';
import { UNKNOWN } from '../unknown.js';
import { type Cmdlet, type CmdletCall, cmdlet, FILTERED_PATHS, PATHS } from './cmdlet.js';
import { booleanOutcome, fileOutcome, type Outcome, outcomeOf } from './outcome.js';
import { filePath, nameFilter, pathsOf, showsDotFiles } from './paths.js';

export const LOCATION_CMDLETS: Cmdlet[] = [
  cmdlet('set-location|sl|cd|chdir path', `${PATHS} passthru`, (call) => goTo(pathsOf(call, ['~']), call)),
  cmdlet('push-location|pushd path', `${PATHS} passthru`, pushLocation),
  cmdlet('pop-location|popd', 'passthru', (call) => goTo([call.shell.folderStack.pop() ?? UNKNOWN], call)),
  cmdlet('get-location|gl|pwd', '', ({ shell }) => outcomeOf(shell.cwd)),
  cmdlet(
    'join-path path childpath additionalchildpath',
    'path= childpath= additionalchildpath= resolve',
    joinPath,
  ),
  cmdlet('test-path path', PATHS, testPath),
  cmdlet('get-item|gi|resolve-path|rvpa path', FILTERED_PATHS, (call) =>
    fileOutcome(pathsOf(call).filter(nameFilter(call.parameters)), call.shell),
  ),
  cmdlet(
    'get-childitem|gci|ls|dir path filter',
    `${FILTERED_PATHS} recurse|s|r directory|ad file|af`,
    getChildItem,
  ),
];

function goTo([target, ...others]: string[], { shell }: CmdletCall): Outcome {
  const isCertain = target !== undefined && others.length === 0 && !/^[-+]$/.test(target);
  const folder = shell.resolve(isCertain ? target : UNKNOWN);
  const ok = shell.disk.has(folder, 'directory');
  if (ok !== false) shell.cwd = folder;
  return { ok, values: [] };
}

function pushLocation(call: CmdletCall): Outcome {
  call.shell.folderStack.push(call.shell.cwd);
  return goTo(pathsOf(call, ['.']), call);
}

function joinPath({ parameters: { get } }: CmdletCall): Outcome {
  const children = [...(get('childpath') ?? [UNKNOWN]), ...(get('additionalchildpath') ?? [])];
  return outcomeOf(...(get('path') ?? [UNKNOWN]).map((parent) => [parent, ...children].join('/')));
}

function testPath(call: CmdletCall): Outcome {
  const [file, ...others] = pathsOf(call);
  const { shell } = call;
  return booleanOutcome(file && others.length === 0 ? shell.disk.has(shell.resolve(file)) : undefined);
}

function getChildItem(call: CmdletCall): Outcome {
  const { parameters, shell } = call;
  const passes = nameFilter(parameters);
  const recurse = parameters.has('recurse');
  const unwanted = parameters.has('file') ? 'directory' : parameters.has('directory') ? 'file' : undefined;
  const named = (parameters.get('path') ?? []).map((text) => filePath(text, shell));
  // With `-Recurse`, a wildcard at the end of a path is tried at every depth, which is not followed here.
  if (recurse && named.some((text) => /[*?[]/.test(path.basename(text).replace(/^\*$/, '')))) {
    return fileOutcome([UNKNOWN], call.shell);
  }
  const found: string[] = [];
  for (const start of pathsOf(call, ['.'])) {
    // A folder that a wildcard matched is listed itself. One that was named is entered.
    const isMatch = parameters.has('path') && !named.includes(start);
    shell.disk.walk(shell.resolve(start), BOUNDS.walk, ({ path: file, kind, depth }) => {
      if (depth === 0 && kind === 'directory' && (recurse || !isMatch)) return undefined;
      if (depth > 0 && path.basename(file).startsWith('.') && !showsDotFiles(parameters.has('force')))
        return 'prune';
      const isIncluded = recurse || depth === 0 || !parameters.has('include');
      if (kind !== unwanted && isIncluded && passes(file)) found.push(file);
      return recurse ? undefined : 'prune';
    });
  }
  return fileOutcome(found, call.shell);
}
