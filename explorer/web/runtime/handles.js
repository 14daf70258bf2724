// Which of the worker's views the page still needs.

/**
 * Every view in a reply has a handle of its own, by which the worker holds it. The code that awaited
 * the reply may `keep` the view. A handle that nothing keeps, or keeps any longer, is released in a
 * later task. That includes the handles in a reply that came after its request was cancelled.
 */
export class Handles {
  /** @type {Map<number, number>} How many times each handle is being kept. */
  #keepers = new Map();
  #isSweepBooked = false;
  #release;

  /** @param {(handles: number[]) => void} release Tells the worker. */
  constructor(release) {
    this.#release = release;
  }

  /** @param {number[]} handles Those in a reply that has just arrived. */
  receive(handles) {
    for (const handle of handles) this.#keepers.set(handle, 0);
    if (handles.length) this.#bookSweep();
  }

  /**
   * Keep every view within a value, at any depth, until the signal aborts.
   * @param {unknown} value
   * @param {AbortSignal} signal
   */
  keep(value, signal) {
    if (signal.aborted) return;
    const handles = handlesWithin(value);
    this.#count(handles, 1);
    signal.addEventListener("abort", () => {
      this.#count(handles, -1);
      this.#bookSweep();
    });
  }

  /**
   * @param {number[]} handles
   * @param {number} change
   */
  #count(handles, change) {
    for (const handle of handles) {
      const keepers = this.#keepers.get(handle);
      if (keepers !== undefined) this.#keepers.set(handle, keepers + change);
    }
  }

  #bookSweep() {
    if (this.#isSweepBooked) return;
    this.#isSweepBooked = true;
    setTimeout(() => this.#sweep());
  }

  #sweep() {
    this.#isSweepBooked = false;
    const unwanted = [...this.#keepers.keys()].filter((handle) => !this.#keepers.get(handle));
    for (const handle of unwanted) this.#keepers.delete(handle);
    if (unwanted.length) this.#release(unwanted);
  }
}

/**
 * @param {unknown} value
 * @returns {number[]}
 */
function handlesWithin(value) {
  if (typeof value !== "object" || value === null || ArrayBuffer.isView(value)) return [];
  const nested = Object.values(value).flatMap(handlesWithin);
  return "handle" in value && typeof value.handle === "number" ? [value.handle, ...nested] : nested;
}
