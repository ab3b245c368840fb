// Agents under the names of their tasks, and how sure the record is of an author.
import type { PageAuthor } from '../../changed-files.js';
import type { Agents } from '../data.js';
import { type Child, h } from '../dom.js';
import { view } from '../view.js';

const MAX_TAGS = 3;
const EXPLANATIONS: Record<PageAuthor['certainty'], string> = {
  named: 'The call named this file.',
  observed: "The file changed while only this agent's command ran. It may be a person's save.",
  shared: "Several agents' commands were running, and none named the file.",
  outside: 'No tool call was running. It may be an editor or a background job.',
};

/** Its task where the report holds it, or else its label or its id. */
function titleOf(agents: Agents, name: string): string {
  const agent = agents.find((other) => other.name === name);
  return agent?.task ?? agent?.label ?? name;
}

/** Whether this is the chosen agent or one of its subagents. */
export function isChosen(agents: Agents, one: string | undefined): boolean {
  return one === view.agent || agents.some(({ name, parent }) => name === one && parent === view.agent);
}

export function agentTitle(agents: Agents, name: string, title = titleOf(agents, name)): Child {
  return h('span.task', dot(agents, name), h('b', title));
}

/** `shownAs` is `id` where a prompt stands next to the tags, and the task would repeat it. */
export function authorTags(authors: PageAuthor[], agents: Agents, shownAs: 'task' | 'id'): HTMLElement {
  const tags = authors.slice(0, MAX_TAGS).map(({ agents: names, certainty, isPerson }) => {
    if (isPerson) return h('span.author', h('i.dot'), h('span', 'a person or script'));
    const [only] = certainty === 'shared' ? [] : names;
    const task = only && titleOf(agents, only);
    const doubt =
      certainty === 'shared' ? `one of ${names.join(', ')}` : certainty === 'observed' && 'likely';
    return h(
      'span.author',
      { title: [...new Set([only, task, EXPLANATIONS[certainty]])].filter(Boolean).join('\n') },
      only ? dot(agents, only) : h('i.dot'),
      h('span', (shownAs === 'task' ? task : only) ?? 'unknown'),
      doubt && h('em', doubt),
    );
  });
  return h(
    'span.authors',
    tags,
    authors.length > MAX_TAGS && h('span.quiet', `+${authors.length - MAX_TAGS}`),
  );
}

/** Tasks' names are long and get cut, so a colour helps to follow one agent down the page. */
function dot(agents: Agents, name: string): HTMLElement {
  const index = agents.findIndex((agent) => agent.name === name);
  // Steps of the golden angle keep any number of hues apart.
  const color = index < 0 ? 'var(--quiet)' : `oklch(0.66 0.14 ${265 + index * 137.5})`;
  return h('i.dot', { style: { background: color, borderColor: color } });
}
