/** A board's cards. Each is an empty frame until it nears the screen, and again once it leaves. */

import { box, Latest } from "../dom.js";
import { icon } from "../icons.js";
import { html, nothing, render } from "../vendor/lit-html.js";
import * as histograms from "../views/histograms.js";
import * as media from "../views/media.js";
import * as series from "../views/series.js";

/** @import { Context } from "../context.js" */
/** @import { BoardView, CardView, Listing } from "../payloads/charts.js" */
/** @import { Settings, Surroundings } from "./settings.js" */

/** @type {Record<CardView["kind"], { draw(view: CardView, context: Context, surroundings: Surroundings): HTMLElement }>} */
const KINDS = { series, histograms, media };

export class Card {
  #board;
  #context;
  #settings;
  #index;
  #body = box("board-body x-fill");
  #life = new Latest();
  #memory = {};
  #isFilled = false;
  #isLarge = false;
  element = box("board-card");

  /**
   * @param {BoardView} board
   * @param {Context} context
   * @param {Settings} settings
   * @param {number} index Among the board's cards.
   * @param {Listing} listing
   */
  constructor(board, context, settings, index, listing) {
    this.#board = board;
    this.#context = context;
    this.#settings = settings;
    this.#index = index;
    this.listing = listing;
    this.redraw();
  }

  redraw() {
    const { title, kind, runs } = this.listing;
    const hasOwnRun = kind !== "series" && this.#settings.runs.length > 1;
    const run = html`<span class="board-owner">${this.#settings.swatch(runs[0])}${this.#settings.name(runs[0])}</span>`;
    render(
      html`<div class="board-head">
          <h4 class="x-title" title=${title}>${title || "(no tag)"}</h4>
          ${hasOwnRun ? run : nothing}
          <button class="x-button x-quiet" title="Show as a table" aria-label="Table of ${title}"
            @click=${() => this.#context.busy(this.#showTable())}>${icon("table")}</button>
          <button class="x-button x-quiet" title="Enlarge" aria-label="Enlarge ${title}"
            aria-pressed=${this.#isLarge} @click=${() => this.#resize()}>${icon("expand")}</button>
        </div>
        ${this.#body}`,
      this.element,
    );
  }

  async fill() {
    if (this.#isFilled) return;
    this.#isFilled = true;
    const life = this.#life.next();
    const view = await this.#fetch();
    if (life.aborted) return;
    const surroundings = { settings: this.#settings, memory: this.#memory };
    const context = this.#context.until(life);
    context.keep(view);
    this.#body.replaceChildren(KINDS[view.kind].draw(view, context, surroundings));
  }

  empty() {
    this.#isFilled = false;
    this.#life.abort();
    this.#body.replaceChildren();
  }

  #fetch() {
    return this.#context.call(this.#board, "card", { index: this.#index });
  }

  async #showTable() {
    const view = await this.#fetch();
    const table =
      view.kind === "series"
        ? this.#context.call(view, "table", { hidden: [...this.#settings.hidden] })
        : this.#context.call(view, "table");
    this.#context.showDetail(await table);
  }

  #resize() {
    this.#isLarge = this.element.classList.toggle("board-large");
    this.redraw();
    this.element.scrollIntoView({ block: "nearest" });
  }
}
