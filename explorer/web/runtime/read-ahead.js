// The part of a file that lies just ahead of a reader, taken from the browser as a stream.
//
// A stream's small chunks reuse the same memory, and so arrive twice as fast as large slices do.

/** The most that one stream is asked for, in case a browser reads it faster than we take it. */
const STREAM_BYTES = 2 ** 26;

export class ReadAhead {
  /** @type {Uint8Array<ArrayBuffer>[]} The bytes from `#start` to `#end`. */
  #chunks = [];
  #start;
  #end;
  #goal = 0;
  #blob;
  #onRead;
  /** @type {ReadableStreamDefaultReader<Uint8Array<ArrayBuffer>> | undefined} */
  #stream;
  /** @type {Promise<void>} Resolves when all that was asked for is here, or cannot be read. */
  filled = Promise.resolve();

  /**
   * @param {Blob} blob
   * @param {number} start
   * @param {(bytes: number) => void} onRead
   */
  constructor(blob, start, onRead) {
    this.#blob = blob;
    this.#start = this.#end = start;
    this.#onRead = onRead;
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
   * Frees what lies before `start`, and reads on as far as `goal`.
   * @param {number} start
   * @param {number} goal
   */
  moveTo(start, goal) {
    while (this.#chunks.length && this.#start + this.#chunks[0].length <= start) {
      this.#start += this.#chunks[0].length;
      this.#chunks.shift()?.buffer.transfer(0);
    }
    this.#goal = Math.min(goal, this.#blob.size);
    // If the file has changed, the read that needs these bytes finds that out.
    this.filled = this.filled.then(() => this.#fill()).catch(() => this.close());
  }

  close() {
    this.#goal = 0;
    this.#stream?.cancel().catch(() => {});
  }

  #openStream() {
    const slice = this.#blob.slice(this.#end, this.#end + STREAM_BYTES);
    return slice.stream().getReader();
  }

  async #fill() {
    while (this.#end < this.#goal) {
      const isNew = !this.#stream;
      this.#stream ??= this.#openStream();
      const { value: chunk } = await this.#stream.read();
      if (chunk) {
        this.#chunks.push(chunk);
        this.#end += chunk.length;
        this.#onRead(chunk.length);
      } else {
        this.#stream = undefined;
        if (isNew) return; // The file is shorter than it was.
      }
    }
  }
}
