import { wireControls } from './controls.js';
import { report } from './data.js';
import { drawDetail } from './detail.js';
import { drawUnfiledChanges } from './files.js';
import { drawList } from './list.js';
import { drawOverview } from './overview.js';
import { drawTimeline } from './timeline.js';
import { drawWarnings } from './warnings.js';

wireControls();
drawOverview(report);
drawWarnings();
drawTimeline();
drawDetail();
drawList();
drawUnfiledChanges();
document.querySelector('details[open]')?.scrollIntoView();
