/** Opens what `recall` prints. The index leaves out tool output that has it, so that no answer quotes an earlier one. */
export const RESULTS_HEADING = 'Quoted from the history, best first:';
