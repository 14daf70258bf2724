// Starting Pyodide from the memory that the build saved, with Python up and the parser imported.
//
// Pyodide marks all of this as private. Its version is locked, and the browser tests rest on it.

import { AssetError, downloadBytes } from "./assets.js";

// As in the build's take_snapshot.mjs.
const PAGE_BYTES = 1024;
const CONSTANT_BYTES = 2 ** 22;

export class Snapshot {
  #url;
  #memory;
  /** @type {Uint8Array | undefined} */
  #compressed;

  /**
   * @param {string} url
   * @param {number} size once decompressed
   */
  constructor(url, size) {
    this.#url = url;
    this.#memory = new Uint8Array(size);
    this.downloaded = downloadBytes(url).then((bytes) => {
      this.#compressed = bytes;
    });
  }

  /**
   * Pyodide needs only the memory's size until its module is made, so that overlaps the download.
   *
   * Python calls C functions through a trampoline. A browser that can make a fast one notes it in
   * the memory, which the snapshot then overwrites, so the note is carried over.
   *
   * @param {(options: object) => Promise<any>} load `loadPyodide`, given these options and its own
   * @param {(settings: object) => Promise<any>} createModule
   */
  async restore(load, createModule) {
    let trampoline = 0;
    const options = {
      _loadSnapshot: this.#memory,
      createPyodideModule: async (/** @type {object} */ settings) => {
        const [module] = await Promise.all([createModule(settings), this.downloaded]);
        trampoline = module.HEAP32[trampolineSlot(module)];
        const constants = module.HEAPU8.slice(0, CONSTANT_BYTES);
        this.#decompress(module);
        this.#fillBlankPages(constants);
        return module;
      },
    };
    const pyodide = await load(options);
    pyodide._module.HEAP32[trampolineSlot(pyodide._module)] = trampoline;
    // Pyodide keeps its options for good, so the bytes are taken from under them.
    structuredClone(null, { transfer: [this.#memory.buffer] });
    return pyodide;
  }

  /**
   * With Python's own zstd library. The room taken for that also ensures that the snapshot fits,
   * and need not be freed: restoring overwrites the allocator too.
   * @param {any} module
   */
  #decompress(module) {
    const [compressed, size] = [this.#compressed ?? [], this.#memory.length];
    const target = module._malloc(size + compressed.length);
    module.HEAPU8.set(compressed, target + size);
    this.#compressed = undefined;
    if (module._ZSTD_decompress(target, size, target + size, compressed.length) !== size)
      throw new AssetError(this.#url, "damaged or cut short");
    this.#memory.set(module.HEAPU8.subarray(target, target + size));
  }

  /** @param {Uint8Array} constants The build blanks each page that is just as it is in these. */
  #fillBlankPages(constants) {
    // A short header comes first, and then whole pages of WebAssembly's.
    const heap = this.#memory.subarray(this.#memory.length % 2 ** 16);
    const words = new Int32Array(heap.buffer, heap.byteOffset);
    for (let start = 0; start < CONSTANT_BYTES; start += PAGE_BYTES) {
      let bits = 0;
      for (let at = start; at < start + PAGE_BYTES; at += 4) bits |= words[at / 4];
      if (!bits) heap.set(constants.subarray(start, start + PAGE_BYTES), start);
    }
  }
}

/** @param {any} module */
function trampolineSlot({ HEAP32, __PyRuntime, __PyEM_EMSCRIPTEN_TRAMPOLINE_OFFSET }) {
  return (__PyRuntime + HEAP32[__PyEM_EMSCRIPTEN_TRAMPOLINE_OFFSET / 4]) / 4;
}
