// The worker that streams a file for the parser's. A browser sends a stream's next chunk only once
// the last is taken, so on the parser's own thread, reading would stop whenever Python ran.
//
// Chunks do not go through a MessagePort of their own, since Firefox would copy them.

/** The most that one stream is asked for, in case a browser reads it faster than we take it. */
const STREAM_BYTES = 2 ** 26;
const CHUNK_BYTES = 2 ** 20;
const MOST_SPARES = 24;

/** @type {ArrayBuffer[]} Those of used chunks. Fresh memory costs more than filling it does. */
const spares = [];

class Transfer {
  #id;
  #blob;
  #position;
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
   * A message without a chunk says that the file has changed, or that this browser cannot stream it.
   * @param {number} goal The offset to read up to, or zero to end.
   */
  sendUpTo(goal) {
    this.#goal = goal;
    if (!goal) this.#stream?.cancel().catch(() => {});
    this.#sent = this.#sent.then(() => this.#send()).catch(() => postMessage({ id: this.#id }));
  }

  async #send() {
    while (this.#position < this.#goal) {
      const isNew = !this.#stream;
      this.#stream ??= this.#openStream();
      const room = new Uint8Array(spares.pop() ?? new ArrayBuffer(CHUNK_BYTES));
      const min = Math.min(CHUNK_BYTES, this.#blob.size - this.#position);
      const { value: chunk } = await this.#stream.read(room, { min });
      if (chunk?.length) {
        this.#position += chunk.length;
        postMessage({ id: this.#id, chunk }, { transfer: [chunk.buffer] });
      } else if (isNew) throw new RangeError("The file is shorter than it was.");
      else this.#stream = undefined;
    }
  }

  #openStream() {
    const slice = this.#blob.slice(this.#position, this.#position + STREAM_BYTES);
    return slice.stream().getReader({ mode: "byob" });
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
