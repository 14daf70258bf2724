// The part of a file that lies just ahead of a reader, as `streamer.js` sends it.

/** Past what the reader needs next. */
const BYTES_AHEAD = 2 ** 23;

/** Chunks of an earlier file may still be on their way. */
let lastId = 0;

export class ReadAhead {
  /** @type {Uint8Array<ArrayBuffer>[]} The bytes from `#start` to `#end`. */
  #chunks = [];
  #start;
  #end;
  #needed = 0;
  #blob;
  /** @type {Worker | undefined} Until this is closed. */
  #streamer;
  #wake = () => {};
  /** @type {Promise<void>} Resolves when what is needed is here, or cannot be read. */
  filled = Promise.resolve();

  /**
   * @param {Worker} streamer It serves one of these at a time, so close the last one first.
   * @param {Blob} blob
   * @param {number} start
   * @param {(bytes: number) => void} onRead
   */
  constructor(streamer, blob, start, onRead) {
    this.#blob = blob;
    this.#start = this.#end = start;
    this.#streamer = streamer;
    const id = ++lastId;
    streamer.onmessage = ({ data: { id: answered, chunk } }) => {
      if (answered !== id) return;
      // If the file has changed, the read that needs these bytes finds that out.
      if (!chunk) return this.close();
      this.#chunks.push(chunk);
      this.#end += chunk.length;
      onRead(chunk.length);
      if (!this.isBehind) this.#wake();
    };
    streamer.postMessage({ id, blob, start });
  }

  /**
   * @param {Blob} blob
   * @param {number} start
   * @param {number} end
   * @returns {Uint8Array[] | undefined} the range in pieces, if all of it is here
   */
  pieces(blob, start, end) {
    if (blob !== this.#blob || start < this.#start || end > this.#end) return undefined;
    const pieces = [];
    let at = this.#start;
    for (const chunk of this.#chunks) {
      if (at < end && at + chunk.length > start)
        pieces.push(chunk.subarray(Math.max(0, start - at), end - at));
      at += chunk.length;
    }
    return pieces;
  }

  /** Whether some of what is needed is still on its way. */
  get isBehind() {
    return Boolean(this.#streamer) && this.#end < this.#needed;
  }

  /**
   * Frees what lies before `start`, and reads on to `needed` and somewhat further.
   * @param {number} start
   * @param {number} needed
   */
  moveTo(start, needed) {
    this.#needed = Math.min(needed, this.#blob.size);
    this.#ask(start, Math.min(needed + BYTES_AHEAD, this.#blob.size));
    this.#wake();
    if (!this.isBehind) return;
    this.filled = new Promise((resolve) => {
      this.#wake = resolve;
    });
  }

  close() {
    this.#ask(this.#end, 0);
    this.#streamer = undefined;
    this.#wake();
  }

  /**
   * @param {number} start The chunks before this go back to the streamer.
   * @param {number} goal
   */
  #ask(start, goal) {
    const used = [];
    for (const chunk of this.#chunks) {
      if (this.#start + chunk.length > start) break;
      this.#start += chunk.length;
      used.push(chunk.buffer);
    }
    this.#chunks.splice(0, used.length);
    this.#streamer?.postMessage({ goal, used }, used);
  }
}
