import { startingWith, type Wording } from '../wording.js';

export const wording: Wording = {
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
