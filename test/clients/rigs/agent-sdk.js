import { CLIENTS_FOLDER } from '../../support/clients.js';
import { PACKAGE } from '../../support/scratch.js';
import { claude } from './claude.js';

export const SDK = `${CLIENTS_FOLDER}/@anthropic-ai/claude-agent-sdk`;

const PLAIN = 'for await (const message of query({ prompt, options }));';

/**
 * Runs `program` as a user's module, in a process of its own. It is given `sdk`, the guarded `query`, `prompt`,
 * `options` and `agentSdkHooks`. By default the client loads no settings, and so no installed hook.
 */
async function run(box, { prompt = 'SCRIPT:main', program = PLAIN, settingSources = [], env, scripts }) {
  const model = await claude.prepare(box, { scripts });
  const allowedTools = ['Bash', 'Read', 'Write', 'Edit', 'Agent'];
  const file = box.write(
    `${box.base}/program.mjs`,
    `import * as sdk from ${JSON.stringify(`${SDK}/sdk.mjs`)};
import { agentSdkHooks, guardQuery } from ${JSON.stringify(`${PACKAGE}/dist/lib/index.js`)};
const query = guardQuery(sdk.query);
const prompt = ${JSON.stringify(prompt)};
const options = ${JSON.stringify({ cwd: box.root, permissionMode: 'acceptEdits', allowedTools, settingSources })};
${program}
`,
  );
  return { ...model, ...(await box.run('node', [file], { cwd: box.base, env: { ...model.env, ...env } })) };
}

export const agentSdk = { ...claude, run };
