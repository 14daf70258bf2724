/** The panel in which a table's columns are chosen. */

import { typed } from "../../dom.js";
import { icon } from "../../icons.js";
import { html, nothing } from "../../vendor/lit-html.js";
import { count } from "../../wording.js";

/** @import { Context } from "../../context.js" */
/** @import { ColumnChoice, RowsView } from "../../payloads/rows.js" */

const MOST_LISTED = 300;

export class ColumnChooser {
  #view;
  #context;
  #changed;
  #redraw;
  /** @type {ColumnChoice[]} */
  #choices = [];
  #sought = "";
  /** @type {Set<string>} The messages whose fields are listed. */
  #opened = new Set();

  /**
   * @param {RowsView} view
   * @param {Context} context
   * @param {() => Promise<void>} changed
   * @param {() => void} redraw
   */
  constructor(view, context, changed, redraw) {
    this.#view = view;
    this.#context = context;
    this.#changed = changed;
    this.#redraw = redraw;
  }

  async load() {
    this.#choices = await this.#context.call(this.#view, "choices", {});
    this.#redraw();
  }

  content() {
    const isListed = (/** @type {ColumnChoice} */ { name, path, isShown }) =>
      this.#sought
        ? name.toLowerCase().includes(this.#sought)
        : isShown ||
          path.slice(1).every((_, index) => this.#opened.has(keyOf(path.slice(0, index + 1))));
    const owners = new Set(this.#choices.map(({ path }) => keyOf(path.slice(0, -1))));
    const matching = this.#choices.filter(isListed);
    const unlisted = matching.length - MOST_LISTED;
    const seek = (/** @type {Event} */ event) => {
      this.#sought = typed(event).trim().toLowerCase();
      this.#redraw();
    };
    const option = (/** @type {ColumnChoice} */ choice) => {
      const toggle = () => {
        choice.isShown = !choice.isShown;
        this.#redraw();
        this.#choose(this.#choices.filter(({ isShown }) => isShown).map(({ path }) => path));
      };
      const key = keyOf(choice.path);
      const isOpen = this.#opened.has(key);
      const flip = () => {
        if (!this.#opened.delete(key)) this.#opened.add(key);
        this.#redraw();
      };
      const opener = html`<button class="x-button x-quiet" aria-label="Fields of ${choice.name}"
        aria-expanded=${isOpen} @click=${flip}>${icon(isOpen ? "down" : "right")}</button>`;
      return html`<div><label title=${choice.name}>
        <input type="checkbox" aria-label=${choice.name} .checked=${choice.isShown} @change=${toggle} />
        <span class="x-code">${choice.name}</span><span class="x-muted">${choice.type}</span>
      </label>${owners.has(key) && !this.#sought ? opener : nothing}</div>`;
    };
    const set = (/** @type {string[][] | null} */ paths) =>
      this.#choose(paths).then(() => this.load());
    return html`<div class="rows-panel-top">
        <input class="x-input" type="search" placeholder="Find a column" aria-label="Find a column"
          .value=${this.#sought} @input=${seek} />
        <button class="x-link" @click=${() => set([])}>None</button>
        <button class="x-link" @click=${() => set(null)}>The usual</button>
        ${unlisted > 0 ? html`<span class="x-muted">${count(unlisted)} more can be found by name.</span>` : nothing}
      </div>
      <div class="rows-choices">${matching.slice(0, MOST_LISTED).map(option)}</div>`;
  }

  /** @param {string[][] | null} paths */
  #choose(paths) {
    return this.#context.busy(
      this.#context.call(this.#view, "choose", { paths }).then(this.#changed),
    );
  }
}

/** @param {string[]} path */
function keyOf(path) {
  return JSON.stringify(path);
}
