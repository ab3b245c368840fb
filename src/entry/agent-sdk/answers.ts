import { type JsonObject, objectOf } from '../../lib/json.js';

/** One answer to `event` that says all that `answers` say to the model and to the person. */
export function joinAnswers(event: string, ...answers: JsonObject[]): JsonObject {
  const joined = (textOf: (answer: JsonObject) => unknown): string =>
    [...new Set(answers.map(textOf).filter(Boolean))].join('\n');
  const systemMessage = joined((answer) => answer.systemMessage);
  const additionalContext = joined((answer) => objectOf(answer.hookSpecificOutput).additionalContext);
  return {
    ...(systemMessage && { systemMessage }),
    ...(additionalContext && { hookSpecificOutput: { hookEventName: event, additionalContext } }),
  };
}
