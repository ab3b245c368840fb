// Holds each client's own names for its events and tools against our table. A new one fails here until somebody has
// put it in the table, or in `unused-names.json` because it changes no file and tells nothing that the guard needs.
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { CLIENTS } from '../../src/hosts/registry.js';
import { CLIENTS_FOLDER } from '../support/clients.js';
import { scratch } from '../support/scratch.js';
import { codex } from './rigs/codex.js';
import { copilot, copilotWithPatches } from './rigs/copilot.js';
import { opencode, opencode2, opencode2WithPatches, opencodeWithPatches } from './rigs/opencode.js';

const UNUSED = JSON.parse(fs.readFileSync(new URL('unused-names.json', import.meta.url), 'utf8'));

/** The text of each of the packages' files whose path under `folder` matches. */
function textsIn(folder, pattern) {
  return fs
    .readdirSync(`${CLIENTS_FOLDER}/${folder}`, { recursive: true })
    .filter((file) => pattern.test(file))
    .map((file) => fs.readFileSync(`${CLIENTS_FOLDER}/${folder}/${file}`, 'latin1'));
}

/** The first group of each match. With several patterns, each is applied to what the one before found. */
function find(texts, ...patterns) {
  return patterns.reduce(
    (found, pattern) => found.flatMap((text) => [...text.matchAll(pattern)].map((match) => match[1])),
    texts,
  );
}

/** For a client that ships no list: the tools that it offers the model. */
async function offeredBy(...rigs) {
  const names = [];
  for (const rig of rigs) {
    const { requests, saw } = await rig.run(scratch({ git: true }), { scripts: { main: [] } });
    const { tools } = requests.find(({ script }) => script).body;
    names.push(...tools.map((tool) => tool.name ?? tool.function?.name ?? tool.type));
    // OpenCode 2 lists in its system prompt the tools that only a script can call.
    names.push(
      ...find([saw('main', 0)], /^ *- tools\.([\w.]+)\(/gm).map((name) => name.replaceAll('.', '_')),
    );
  }
  return names;
}

const copilotVersion = () =>
  JSON.parse(fs.readFileSync(`${CLIENTS_FOLDER}/@github/copilot/package.json`, 'utf8')).version;
const renamed = (names, aliases) => names.map((name) => aliases[name] ?? name);
const pascalCase = (name) => name.replace(/(?:^|-)(\w)/g, (_, letter) => letter.toUpperCase());
const EVENT_ENUM = /HookEventName\d*\["(\w+)"\]/g;

/** Each gives the names as a hook is told them. */
const VOCABULARIES = {
  claude() {
    const types = textsIn('@anthropic-ai/claude-agent-sdk', /^sdk(-tools)?\.d\.ts$/);
    return {
      events: find(types, /const HOOK_EVENTS: readonly \[(.*)\]/g, /'(\w+)'/g),
      tools: find(types, /type ToolInputSchemas =([^;]*)/g, /\b(?:File)?(\w+)Input\b/g),
    };
  },
  codex: async () => ({
    events: find(textsIn('@openai', /bin\/codex$/), /"title": "([a-z-]+)\.command\.input"/g).map(pascalCase),
    tools: renamed(await offeredBy(codex), { exec_command: 'Bash' }),
  }),
  gemini() {
    const code = textsIn('@google/gemini-cli/bundle', /^chunk-\w+\.js$/);
    return { events: find(code, EVENT_ENUM), tools: find(code, /^var \w+_TOOL_NAME = "(\w+)"/gm) };
  },
  qwen() {
    const code = textsIn('@qwen-code/qwen-code/chunks', /^chunk-\w+\.js$/);
    return {
      events: find(code, EVENT_ENUM),
      tools: find(code, /^var ToolNames = \{(.*?)^\}/gms, /: "(\w+)"/g),
    };
  },
  pi() {
    const types = textsIn(
      '@earendil-works/pi-coding-agent/dist/core',
      /(extensions\/types|tools\/index)\.d\.ts$/,
    );
    return {
      events: find(types, /\bon\(event: "(\w+)"/g),
      tools: find(types, /type ToolName = (.*)/g, /"(\w+)"/g),
    };
  },
  async copilot() {
    const tools = await offeredBy(copilot, copilotWithPatches);
    // The program has unpacked its schemas by now. Another test's may still be unpacking in a folder beside them.
    const schemas = textsIn(
      `.cache/copilot/pkg/${process.platform}-${process.arch}/${copilotVersion()}/schemas`,
      /^api\.schema\.json$/,
    );
    const events = find(schemas, /"HookType": \{[^[]*\[([^\]]*)/g, /"(\w+)"/g).map(pascalCase);
    return {
      events: renamed(events, { UserPromptSubmitted: 'UserPromptSubmit', AgentStop: 'Stop' }),
      tools: renamed(tools, {
        bash: 'Bash',
        view: 'Read',
        create: 'Write',
        edit: 'Edit',
        apply_patch: 'Edit',
      }),
    };
  },
  // Its packages hold no list of events.
  opencode: async () => ({
    tools: await offeredBy(opencode, opencodeWithPatches, opencode2, opencode2WithPatches),
  }),
};

test.for(Object.keys(VOCABULARIES))('every event and tool of %s is classified', async (name) => {
  const { hooks } = CLIENTS.find((client) => client.name === name);
  const theirs = await VOCABULARIES[name]();
  for (const [kind, names] of Object.entries(theirs)) {
    const known = [...Object.keys(hooks[kind]), ...UNUSED[name][kind]];
    expect(names.length, `its list of ${kind} was found`).toBeGreaterThan(3);
    expect.soft([...new Set(names)].filter((one) => !known.includes(one)).sort(), kind).toEqual([]);
  }
  if (theirs.events)
    expect(theirs.events, 'each wired event exists').toEqual(
      expect.arrayContaining(Object.keys(hooks.events)),
    );
});
