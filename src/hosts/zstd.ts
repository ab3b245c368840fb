import { GuardError, messageOf } from '../lib/errors.js';
import { LINE_LIMIT } from '../workspace/files/lines.js';

type Decompress = (
  bytes: Uint8Array,
  options: object,
) => { buffer: Buffer; engine: { bytesWritten: number } };

/** `what` names the data in an error. */
export function unzstd(packed: Uint8Array, what: string): Buffer {
  const zlib = process.getBuiltinModule('node:zlib') as { zstdDecompressSync?: Decompress };
  if (!zlib.zstdDecompressSync) {
    const message = `${what} is compressed with zstd, which needs Node 22.15 or later; this is Node ${process.versions.node}.`;
    const hints = ['Run the same command with a newer Node. Other sources work on this one.'];
    throw new GuardError('unsupported', message, { hints });
  }
  const frames: Buffer[] = [];
  try {
    // A call may stop at the end of the first frame.
    for (let offset = 0, room = LINE_LIMIT; offset < packed.length; ) {
      const { buffer, engine } = zlib.zstdDecompressSync(packed.subarray(offset), {
        info: true,
        maxOutputLength: room,
      });
      frames.push(buffer);
      offset += engine.bytesWritten || packed.length;
      room -= buffer.length;
    }
  } catch (error) {
    throw new GuardError('damaged', `${what} cannot be decompressed: ${messageOf(error)}`, { cause: error });
  }
  return Buffer.concat(frames);
}
