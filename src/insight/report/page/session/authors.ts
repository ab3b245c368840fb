// Agents under the names of their tasks, and how sure the record is of an author.
import type { PageAuthor } from '../../changed-files.js';
import type { Work } from '../../work.js';
import { h } from '../dom.js';

export type Agents = Work['agents'];

const MOST_TAGS = 3;
const EXPLANATIONS: Record<PageAuthor['certainty'], string> = {
  named: 'The call named this file.',
  observed: "The file changed while only this agent's command ran. It may be a person's save.",
  shared: "Several agents' commands were running, and none named the file.",
  outside: 'No tool call was running. It may be an editor or a background job.',
};

/** Its task where the report holds it, or else its label or its id. */
export function titleOf(agents: Agents, name: string): string {
  const agent = agents.find((other) => other.name === name);
  return agent?.task ?? agent?.label ?? name;
}

export function authorTags(authors: PageAuthor[], agents: Agents, shownAs: 'task' | 'id'): HTMLElement {
  return h(
    'span.authors',
    {},
    authors.slice(0, MOST_TAGS).map((author) => authorTag(author, agents, shownAs)),
    authors.length > MOST_TAGS && h('span.quiet', {}, `+${authors.length - MOST_TAGS}`),
  );
}

/** Whether one of the authors is this agent or a subagent of it. */
export function includesAgent(authors: PageAuthor[], agents: Agents, name: string): boolean {
  const family = [name, ...agents.flatMap((agent) => (agent.parent === name ? agent.name : []))];
  return authors.some((author) => author.agents.some((one) => family.includes(one)));
}

/** `shownAs` is `id` where a prompt stands next to the tag, and the task would repeat it. */
export function authorTag(
  { agents: names, certainty, isPerson }: PageAuthor,
  agents: Agents,
  shownAs: 'task' | 'id',
): HTMLElement {
  if (isPerson) return h('span.author', {}, h('i.dot'), h('span', {}, 'a person or script'));
  const [only] = certainty === 'shared' ? [] : names;
  const doubt = { named: '', observed: 'likely', shared: `one of ${names.join(', ')}`, outside: '' }[
    certainty
  ];
  const title = [only, only && titleOf(agents, only), EXPLANATIONS[certainty]];
  return h(
    'span.author',
    { title: [...new Set(title)].filter(Boolean).join('\n') },
    only ? dot(agents, only) : h('i.dot'),
    h('span', {}, only && shownAs === 'task' ? titleOf(agents, only) : (only ?? 'unknown')),
    doubt && h('em', {}, doubt),
  );
}

/** Tasks' names are long and get cut, so a colour helps to follow one agent down the page. */
export function dot(agents: Agents, name: string): HTMLElement {
  const index = agents.findIndex((agent) => agent.name === name);
  // Steps of the golden angle keep any number of hues apart.
  const color = index < 0 ? 'var(--quiet)' : `oklch(0.66 0.14 ${265 + index * 137.5})`;
  return h('i.dot', { style: { background: color, borderColor: color } });
}
