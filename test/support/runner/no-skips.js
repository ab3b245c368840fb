/** A reporter that fails the run if any test was skipped, for a machine that should be able to run them all. */
export default class NoSkips {
  onTestRunEnd(modules) {
    for (const module of modules) {
      for (const test of module.children.allTests('skipped')) {
        console.error(`Skipped, but must run here: ${module.relativeModuleId} > ${test.fullName}`);
        process.exitCode = 1;
      }
    }
  }
}
