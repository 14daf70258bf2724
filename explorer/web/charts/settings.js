/** What the controls above a board of charts say, and the look that each run has on all of them. */

import { namesAmong } from "../names.js";
import { html } from "../vendor/lit-html.js";

const COLOURS = 8;
const DASHES = [[], [7, 4], [2, 3], [8, 3, 2, 3]];

/** Dispatches `change` when a setting does. */
export class Settings extends EventTarget {
  smoothing = 0;
  /** @type {"step" | "relative" | "clock"} */
  axis = "step";
  log = false;
  bands = false;
  /** @type {string[]} */
  runs = [];
  /** @type {Set<string>} */
  hidden = new Set();
  #names = { count: 0, draw: namesAmong([]) };

  /** @param {Partial<Pick<Settings, "smoothing" | "axis" | "log" | "bands" | "hidden">>} changes */
  set(changes) {
    Object.assign(this, changes);
    this.dispatchEvent(new Event("change"));
  }

  /**
   * Past the theme's colours, runs differ by their dashes too.
   * @param {string} run
   */
  look(run) {
    const index = Math.max(0, this.runs.indexOf(run));
    const dash = DASHES[Math.floor(index / COLOURS) % DASHES.length];
    return { variable: `--series-${(index % COLOURS) + 1}`, dash };
  }

  /** @param {string} run */
  name(run) {
    const { runs } = this;
    if (this.#names.count !== runs.length)
      this.#names = { count: runs.length, draw: namesAmong(runs) };
    return html`<span class="chart-run" title=${run}>${this.#names.draw(run)}</span>`;
  }

  /** @param {string} run */
  swatch(run) {
    const { variable, dash } = this.look(run);
    return html`<svg class="chart-swatch" viewBox="0 0 16 4" aria-hidden="true">
      <path d="M0 2h16" stroke-dasharray=${dash.join(" ")} style="stroke: var(${variable})" />
    </svg>`;
  }
}

/** @typedef {[number, number]} Range */

/**
 * How the reader left a card: a line chart's zoom, or the point that media's slider is at.
 * @typedef {{ zoom?: { x: Range, y: Range | null, axis: string, log: boolean }, point?: number }} Memory
 */

/**
 * What a board gives each card. `memory` outlives the card's element, which exists only while it
 * is in sight.
 * @typedef {{ settings: Settings, memory: Memory }} Surroundings
 */

/** @returns {Surroundings} */
export function alone() {
  return { settings: new Settings(), memory: {} };
}
