// Reading files for Python, which cannot wait for a promise.
//
// While a file is read straight through in large pieces, what comes next is fetched while
// Python works, and handed over between its slices of time.

import { ReadAhead } from "./read-ahead.js";
import { spawn } from "./spawn.js";

const LARGE = 2 ** 17;
/** A shorter read is quicker done by itself than waited for, and may be a first view's last. */
const WORTH_AWAITING = 2 ** 20;
/** The next read may start a little before the end of this one, at a record that this one cut. */
const OVERLAP = 2 ** 20;

export class Reader {
  bytesRead = 0;
  #now = new FileReaderSync();
  /** @type {{ blob?: Blob, start: number, end: number }} The latest large read. */
  #last = { start: 0, end: 0 };
  /** @type {ReadAhead | undefined} Of the file that was last read straight through. */
  #ahead;
  /** @type {Worker | undefined} Once it has started. */
  #streamer;
  /** @type {Promise<void> | undefined} */
  #starting;

  /** Until the streamer has started, or if it cannot be had, reading is only slower. */
  startStreamer() {
    this.#starting ??= new Promise((resolve) => {
      const worker = spawn(new URL("./streamer.js", import.meta.url));
      worker.onmessage = () => {
        this.#streamer = worker;
        resolve();
      };
      worker.onerror = (event) => resolve(event.preventDefault());
    });
    return this.#starting;
  }

  /**
   * @param {Blob} blob
   * @param {number[]} bounds The start and end of each range.
   * @returns {Uint8Array[] | undefined} their bytes in pieces, which last until the next read;
   *   nothing if the file has changed
   */
  read(blob, ...bounds) {
    if (bounds.length === 2) {
      const [start, end] = bounds;
      const held = this.#ahead?.pieces(blob, start, end);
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

  /** Whether what is likely to be read next has yet to arrive. */
  get isBehind() {
    return Boolean(this.#ahead?.isBehind);
  }

  /** Resolves when what is likely to be read next has arrived. */
  async caughtUp() {
    await this.#ahead?.filled;
  }

  /**
   * Two reads in a row start reading ahead. One elsewhere, as for a view, does not stop it.
   * @param {Blob} blob
   * @param {number} start
   * @param {number} end
   */
  #follow(blob, start, end) {
    const last = this.#last;
    this.#last = { blob, start, end };
    const goesOn = blob === last.blob && last.start < start && start <= last.end;
    if (!this.#ahead?.pieces(blob, start, start)) {
      if (!goesOn || blob.size - end < LARGE) return;
      if (!this.#streamer) return void this.startStreamer();
      this.#ahead?.close();
      this.#ahead = new ReadAhead(this.#streamer, blob, Math.max(0, end - OVERLAP), (bytes) => {
        this.bytesRead += bytes;
      });
    }
    // Reads double in size until they reach some limit.
    const next = (end - start) * (end - start >= 2 * (last.end - last.start) ? 2 : 1);
    this.#ahead.moveTo(start, next < WORTH_AWAITING ? start : end + next);
  }
}
