import type { ClientHistory } from '../client.js';
import { startingWith, type Wording } from '../wording.js';
import { hermes, hermesDatabase } from './transcript.js';

const wording: Wording = {
  openings: startingWith(
    String.raw`\[(?:System: |SYSTEM: |IMPORTANT: Background process |ASYNC DELEGATION)`,
    String.raw`\[Your active task list was preserved across context compression\]`,
    String.raw`\[(?:STILL IN PROGRESS \u2014 |Session was just handed off from )`,
    "You've reached the maximum number of tool-calling iterations allowed",
    String.raw`Continue from the compressed conversation context above\. This marker`,
  ),
  preamble:
    /^\s*(?:\[CONTEXT (?:COMPACTION|SUMMARY)[\s\S]*?(?:--- END OF CONTEXT SUMMARY[^\n]*|$)|\[System note: [^\]]*\])/,
};

export const history: ClientHistory = {
  places: [
    { home: '.hermes', variable: 'HERMES_HOME', entries: /^state\.db$/ },
    { home: '.hermes', variable: 'HERMES_HOME', folder: 'profiles', fileName: 'state.db', depth: 1 },
  ],
  records: { hermes },
  databases: [hermesDatabase],
  wording,
};
