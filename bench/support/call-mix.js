// The tool calls that the benchmarks send. Commands are payloads only: none is ever run.
import fs from 'node:fs';
import path from 'node:path';

/** Of 46 shell calls, 21 only read, 17 may write anything, and 8 need the guard's analysis. */
const COMMANDS = [
  [4, "sed -n '1,200p' src/part-1/file-1.ts"],
  [4, 'grep -rn "parse\\|format" <ws>/src 2>/dev/null | head -20'],
  [4, 'git status --short && git diff --stat'],
  [3, 'rg -n "function load\\(" src -g \'*.ts\''],
  [3, 'cd <ws> && git log --oneline -5\nls -la scripts/bash'],
  [3, "find <ws>/src -name '*.test.ts' | sort"],
  [6, 'npm run test 2>&1 | tail -20'],
  [4, 'npm run fmt && npm run lint'],
  [4, 'go build ./... 2>&1'],
  [3, 'git push origin HEAD'],
  [3, 'git add src/part-1/file-1.ts && git commit -m "Mend the parser"'],
  [2, 'for name in a b; do node scripts/check.js "$name"; done'],
  [2, "python3 - <<'END'\nprint({'a': 1})\nEND"],
  [1, 'mkdir -p tmp && npm pack > tmp/pack.log'],
];

/** A hundred calls in a fixed, scattered order: 32 reads, 22 writes and 46 shell calls. */
function hundredCalls() {
  const calls = [
    ...Array(32).fill({ kind: 'read' }),
    ...Array.from({ length: 22 }, (_, index) => ({ kind: 'write', bytes: 100 + index ** 2 * 12 })),
    ...COMMANDS.flatMap(([count, command]) => Array(count).fill({ kind: 'shell', command })),
  ];
  return calls.map((_, index) => calls[(index * 37) % calls.length]);
}

/** The calls in `<folder>/calls.jsonl`, or without a folder the benchmark's own. */
export function callMix(folder) {
  if (!folder) return Array.from({ length: 4 }, hundredCalls).flat();
  const lines = fs.readFileSync(path.join(folder, 'calls.jsonl'), 'utf8').split('\n');
  return lines.filter((line) => line.trim()).map((line) => JSON.parse(line));
}

export function runsBuildTool(command) {
  return /\b(?:run|go|npx|pnpm|make) .*\b(?:fmt|build|lint|test)\b/.test(command);
}
