import { wireControls } from './controls.js';
import { report } from './data.js';
import { drawList } from './overview/list.js';
import { drawOverview } from './overview/overview.js';
import { drawDetail } from './session/detail.js';
import { drawUnfiledChanges } from './session/files.js';
import { drawTimeline } from './session/timeline.js';
import { drawWarnings } from './warnings.js';

wireControls();
drawOverview(report);
drawWarnings();
drawTimeline();
drawDetail();
drawList();
drawUnfiledChanges();
document.querySelector('details[open]')?.scrollIntoView();
