import { endLikeChild, signalForwarder } from '../../child-signals.js';
import type { CommandSpec } from '../../command.js';
import { io } from '../../streams.js';

export const acpCommand: CommandSpec<{ agent?: string; record?: boolean }> = {
  name: 'acp',
  args: '<agent...>',
  summary: 'Stand between an ACP client and its agent, recording and restoring the conversation',
  examples: [
    'session-guard acp -- gemini --acp',
    "acpx --agent 'session-guard acp -- my-agent' sessions new",
  ],
  options: [
    { flags: '--agent <name>', description: 'the name under which its work is recorded' },
    { flags: '--no-record', description: "leave the recording to the agent's own hooks" },
  ],
  passThrough: true,
  async run({ guard, args, options }) {
    const { acp } = await import('../../../acp/run.js');
    // A client that has gone must not end this process before the turn is saved.
    io().stdout.removeAllListeners('error');
    io().stderr.on('error', () => {});
    const ending = await acp(guard, args, {
      agent: options.agent,
      record: options.record,
      input: io().stdin,
      output: io().stdout,
      onSpawn: signalForwarder(),
    });
    return endLikeChild(ending);
  },
};
