import type { ClientHistory } from '../client.js';
import { named, type Wording } from '../wording.js';
import { qwen } from './transcript.js';

const wording: Wording = {
  elements: named('system-reminder'),
  section: ['--- Content from referenced files ---', '--- End of content ---'],
};

export const history: ClientHistory = {
  places: ['QWEN_HOME', 'QWEN_RUNTIME_DIR'].map((variable) => ({
    home: '.qwen',
    variable,
    folder: 'projects',
  })),
  records: { qwen },
  wording,
  live: {
    subagentFolder: (id) => `../subagents/${id}`,
    idsInPath: (file) => ({
      id: /([\da-f-]{36})\.jsonl$/.exec(file)?.[1],
      parent: /[\\/]subagents[\\/]([^\\/]+)[\\/][^\\/]+$/.exec(file)?.[1],
    }),
  },
  sideFiles: /[\\/]chats[\\/].*\.ledger\.jsonl$/,
};
