// Preloaded into each chaos process. It moves that process's idea of the time, and never the system's clock.
const RealDate = Date;
const now = () => RealDate.now() + Number(process.env.CHAOS_CLOCK_OFFSET ?? 0);

globalThis.Date = new Proxy(RealDate, {
  construct: (target, args) => new target(...(args.length === 0 ? [now()] : args)),
  get: (target, key) => (key === 'now' ? now : target[key]),
});
