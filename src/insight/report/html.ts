import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { REPORT_PREFIX } from '../../changes/rules/scope.js';
import { packageRoot } from '../../workspace/package-root.js';

/** How every report begins, which distinguishes an earlier report from a file that must not be replaced. */

/** One file, around the result of `serialise`. Its policy allows the page's own script and style, by their hashes, and nothing else. */
export function renderPage(json: string): string {
  const style = asset('page.css');
  const script = asset('page.js');
  const policy = `default-src 'none'; script-src ${hashOf(script)}; style-src ${hashOf(style)}; base-uri 'none'; form-action 'none'`;
  return `${REPORT_PREFIX}<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Session report</title>
<style>${style}</style>
</head>
<body>
${asset('body.html')}
<script type="application/json" id="data">${json}</script>
<script type="module">${script}</script>
</body>
</html>
`;
}

/** What the build made of page/. A browser hashes the text after it has turned CRLF into LF. */
function asset(name: string): string {
  return fs.readFileSync(path.join(packageRoot(), 'dist/page', name), 'utf8').replaceAll('\r\n', '\n');
}

function hashOf(text: string): string {
  return `'sha256-${createHash('sha256').update(text).digest('base64')}'`;
}
