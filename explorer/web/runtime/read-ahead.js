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
  #size;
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
    this.#size = blob.size;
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
      if (this.hasReached(this.#needed)) this.#wake();
    };
    streamer.postMessage({ id, blob, start });
  }

  /**
   * @param {number} start
   * @param {number} end
   * @returns {Uint8Array[] | undefined} the range in pieces, if all of it is here
   */
  pieces(start, end) {
    if (start < this.#start || end > this.#end) return undefined;
    const pieces = [];
    let at = this.#start;
    for (const chunk of this.#chunks) {
      if (at < end && at + chunk.length > start)
        pieces.push(chunk.subarray(Math.max(0, start - at), end - at));
      at += chunk.length;
    }
    return pieces;
  }

  /** @param {number} offset */
  hasReached(offset) {
    return offset <= this.#end;
  }

  /**
   * Frees what lies before `start`, and reads on to `needed` and somewhat further.
   * @param {number} start
   * @param {number} needed
   */
  moveTo(start, needed) {
    while (this.#chunks.length && this.#start + this.#chunks[0].length <= start) {
      this.#start += this.#chunks[0].length;
      this.#chunks.shift()?.buffer.transfer(0);
    }
    this.#needed = Math.min(needed, this.#size);
    this.#streamer?.postMessage(Math.min(needed + BYTES_AHEAD, this.#size));
    this.#wake();
    if (!this.#streamer || this.hasReached(this.#needed)) return;
    this.filled = new Promise((resolve) => {
      this.#wake = resolve;
    });
  }

  close() {
    this.#streamer?.postMessage(0);
    this.#streamer = undefined;
    this.#wake();
  }
}
