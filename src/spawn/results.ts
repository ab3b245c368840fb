export function environmentJson(env: Record<string, string | undefined>): {
  env: Record<string, string | undefined>;
} {
  return { env };
}
