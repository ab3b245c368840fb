// Where the protocol's section goes, given that one file of instructions can import another.
import path from 'node:path';
import type { WiredHost } from '../../hosts/host.js';
import { WIRED_HOSTS } from '../../hosts/registry.js';
import { physicalPath, within } from '../../workspace/paths.js';
import { addSection, PROTOCOL, PROTOCOL_HEADING, removeSection } from '../edit/section.js';
import { withLineEnds } from '../edit/text-file.js';
import { type Plan, sameBytes } from '../plan.js';

/** Clients follow a chain of imports at least this far. */
const MOST_HOPS = 4;
/** An `@` in code or in a comment imports nothing. */
const CODE_OR_COMMENT =
  /^ {0,3}(```|~~~)[\s\S]*?(?:^ {0,3}\1|(?![\s\S]))|<!--[\s\S]*?(?:-->|(?![\s\S]))|`[^`\n]*`/gm;

/** Makes sure that the client reads the protocol exactly once: from `file`, or from a file that it imports. */
export function addProtocol(plan: Plan, host: WiredHost, file: string): void {
  placeProtocol(plan, host, file);
  // A file that imports this one needs no copy of its own.
  for (const other of WIRED_HOSTS.filter(
    ({ name, wiring }) => name !== host.name && wiring.lookup.expandsImports,
  )) {
    for (const item of other.wiring.plan({ scope: plan.target.scope, hookLine: '' })) {
      const importer = plan.target.locate(other.name, item.file);
      if (item.kind !== 'section' || !textOf(plan, importer).includes(PROTOCOL.begin)) continue;
      if (importsProtocol(plan, importer, textOf(plan, importer))) placeProtocol(plan, other, importer);
    }
  }
  // A copy that this same plan added and took out again is no change.
  const changes = plan.steps.filter((step) => step.kind !== 'write' || !sameBytes(step.before, step.after));
  plan.steps.splice(0, plan.steps.length, ...changes);
}

function placeProtocol(plan: Plan, host: WiredHost, file: string): void {
  plan.edit(file, (text) => {
    const ourImport = importFor(plan, host, text);
    const imported =
      host.wiring.lookup.expandsImports &&
      importsProtocol(plan, file, `${withoutOurSection(text)}\n${ourImport}`);
    const body = [ourImport, imported ? '' : PROTOCOL.body].filter(Boolean).join('\n\n');
    return body ? addSection(text, { ...PROTOCOL, body }) : removeSection(text, PROTOCOL);
  });
}

/** Creating the client's own file would stop it reading its fallback file. Returns an import of that, if it is needed. */
function importFor(plan: Plan, host: WiredHost, text: string): string {
  const { fallbackInstructions: name } = host.wiring.lookup;
  if (!name || plan.target.scope === 'user') return '';
  if (withoutOurSection(text) !== '')
    return withLineEnds(text).includes(`${PROTOCOL.begin}\n@${name}`) ? `@${name}` : '';
  const file = plan.target.locate(host.name, name);
  return plan.attempt(file, () => withoutOurSection(plan.readText(physicalPath(file)) ?? ''))
    ? `@${name}`
    : '';
}

function withoutOurSection(text: string): string {
  return removeSection(text, PROTOCOL).trim();
}

/** Whether `text`, as the contents of `file`, leads to another file that holds the protocol. */
function importsProtocol(plan: Plan, file: string, text: string): boolean {
  const seen = new Set([physicalPath(file)]);
  let reached = importsOf(file, text);
  for (let hop = 0; hop < MOST_HOPS; hop++) {
    const next: string[] = [];
    for (const imported of reached) {
      if (seen.has(imported) || within(plan.target.base, imported) === undefined) continue;
      seen.add(imported);
      const contents = textOf(plan, imported);
      if (contents.includes(PROTOCOL.begin) && contents.includes(PROTOCOL_HEADING)) return true;
      for (const further of importsOf(imported, contents)) next.push(further);
    }
    reached = next;
  }
  return false;
}

function importsOf(file: string, text: string): string[] {
  const names = text.replace(CODE_OR_COMMENT, ' ').match(/(?<!\S)@[\w./-]{1,200}\.md(?!\S)/gi) ?? [];
  return [...new Set(names)].map((name) => physicalPath(path.resolve(path.dirname(file), name.slice(1))));
}

/** Empty if the file cannot be read. That is not reported, since this plan does not edit it. */
function textOf(plan: Plan, file: string): string {
  try {
    return plan.readText(physicalPath(file)) ?? '';
  } catch {
    return '';
  }
}
