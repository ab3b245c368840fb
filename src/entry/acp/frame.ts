import { applyEdits, findNodeAtLocation, type JSONPath, modify, parseTree } from 'jsonc-parser';
import { asString, isObject, type JsonObject, objectOf, parseObject } from '../../lib/json.js';

export const ERROR_CODES = {
  methodNotFound: -32601,
  invalidParams: -32602,
  internal: -32603,
  notFound: -32002,
} as const;

/**
 * One JSON-RPC line. It is parsed only for reading: what is passed on is the line's own bytes, or those
 * with one value spliced in, because a round trip through JavaScript would round big numbers and reorder keys.
 */
export class Frame {
  /** Empty if the line is not a JSON object. */
  readonly body: JsonObject;

  constructor(readonly bytes: Buffer) {
    this.body = parseObject(bytes.toString()) ?? {};
  }

  static notification(method: string, params: JsonObject): Frame {
    return new Frame(Buffer.from(`${JSON.stringify({ jsonrpc: '2.0', method, params })}\n`));
  }

  get method(): string | undefined {
    return typeof this.body.method === 'string' ? this.body.method : undefined;
  }

  /** The id as a map key that distinguishes 5 from "5". Undefined for a notification. */
  get key(): string | undefined {
    return this.body.id === undefined ? undefined : JSON.stringify(this.body.id);
  }

  get params(): JsonObject {
    return objectOf(this.body.params);
  }

  /** The conversation that a call names. */
  get sessionId(): string | undefined {
    return asString(this.params.sessionId);
  }

  /** Empty for a `null` result too, which is a valid answer to a load. */
  get result(): JsonObject {
    return objectOf(this.body.result);
  }

  get error(): JsonObject | undefined {
    return isObject(this.body.error) ? this.body.error : undefined;
  }

  /** The same line with the value at `path` set, inserted into its list, or removed if `value` is undefined. */
  with(path: JSONPath, value: unknown, { isArrayInsertion = false } = {}): Frame {
    const edit = (text: string): string => applyEdits(text, modify(text, path, value, { isArrayInsertion }));
    return new Frame(Buffer.from(this.#editing(edit)));
  }

  /** A failure that answers this request, with the id spelled as the request spelled it. */
  failure(code: number, message: string): Frame {
    const id = this.#editing((text) => {
      const tree = parseTree(text);
      const node = tree && findNodeAtLocation(tree, ['id']);
      return node ? text.slice(node.offset, node.offset + node.length) : 'null';
    });
    const error = JSON.stringify({ code, message });
    return new Frame(Buffer.from(`{"jsonrpc":"2.0","id":${id},"error":${error}}\n`));
  }

  /** jsonc-parser recurses. If the line is nested too deeply, edit the truncated body so the id is still right. */
  #editing(edit: (text: string) => string): string {
    try {
      return edit(this.bytes.toString());
    } catch (error) {
      if (!(error instanceof RangeError)) throw error;
      return edit(`${JSON.stringify(this.body)}\n`);
    }
  }
}

export function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}
