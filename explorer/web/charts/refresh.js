/** Keeping something drawn up to date, without starving the reading of the file. */

/** @import { Context, Progress } from "../context.js" */

const REST_PER_WORK = 8;

/** Views that share a pace follow the reading together, and rest together in between. */
export class Pace {
  #running = 0;
  #since = 0;
  #restUntil = 0;
  /** @type {Progress | null} */
  #admitted = null;
  /** @type {Promise<unknown>[]} The last two refreshes to have been booked. */
  #latest = [Promise.resolve(), Promise.resolve()];

  /**
   * Whether a report of progress should cause a refresh: only if the views have rested enough.
   * They all get the same answer about one report.
   * @param {Progress} progress
   */
  admits(progress) {
    if (!this.#running && performance.now() >= this.#restUntil) this.#admitted = progress;
    return progress === this.#admitted;
  }

  /**
   * Run one view's refresh after those already waiting, and book a rest in proportion to the time
   * taken. Two run at a time, so the page draws one while the worker makes the next, and a click
   * never waits behind a whole screen of charts.
   * @param {() => Promise<void>} work
   */
  async time(work) {
    if (!this.#running) this.#since = performance.now();
    this.#running += 1;
    const turn = this.#latest[0].then(work);
    this.#latest = [this.#latest[1], turn.catch(() => {})];
    try {
      await turn;
    } finally {
      this.#running -= 1;
      this.#restUntil = performance.now() + REST_PER_WORK * (performance.now() - this.#since);
    }
  }
}

const CARDS = new Pace();

/**
 * Runs `work` now, as the file is read, and whenever the returned function is called. One runs at a
 * time, and requests made meanwhile become a single further run.
 * @param {Context} context
 * @param {() => Promise<void>} work
 * @param {Pace} [pace]
 */
export function keepFresh(context, work, pace = CARDS) {
  let running = false;
  let wanted = false;

  async function run() {
    running = true;
    try {
      while (wanted) {
        wanted = false;
        await pace.time(work);
      }
    } finally {
      running = false;
    }
  }

  function refresh() {
    wanted = true;
    if (!running) context.busy(run());
  }

  context.on("progress", (progress) => {
    if (pace.admits(progress)) refresh();
  });
  context.on("settled", refresh);
  refresh();
  return refresh;
}
