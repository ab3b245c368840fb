import type { JsonObject } from '../lib/json.js';
import type { HostWiring } from './host.js';
import type { HookTable } from './table.js';
import type { DatabaseFormat, RecordFormat } from './transcript-format.js';
import type { Wording } from './wording.js';

/** All that the guard knows of one agent client. Each folder here exports one from its `index.ts`. */
export interface Client {
  /** The folder's name, the value of `--host`, and the start of its agents' and conversations' ids. */
  name: string;
  /** What people call it. */
  title: string;
  /** Environment variables that it sets in an agent's shell. */
  markers?: string[];
  /** A Markdown file of instructions that bears its name, without the ending. */
  instructionsName?: string;
  /** How to find it on this machine. Every client that `init` wires has one. */
  program?: ClientProgram;
  /** Absent if it runs no hooks of ours. */
  hooks?: HookTable;
  /** Absent if `init` does not wire it. */
  wiring?: HostWiring;
  /** Absent if its conversations cannot be read. Use it through `histories.ts`. */
  history?: ClientHistory;
}

export interface ClientProgram {
  /** The names under which it is on the PATH. Each prints its version when given `--version`. */
  commands: string[];
  /** The npm packages that install it. Their `package.json` gives the version without running anything. */
  packages: string[];
  /** An unrelated program may bear the same name, so only a copy from one of `packages` counts. */
  hasCommonName?: true;
  /** The first version that has what our wiring relies on. Each client gives the reason beside its value. */
  oldest: string;
  /** The highest major version that our wiring has been run with. */
  newestMajor: number;
  /** What the person should do when it skips the hooks that are installed. */
  whenSilent: string;
}

export interface ClientHistory {
  /** Where it keeps its conversations, for every project. */
  places: Place[];
  /** The keys are stored with each file's reading position, so they never change. */
  records?: Record<string, RecordFormat>;
  databases?: DatabaseFormat[];
  wording?: Wording;
  /** Present if its hooks lead to the conversation, so that it is recorded as it goes. */
  live?: {
    /** It writes its transcript in batches, so a turn's last reply may reach the file only after the hook has begun. */
    writesLate?: true;
    /** The format of `HookEvent.transcript`. */
    payloadFormat?: RecordFormat;
    /** The folder of a conversation's subagent transcripts, relative to the folder of its own. */
    subagentFolder?(id: string): string;
    /** The conversation's id and its parent's, as far as the transcript's path tells them. */
    idsInPath?(file: string): { id?: string; parent?: string };
  };
  /** Whether a record shows its file to be one that lies among transcripts without being one. */
  isSideRecord?(record: JsonObject): boolean;
  /** Matches the path of such a file. */
  sideFiles?: RegExp;
  /** Whether `name`, beside a transcript whose name without the ending is `stem`, belongs with it. */
  belongsWith?(stem: string, name: string): boolean;
}

export interface Place {
  /** The client's folder, relative to the home folder. */
  home: string;
  /** An environment variable that replaces `home`. */
  variable?: string;
  /** The folder to search, relative to that one. */
  folder?: string;
  /** Search only the entries of the folder that have such a name. */
  entries?: RegExp;
  /** Read only files of this name, at any depth. */
  fileName?: string;
  /** How many levels of folders to enter. */
  depth?: number;
  /** Why its files are reported and not read. Follows the path in a sentence. */
  unsupported?: string;
}
