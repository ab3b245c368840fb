// What other features may use of capture/.
export { foreignRepositories, isTooSlow } from './capture/find-changes.js';
