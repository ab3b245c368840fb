import * as z from 'zod/mini';
import type { JsonObject } from '../lib/json.js';
import { CONFIG_HELP, configSchema } from './config/parse.js';

/** For editors. The build writes it to `dist/config.schema.json`. */
export function configJsonSchema(): JsonObject {
  const schema = z.toJSONSchema(configSchema);
  for (const [key, description] of Object.entries(CONFIG_HELP)) {
    Object.assign(schema.properties?.[key] ?? {}, { description });
  }
  return { title: 'session-guard configuration', ...schema };
}
