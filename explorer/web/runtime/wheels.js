// The site's wheels, placed in Pyodide's file system. Python imports from them as they are.

import { downloadBytes, downloadBytesNow } from "./assets.js";

/** @import { PyodideAPI } from "../vendor/pyodide.js" */

/** Stands among the packages for the standard library, when that too is fetched on demand. */
export const LIBRARY = "standard library";

export class Wheels {
  #pyodide;
  #addresses;
  /** @type {Set<string>} */
  #placed = new Set();

  /**
   * @param {PyodideAPI} pyodide
   * @param {Record<string, string>} addresses Python package to absolute address
   */
  constructor(pyodide, addresses) {
    this.#pyodide = pyodide;
    this.#addresses = addresses;
  }

  /**
   * @param {string} name
   * @param {Uint8Array} content
   */
  place(name, content) {
    if (this.#placed.has(name)) return;
    this.#pyodide.FS.writeFile(this.pathOf(name), content, { canOwn: true });
    this.#placed.add(name);
  }

  /**
   * The path of a package's wheel, which is downloaded now if need be.
   * @param {string} name
   */
  locate(name) {
    if (!this.#placed.has(name)) this.place(name, downloadBytesNow(this.#addresses[name]));
    return this.pathOf(name);
  }

  /**
   * Download the wheels not yet here, without holding up other work.
   * @param {string[]} except
   */
  async complete(except) {
    const absent = Object.entries(this.#addresses).filter(
      ([name]) => !this.#placed.has(name) && !except.includes(name),
    );
    await Promise.all(
      absent.map(async ([name, url]) => this.place(name, await downloadBytes(url))),
    );
  }

  /** @param {string} name A package, whose wheel may not be here yet. */
  pathOf(name) {
    if (name !== LIBRARY) return `/lib/${name}.whl`;
    const { major, minor } = this.#pyodide.pyimport("sys").version_info;
    return `/lib/python${major}${minor}.zip`;
  }
}
