// The cmdlets that remove, move, copy and make files and folders.
import path from 'node:path';
import { AGENT_MARKERS } from '../../hosts/registry.js';
import { makeFolder, removePath, writeFile } from '../changes.js';
import { copy, move } from '../programs/copy.js';
import { removeIfEmpty } from '../programs/files.js';
import { isKnown, UNKNOWN } from '../unknown.js';
import { type Cmdlet, type CmdletCall, cmdlet, FILTERED_PATHS, PATHS } from './cmdlet.js';
import { fileOutcome, type Outcome } from './outcome.js';
import { filePath, matchesAny, nameFilter, pathsOf } from './paths.js';
import { assign } from './values.js';

export const ITEM_CMDLETS: Cmdlet[] = [
  cmdlet('remove-item|ri|rm|del|erase|rd|rmdir path', `${FILTERED_PATHS} recurse`, removeItem),
  cmdlet('move-item|mi|mv|move path destination', `${FILTERED_PATHS} destination= passthru`, moveItem),
  cmdlet('rename-item|rni|ren path newname', `${PATHS} newname= force passthru`, renameItem),
  cmdlet(
    'copy-item|cpi|cp|copy path destination',
    `${FILTERED_PATHS} destination= recurse container passthru`,
    copyItem,
  ),
  cmdlet('new-item|ni|mkdir|md path', 'path= name= itemtype|type= value|target= force', newItem),
];

function removeItem(call: CmdletCall): void {
  const { parameters, shell } = call;
  removeVariables(call);
  const passes = nameFilter(parameters);
  const selects = ['filter', 'include', 'exclude'].some(parameters.has);
  for (const file of pathsOf(call)) {
    if (parameters.has('recurse') && selects) removeSelected(file, call);
    else if (parameters.has('recurse')) removePath(shell, file);
    else if (passes(file)) removeIfEmpty(shell, file);
  }
}

/**
 * With `-Recurse` the filters apply at every depth. `-Exclude` spares less than it seems to: an excluded folder is
 * emptied, and an excluded file goes with the folder that holds it.
 */
function removeSelected(start: string, { parameters, shell }: CmdletCall): void {
  const passes = nameFilter(parameters);
  const selected = shell.disk.topmost(shell.resolve(start), (entry) => passes(entry.path));
  for (const entry of selected) removePath(shell, entry.path);
}

/** `Remove-Item Env:NAME` is PowerShell's `unset`. */
function removeVariables({ parameters, shell }: CmdletCall): void {
  for (const text of parameters.get('path') ?? parameters.get('literalpath') ?? []) {
    const [, name] = /^env:[\\/]?(.+)$/is.exec(text) ?? [];
    if (name === undefined) continue;
    if (!isKnown(name)) shell.unset(name);
    for (const match of [name, ...AGENT_MARKERS.filter(matchesAny([name]))])
      assign(`env:${match}`, [], shell);
  }
}

function destinationOf({ parameters, shell }: CmdletCall): string {
  return filePath(parameters.get('destination')?.[0] ?? '.', shell);
}

function moveItem(call: CmdletCall): void {
  // Outside Windows, `mv` is the system's own, which replaces a file unasked.
  const options = call.parameters.has('force') || call.name === 'mv' ? [] : ['--no-clobber'];
  for (const source of pathsOf(call).filter(nameFilter(call.parameters))) {
    move([...options, '--', source, destinationOf(call)], call.shell);
  }
}

function renameItem(call: CmdletCall): void {
  const { parameters, shell } = call;
  const name = path.posix.basename(filePath(parameters.get('newname')?.[0] ?? UNKNOWN, shell));
  for (const source of pathsOf(call)) {
    const target = isKnown(name) ? `${path.dirname(source)}/${name}` : UNKNOWN;
    move(['--no-clobber', '--no-target-directory', '--', source, target], shell);
  }
}

function copyItem(call: CmdletCall): void {
  const { parameters, shell } = call;
  const destination = destinationOf(call);
  for (const source of pathsOf(call).filter(nameFilter(parameters))) {
    if (parameters.has('recurse') || shell.kindOf(source) !== 'directory') {
      copy(['--recursive', '--', source, destination], shell);
    } else {
      makeFolder(shell, shell.kindOf(destination) ? `${destination}/${path.basename(source)}` : destination);
    }
  }
}

function newItem({ name: typed, parameters, shell, input }: CmdletCall): Outcome {
  const [name] = parameters.get('name') ?? [];
  const type =
    parameters.get('itemtype')?.[0]?.toLowerCase() || (typed.startsWith('m') ? 'directory' : 'file');
  const text = 'file'.startsWith(type) ? (parameters.get('value') ?? input?.values ?? []).join(' ') : UNKNOWN;
  const files = (parameters.get('path') ?? (name ? ['.'] : [])).map((place) =>
    filePath(name ? `${place}/${name}` : place, shell),
  );
  for (const file of files) {
    if ('directory'.startsWith(type)) makeFolder(shell, file);
    else if (parameters.has('force') || !shell.kindOf(file)) writeFile(shell, file, text);
  }
  return fileOutcome(files, shell);
}
