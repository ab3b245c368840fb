import { setTimeout as sleep } from 'node:timers/promises';
import { listJournals } from '../../src/history/journal/files.js';
import { readJournal } from '../../src/history/journal/reader.js';
import { claudeAgent } from './hook.js';
import { appendLines, claudeLine } from './transcripts.js';

/** A Claude Code agent that also keeps its transcript. Words are filed by time, so each step takes a moment. */
export function talkingAgent(box, { id, conversation = 'main', ...options } = {}) {
  const agent = claudeAgent(box, { id, conversation, ...options });
  const base = `${box.home}/.claude/projects/ws/${conversation}`;
  const file = id ? `${base}/subagents/agent-${id}.jsonl` : `${base}.jsonl`;
  const say = async (role, text) => {
    await sleep(3);
    appendLines(file, claudeLine(role, text, { sessionId: conversation, agentId: id, cwd: box.root }));
    await sleep(3);
  };
  return {
    ...agent,
    says: (text) => say('assistant', text),
    async begins(prompt) {
      await say('user', prompt);
      return agent.event(id ? 'SubagentStart' : 'UserPromptSubmit', { prompt });
    },
    async ends(reply) {
      await say('assistant', reply);
      return agent.event(id ? 'SubagentStop' : 'Stop', {
        last_assistant_message: reply,
        agent_transcript_path: file,
      });
    },
  };
}

/** Every journalled text, sorted, by the id of its session or `unfiled`. */
export function wordsBySession(box) {
  const words = {};
  for (const file of listJournals(box.guard().workspace)) {
    const key = file.session?.id ?? 'unfiled';
    words[key] = [...(words[key] ?? []), ...[...readJournal(file)].map(({ message }) => message.text)].sort();
  }
  return words;
}
