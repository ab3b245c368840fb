import type { ClientHistory } from '../client.js';
import { claude } from './transcript.js';
import { wording } from './wording.js';

export const history: ClientHistory = {
  places: [{ home: '.claude', variable: 'CLAUDE_CONFIG_DIR', folder: 'projects' }],
  records: { claude },
  wording,
  live: {
    // A subagent's last lines may be written after the event for its end.
    subagentFolder: (id) => `${id}/subagents`,
    idsInPath: (file) => ({
      id: /([\da-f-]{36})\.jsonl$/.exec(file)?.[1],
      parent: /([^\\/]+)[\\/]subagents[\\/]/.exec(file)?.[1],
    }),
  },
  // `history.jsonl` repeats every prompt.
  isSideRecord: (record) => 'display' in record && 'pastedContents' in record,
  // A workflow keeps its own records among the transcripts of its agents.
  sideFiles: /[\\/]workflows[\\/][^\\/]+[\\/](?!agent-)[^\\/]+$/,
};
