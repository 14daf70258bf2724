// Reading files for Python, which cannot wait for a promise.
//
// While a file is read straight through in large pieces, what comes next is fetched between
// Python's slices of time.

import { ReadAhead } from "./read-ahead.js";

const LARGE = 2 ** 18;
/** Past the end of the next read, if that is as long as the last. */
const BYTES_AHEAD = 2 ** 23;

export class Reader {
  bytesRead = 0;
  #now = new FileReaderSync();
  /** @type {{ blob?: Blob, start: number, end: number }} The latest large read. */
  #last = { start: 0, end: 0 };
  /** @type {ReadAhead | undefined} Of that file. */
  #ahead;

  /**
   * @param {Blob} blob
   * @param {number[]} bounds The start and end of each range.
   * @returns {Uint8Array[] | undefined} their bytes in pieces, which last until the next read;
   *   nothing if the file has changed
   */
  read(blob, ...bounds) {
    if (bounds.length === 2) {
      const [start, end] = bounds;
      const held = blob === this.#last.blob ? this.#ahead?.pieces(start, end) : undefined;
      if (end - start >= LARGE) this.#follow(blob, start, end);
      if (held) return held;
    }
    const slices = [];
    for (let at = 0; at < bounds.length; at += 2)
      slices.push(blob.slice(bounds[at], bounds[at + 1]));
    const wanted = slices.length > 1 ? new Blob(slices) : slices[0];
    this.bytesRead += wanted.size;
    try {
      return [new Uint8Array(this.#now.readAsArrayBuffer(wanted))];
    } catch {
      return undefined;
    }
  }

  /** Resolves when what is likely to be read next has arrived. */
  async caughtUp() {
    await this.#ahead?.filled;
  }

  /**
   * The next read may start a little before the end of this one, at a record that this one cut.
   * @param {Blob} blob
   * @param {number} start
   * @param {number} end
   */
  #follow(blob, start, end) {
    const last = this.#last;
    const goesOn = blob === last.blob && last.start < start && start <= last.end;
    this.#last = { blob, start, end };
    if (!goesOn || !this.#ahead?.hasReached(start)) {
      this.#ahead?.close();
      this.#ahead = undefined;
    }
    if (!goesOn) return;
    this.#ahead ??= new ReadAhead(blob, end - LARGE, (bytes) => {
      this.bytesRead += bytes;
    });
    this.#ahead.moveTo(start, 2 * end - start + BYTES_AHEAD);
  }
}
