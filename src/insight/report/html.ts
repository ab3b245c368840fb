import { hash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { PRIVATE_REPORT_PREFIX, REPORT_PREFIX } from '../../changes/rules/scope.js';
import { isObject } from '../../lib/json.js';
import { maskSecrets } from '../../lib/secrets.js';
import { printable } from '../../lib/text.js';
import { packageRoot } from '../../workspace/package-root.js';
import type { PageData } from './page-data.js';

/** One file. Its policy allows the page's own script and style, by their hashes, and nothing else. */
export function renderPage(data: PageData, blank: (text: string) => string): string {
  const isPrivate = data.included.changes || data.included.conversations;
  const style = asset('page.css');
  const script = asset('page.js');
  const policy = `default-src 'none'; script-src ${hashOf(script)}; style-src ${hashOf(style)}; base-uri 'none'; form-action 'none'`;
  return `${isPrivate ? PRIVATE_REPORT_PREFIX : REPORT_PREFIX}<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Session report</title>
<style>${style}</style>
</head>
<body>
${asset('body.html')}
<script type="application/json" id="data">${serialise(data, blank)}</script>
<script type="module">${script}</script>
</body>
</html>
`;
}

/** Every string leaves through here, so that no field can be missed by the masking, or by `blank`. */
function serialise(data: PageData, blank: (text: string) => string): string {
  const cleaned = new Map<string, string>();
  // A replacer function would make `JSON.stringify` several times slower than this copy does.
  const clean = (value: unknown): unknown => {
    if (Array.isArray(value)) return value.map(clean);
    if (isObject(value))
      return Object.fromEntries(Object.entries(value).map(([key, held]) => [key, clean(held)]));
    if (typeof value !== 'string') return value;
    const text = cleaned.get(value) ?? printable(maskSecrets(blank(value)).replaceAll('\r\n', '\n'));
    cleaned.set(value, text);
    return text;
  };
  const json = JSON.stringify(clean(data));
  // With no `<`, nothing in it can end the script element that holds it, or open a comment there.
  return json.replaceAll('<', '\\u003c');
}

/** What the build made of page/. A browser hashes the text after it has turned CRLF into LF. */
function asset(name: string): string {
  return fs.readFileSync(path.join(packageRoot(), 'dist/page', name), 'utf8').replaceAll('\r\n', '\n');
}

function hashOf(text: string): string {
  return `'sha256-${hash('sha256', text, 'base64')}'`;
}
