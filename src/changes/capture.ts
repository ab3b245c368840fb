// What other features may use of capture/.
export { foreignRepositories, isTooSlow } from './capture/look.js';
