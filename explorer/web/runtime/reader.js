// Reading files for Python, which cannot wait for a promise.
//
// While a file is read straight through in large pieces, the browser fetches the blocks ahead, and
// so works beside Python instead of in turn with it.

const BLOCK = 2 ** 22;
/** Past the end of the next read, if that is as long as the last. */
const BLOCKS_AHEAD = 2;
const LARGE = 2 ** 18;

/** @typedef {{ arrival: Promise<void>, bytes?: Uint8Array }} Block */

export class Reader {
  bytesRead = 0;
  #now = new FileReaderSync();
  /** @type {{ blob?: Blob, start: number, end: number }} The latest large read. */
  #last = { start: 0, end: 0 };
  /** @type {Map<number, Block>} Of that file, by index. */
  #blocks = new Map();
  /** Where blocks are joined. Fresh memory for each read would cost more than the copy. */
  #joined = new Uint8Array();

  /**
   * @param {Blob} blob
   * @param {number[]} bounds The start and end of each range.
   * @returns {Uint8Array | undefined} the ranges joined, until the next read; nothing if the file
   *   has changed
   */
  read(blob, ...bounds) {
    if (bounds.length === 2) {
      const [start, end] = bounds;
      const held = blob === this.#last.blob ? this.#held(start, end) : undefined;
      if (end - start >= LARGE) this.#follow(blob, start, end);
      if (held) return held;
    }
    const slices = [];
    for (let at = 0; at < bounds.length; at += 2)
      slices.push(blob.slice(bounds[at], bounds[at + 1]));
    const wanted = slices.length > 1 ? new Blob(slices) : slices[0];
    this.bytesRead += wanted.size;
    try {
      return new Uint8Array(this.#now.readAsArrayBuffer(wanted));
    } catch {
      return undefined;
    }
  }

  /** Resolves when what is likely to be read next has arrived. */
  async caughtUp() {
    const { start, end } = this.#last;
    const next = [...this.#blocks].filter(([index]) => index * BLOCK < 2 * end - start);
    await Promise.all(next.map(([, block]) => block.arrival));
  }

  /**
   * @param {number} start
   * @param {number} end
   */
  #held(start, end) {
    const pieces = [];
    for (let index = Math.floor(start / BLOCK); index * BLOCK < end; index++) {
      const bytes = this.#blocks.get(index)?.bytes;
      if (!bytes) return undefined;
      pieces.push(bytes.subarray(Math.max(0, start - index * BLOCK), end - index * BLOCK));
    }
    if (pieces.length === 1) return pieces[0];
    if (this.#joined.length < end - start) this.#joined = new Uint8Array(end - start);
    const whole = this.#joined.subarray(0, end - start);
    let filled = 0;
    for (const piece of pieces) {
      whole.set(piece, filled);
      filled += piece.length;
    }
    return whole;
  }

  /**
   * @param {Blob} blob
   * @param {number} start
   * @param {number} end
   */
  #follow(blob, start, end) {
    const last = this.#last;
    const goesOn = blob === last.blob && last.start < start && start <= last.end;
    this.#last = { blob, start, end };
    const earlier = this.#blocks;
    this.#blocks = new Map();
    if (!goesOn) return;
    const first = Math.floor(Math.max(start, end - LARGE) / BLOCK);
    const stop = Math.min(
      Math.floor((2 * end - start) / BLOCK) + BLOCKS_AHEAD + 1,
      blob.size / BLOCK,
    );
    for (let index = first; index < stop; index++) {
      this.#blocks.set(index, earlier.get(index) ?? this.#fetch(blob, index));
    }
  }

  /**
   * A block that cannot be read stays without bytes, and the read that needs it finds out why.
   * @param {Blob} blob
   * @param {number} index
   */
  #fetch(blob, index) {
    const keep = (/** @type {ArrayBuffer} */ buffer) => {
      block.bytes = new Uint8Array(buffer);
    };
    const slice = blob.slice(index * BLOCK, (index + 1) * BLOCK);
    this.bytesRead += slice.size;
    /** @type {Block} */
    const block = { arrival: slice.arrayBuffer().then(keep, () => {}) };
    return block;
  }
}
