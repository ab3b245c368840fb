export { readGit } from './git/read.js';
