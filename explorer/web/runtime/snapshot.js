// Starting Pyodide from the memory that the build saved, with Python up and the parser imported.
//
// Pyodide marks all of this as private. Its version is locked, and the browser tests rest on it.

import { AssetError, download } from "./assets.js";

export class Snapshot {
  #memory;

  /**
   * @param {string} url
   * @param {number} size once decompressed
   */
  constructor(url, size) {
    this.#memory = new Uint8Array(size);
    this.downloaded = this.#fill(url);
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
        return module;
      },
    };
    const pyodide = await load(options);
    pyodide._module.HEAP32[trampolineSlot(pyodide._module)] = trampoline;
    // Pyodide keeps its options for good, so the bytes are taken from under them.
    structuredClone(null, { transfer: [this.#memory.buffer] });
    return pyodide;
  }

  /** @param {string} url */
  async #fill(url) {
    const { body } = await download(url);
    let filled = 0;
    const write = (/** @type {Uint8Array} */ piece) => {
      this.#memory.set(piece, filled);
      filled += piece.length;
    };
    const pieces = body?.pipeThrough(new DecompressionStream("gzip"));
    await pieces?.pipeTo(new WritableStream({ write })).catch(() => {
      filled = 0;
    });
    if (filled !== this.#memory.length) throw new AssetError(url, "damaged or cut short");
  }
}

/** @param {any} module */
function trampolineSlot({ HEAP32, __PyRuntime, __PyEM_EMSCRIPTEN_TRAMPOLINE_OFFSET }) {
  return (__PyRuntime + HEAP32[__PyEM_EMSCRIPTEN_TRAMPOLINE_OFFSET / 4]) / 4;
}
