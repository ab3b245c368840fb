import { PROGRAMS } from './programs/index.js';

/**
 * `case` patterns for the shim that leaves before Node starts. A command line with no expansion, escape or
 * redirection in it, whose words match none of these, and that gives git only `HARMLESS_SUBCOMMANDS`, changes
 * nothing that the analysis would report.
 * The shim drops quotes and puts one space between words, path segments and operators, and adds as words
 * whatever follows a `c` or an `S` in a cluster of options, where a command may be glued to its option.
 */
export const SHELL_CUES: readonly string[] = [
  ...new Set(
    PROGRAMS.flatMap(
      ({ names, cues, readOnly }) => cues ?? (readOnly ? [] : names.map((name) => ` ${name} `)),
    ),
  ),
];
