// Where the protocol's section goes, given that one file of instructions can import another.
import path from 'node:path';
import type { WiredHost } from '../../hosts/host.js';
import { WIRED_HOSTS } from '../../hosts/registry.js';
import { ignoringErrors } from '../../lib/errors.js';
import { physicalPath, within } from '../../workspace/paths.js';
import { addSection, PROTOCOL, PROTOCOL_HEADING, removeSection } from '../edit/section.js';
import { withLineEnds } from '../edit/text-file.js';
import { type Plan, sameBytes } from '../plan.js';

/** Clients follow a chain of imports at least this far. */
const MAX_HOPS = 4;
/** An `@` in code or in a comment imports nothing. */
const CODE_OR_COMMENT =
  /^ {0,3}(```|~~~)[\s\S]*?(?:^ {0,3}\1|(?![\s\S]))|<!--[\s\S]*?(?:-->|(?![\s\S]))|`[^`\n]*`/gm;

/** Makes sure that the client reads the protocol exactly once: from `file`, or from a file that it imports. */
export function addProtocol(plan: Plan, host: WiredHost, file: string): void {
  placeProtocol(plan, host, file);
  // A file that imports this one needs no copy of its own.
  for (const other of WIRED_HOSTS) {
    const name = other.wiring.instructions[plan.target.scope];
    if (other === host || !other.wiring.expandsImports || !name) continue;
    const importer = plan.target.locate(other, name);
    const text = textOf(plan, importer);
    if (text.includes(PROTOCOL.begin) && importsProtocol(plan, importer, text))
      placeProtocol(plan, other, importer);
  }
  // A copy that this same plan added and took out again is no change.
  const changes = plan.steps.filter((step) => step.kind !== 'write' || !sameBytes(step.before, step.after));
  plan.steps.splice(0, plan.steps.length, ...changes);
}

function placeProtocol(plan: Plan, host: WiredHost, file: string): void {
  plan.edit(file, (text) => {
    const ourImport = importFor(plan, host, text);
    const imported =
      host.wiring.expandsImports && importsProtocol(plan, file, `${withoutOurSection(text)}\n${ourImport}`);
    const body = [ourImport, imported ? '' : PROTOCOL.body].filter(Boolean).join('\n\n');
    return body ? addSection(text, { ...PROTOCOL, body }) : removeSection(text, PROTOCOL);
  });
}

/** Creating the client's own file would stop it reading its fallback file. Returns an import of that, if it is needed. */
function importFor(plan: Plan, host: WiredHost, text: string): string {
  const name = host.wiring.fallbackInstructions;
  if (!name || plan.target.scope === 'user') return '';
  const file = plan.target.locate(host, name);
  const isNeeded = withoutOurSection(text)
    ? withLineEnds(text).includes(`${PROTOCOL.begin}\n@${name}`)
    : plan.attempt(file, () => withoutOurSection(plan.readText(physicalPath(file)) ?? ''));
  return isNeeded ? `@${name}` : '';
}

function withoutOurSection(text: string): string {
  return removeSection(text, PROTOCOL).trim();
}

/** Whether `text`, as the contents of `file`, leads to another file that holds the protocol. */
function importsProtocol(plan: Plan, file: string, text: string): boolean {
  // A map's iterator also visits what is added meanwhile, so this search is breadth first.
  const hopsTo = new Map([[physicalPath(file), 0]]);
  for (const [reached, hops] of hopsTo) {
    const contents = hops === 0 ? text : textOf(plan, reached);
    if (hops > 0 && contents.includes(PROTOCOL.begin) && contents.includes(PROTOCOL_HEADING)) return true;
    for (const imported of hops < MAX_HOPS ? importsOf(hops === 0 ? file : reached, contents) : []) {
      if (!hopsTo.has(imported) && within(plan.target.base, imported) !== undefined)
        hopsTo.set(imported, hops + 1);
    }
  }
  return false;
}

function importsOf(file: string, text: string): string[] {
  const names = text.replace(CODE_OR_COMMENT, ' ').match(/(?<!\S)@[\w./-]{1,200}\.md(?!\S)/gi) ?? [];
  return [...new Set(names)].map((name) => physicalPath(path.resolve(path.dirname(file), name.slice(1))));
}

/** Empty if the file cannot be read. That is not reported, since this plan does not edit it. */
function textOf(plan: Plan, file: string): string {
  return ignoringErrors(() => plan.readText(physicalPath(file))) ?? '';
}
