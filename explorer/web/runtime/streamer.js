// The worker that streams a file for the parser's. A browser sends a stream's next chunk only once
// the last is taken, so on the parser's own thread, reading would stop whenever Python ran.
//
// Chunks do not go through a MessagePort of their own, since Firefox would copy them.

/** The most that one stream is asked for, in case a browser reads it faster than we take it. */
const STREAM_BYTES = 2 ** 26;
/** A stream is a whole number of these. */
const CHUNK_BYTES = 2 ** 22;
const MOST_SPARES = 8;

/** @type {ArrayBuffer[]} Those of used chunks. Fresh memory costs more than filling it does. */
const spares = [];

class Transfer {
  #id;
  #blob;
  #position;
  #streamEnd = 0;
  #goal = 0;
  #sent = Promise.resolve();
  /** @type {ReadableStreamBYOBReader | undefined} */
  #stream;

  /** @param {{ id: number, blob: Blob, start: number }} request */
  constructor({ id, blob, start }) {
    this.#id = id;
    this.#blob = blob;
    this.#position = start;
  }

  /**
   * A message without a chunk says that the file has changed, or cannot be streamed here.
   * @param {number} goal The offset to read up to, or zero to end.
   */
  sendUpTo(goal) {
    this.#goal = goal;
    if (!goal) this.#stream?.cancel().catch(() => {});
    this.#sent = this.#sent.then(() => this.#send()).catch(() => postMessage({ id: this.#id }));
  }

  async #send() {
    while (this.#position < this.#goal) {
      const chunk = await this.#nextChunk();
      this.#position += chunk.length;
      postMessage({ id: this.#id, chunk }, { transfer: [chunk.buffer] });
    }
  }

  async #nextChunk() {
    if (!this.#stream || this.#position === this.#streamEnd) {
      this.#streamEnd = this.#position + STREAM_BYTES;
      const slice = this.#blob.slice(this.#position, this.#streamEnd);
      this.#stream = slice.stream().getReader({ mode: "byob" });
    }
    const size = Math.min(CHUNK_BYTES, this.#blob.size - this.#position);
    let buffer = spares.pop() ?? new ArrayBuffer(CHUNK_BYTES);
    for (let filled = 0; filled < size; ) {
      const room = new Uint8Array(buffer, filled, size - filled);
      const { value } = await this.#stream.read(room, { min: room.length });
      if (!value?.length) throw new RangeError("The file is shorter than it was.");
      buffer = value.buffer;
      filled += value.length;
    }
    return new Uint8Array(buffer, 0, size);
  }
}

/** @type {Transfer} One at a time. */
let transfer;

self.onmessage = ({ data }) => {
  if (data.blob) transfer = new Transfer(data);
  else {
    spares.push(...data.used.slice(0, MOST_SPARES - spares.length));
    transfer.sendUpTo(data.goal);
  }
};
postMessage("started");
