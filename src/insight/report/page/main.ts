import { wireControls } from './controls.js';
import { report } from './data.js';
import { drawList } from './overview/list.js';
import { drawOverview } from './overview/overview.js';
import { drawUnfiledChanges } from './review/review.js';
import { drawDetail } from './session/detail.js';
import { drawTimeline } from './session/timeline.js';
import { showOpenedRow } from './view.js';
import { drawWarnings } from './warnings.js';

wireControls();
drawOverview(report);
drawWarnings();
drawTimeline();
drawDetail();
drawList();
drawUnfiledChanges();
// After a reload or Back, the browser restores the scroll position.
const [arrival] = performance.getEntriesByType('navigation') as PerformanceNavigationTiming[];
if (arrival?.type === 'navigate') showOpenedRow();
