// CRC-32C for Python, from hash-wasm. Until that has arrived, Python works it out for itself.

const CASTAGNOLI = 0x82f63b78;
/** More than recognising a file needs, so that the download delays no first view. */
const WORTH_LOADING = 2 ** 22;

export class Checksums {
  /** @type {import("../vendor/crc32.js").IHasher | undefined} */
  #hasher;
  /** @type {Promise<void> | undefined} */
  #loading;
  #declinedBytes = 0;

  /** If the library cannot be had, checksums only stay slow. */
  load() {
    this.#loading ??= import("../vendor/crc32.js")
      .then(async () => {
        this.#hasher = await hashwasm.createCRC32(CASTAGNOLI);
      })
      .catch((error) => console.info("Checksums will be slow.", error));
    return this.#loading;
  }

  /**
   * @param {any} buffer A Python buffer of at least four bytes.
   * @param {number} crc The checksum of the bytes before it.
   * @returns {number | undefined} nothing until the library is loaded
   */
  crc32c(buffer, crc) {
    const view = buffer.getBuffer("u8");
    try {
      if (this.#hasher) return continued(this.#hasher, view.data, crc);
      this.#declinedBytes += view.nbytes;
      if (this.#declinedBytes > WORTH_LOADING) this.load();
      return undefined;
    } finally {
      view.release();
    }
  }
}

/**
 * The library always starts afresh. To XOR a checksum into the first four bytes continues from it.
 * @param {import("../vendor/crc32.js").IHasher} hasher
 * @param {Uint8Array} bytes
 * @param {number} crc
 */
function continued(hasher, bytes, crc) {
  const head = bytes.subarray(0, 4).map((byte, index) => byte ^ (crc >>> (8 * index)));
  return Number.parseInt(hasher.init().update(head).update(bytes.subarray(4)).digest(), 16);
}
