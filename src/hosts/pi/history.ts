import type { ClientHistory } from '../client.js';
import { ENTRY_TREE } from '../entry-tree.js';
import type { RecordFormat } from '../transcript-format.js';
import { named, type Wording } from '../wording.js';

const FILE_NAME = /(?:^|[\\/])\d{4}-\d\d-\d\dT[\d-]{12}Z_([^\\/.]+)\.jsonl[^\\/]*$/;
const IN_OWN_FOLDER = /[\\/]\.pi[\\/]agent[\\/]sessions[\\/]/;
/** OpenClaw is built on pi, and gives a forked conversation the same kind of name. */
const IN_OPENCLAW_FOLDER = /[\\/]agents[\\/][^\\/]+[\\/]sessions[\\/][^\\/]+$/;

const idInPath = (file: string): string | undefined => FILE_NAME.exec(file)?.[1];

/** No record shows whether pi or OpenClaw wrote it, so the file's path decides. */
const pi: RecordFormat = {
  ...ENTRY_TREE,
  source: 'pi',
  recognises: (record, file = '') =>
    ENTRY_TREE.recognises(record) &&
    (IN_OWN_FOLDER.test(file) || (FILE_NAME.test(file) && !IN_OPENCLAW_FOLDER.test(file))),
};

/** pi puts a skill's text, and each file that is named with `@`, in front of what the person typed. */
const wording: Wording = { elements: named('skill', 'file') };

export const history: ClientHistory = {
  places: [
    { home: '.pi/agent', variable: 'PI_CODING_AGENT_DIR', folder: 'sessions' },
    { home: '.pi/agent/sessions', variable: 'PI_CODING_AGENT_SESSION_DIR' },
  ],
  records: { pi },
  wording,
  live: { idsInPath: (file) => ({ id: idInPath(file) }) },
};
