import { status as readStatus, type Status } from '../../insight/status.js';
import { sessionJson } from '../../sessions/session.js';
import { statusScreen } from '../cli/views/status.js';
import { operation } from '../define.js';
import { option } from '../fields.js';

export const status = operation(readStatus, {
  name: 'status',
  summary: 'Show the active session, who is in it, and what to do next',
  examples: ['session-guard status', 'session-guard status --json | jq -r .active.session_id'],
  config: 'lenient',
  fields: {
    watch: option('--watch', "stay on screen, with each agent's state, task and uncommitted lines"),
  },
  async run({ guard, input, terminal }) {
    if (input.watch) return (await import('../cli/watch-agents.js')).watchAgents(guard, terminal);
    const current = readStatus(guard);
    return { json: statusJson(current), text: () => statusScreen(current, guard.now(), terminal.paint) };
  },
  tool: {
    name: 'status',
    description: 'Shows the active session, its agents and their claims.',
    exposes: [],
    run: (guard) => statusJson(readStatus(guard)),
  },
});

function statusJson({ active, previous, ...rest }: Status): object {
  return {
    active: active ? sessionJson(active) : null,
    ...rest,
    previous: previous && sessionJson(previous),
  };
}
