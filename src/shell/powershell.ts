// PowerShell's interpreter is loaded through this file, and only for a line that has PowerShell in it.
export { runPowerShell } from './powershell/interpreter.js';
