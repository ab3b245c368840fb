import { report } from '../../../src/index.js';

/** Writes a report, and gives the data that its script is given. */
export function dataOf(box, options = { changes: true }) {
  const page = box.read(report(box.guard(), { out: '../report.html', ...options }).path);
  return JSON.parse(/<script type="application\/json" id="data">(.*?)<\/script>/s.exec(page)[1]);
}
