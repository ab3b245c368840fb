// The commands that go on recording conversations until they are stopped.
import * as transcripts from '../../history/sync.js';
import { oneLine, plural } from '../../lib/text.js';
import { acp as relay } from '../acp/run.js';
import { syncText } from '../cli/views/history.js';
import { operation } from '../define.js';
import { argument, callback, option, satisfying, signal, texts } from '../fields.js';

const stream = satisfying('a stream', (value) => typeof Object(value).on === 'function');

export const watch = operation(transcripts.watch, {
  name: 'watch',
  summary: "Record transcripts as they are written; by default, this workspace's",
  examples: ['session-guard watch', 'session-guard watch ~/.openclaw/agents/main/sessions --json'],
  parameters: { paths: argument('[path...]', texts) },
  options: { signal, onPass: callback },
  run({ guard, input, terminal }) {
    let isFirstPass = true;
    const onPass = (report: transcripts.SyncReport): void => {
      const lines = isFirstPass
        ? [`${syncText(report)} Watching for more; stop with Ctrl-C.`]
        : report.conversations.map(
            ({ conversation, added }) => `${oneLine(conversation, 200)}: ${plural(added, 'new message')}`,
          );
      isFirstPass = false;
      if (terminal.json) terminal.printJson({ ok: true, ...report });
      else terminal.write(`${lines.join('\n')}\n`);
    };
    return terminal.untilStopped((signal) => transcripts.watch(guard, input.paths, { signal, onPass }));
  },
});

export const acp = operation(relay, {
  name: 'acp',
  summary: 'Proxy between an ACP client and its agent, recording and restoring the conversation',
  examples: [
    'session-guard acp -- gemini --acp',
    "acpx --agent 'session-guard acp -- my-agent' sessions new",
  ],
  passThrough: true,
  parameters: { argv: argument('<agent...>', texts) },
  options: {
    input: stream,
    output: stream,
    agent: option('--agent <name>', 'the name under which its work is recorded'),
    record: option('--no-record', "leave the recording to the agent's own hooks"),
    onSpawn: callback,
  },
  run({ guard, input: { argv, agent, record }, terminal }) {
    const { stdin, stdout, stderr } = terminal.io;
    // A client that has gone must not end this process before the turn is saved.
    stdout.removeAllListeners('error');
    stderr.on('error', () => {});
    return terminal.superviseChild((onSpawn) =>
      relay(guard, argv, { agent, record, input: stdin, output: stdout, onSpawn }),
    );
  },
});
