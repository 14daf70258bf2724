/** The statistics of a table's columns: small in each heading, and in full in a panel. */

import { isAbort } from "../../context.js";
import { Latest, typed } from "../../dom.js";
import { icon } from "../../icons.js";
import { progressBar } from "../../status.js";
import { html, nothing } from "../../vendor/lit-html.js";

/** @import { Context, Progress } from "../../context.js" */
/** @import { Bar, ColumnFigures, RowsView, Statistics } from "../../payloads/rows.js" */
/** @import { Column } from "../../payloads/views.js" */

/** Asks for the statistics of the rows that a search keeps, and holds the answer. */
export class Counting {
  /** @type {Statistics | null} */
  found = null;
  #view;
  #context;
  #redraw;
  #requests = new Latest();
  /** @type {Progress | null} */
  #progress = null;
  #query = "";
  /** What the answer, or the request under way, is about. */
  #subject = "";
  #isCancelled = false;

  /**
   * @param {RowsView} view
   * @param {Context} context
   * @param {() => void} redraw
   */
  constructor(view, context, redraw) {
    this.#view = view;
    this.#context = context;
    this.#redraw = redraw;
  }

  /** @param {string} title */
  of(title) {
    const columns = this.found?.columns ?? {};
    return Object.hasOwn(columns, title) ? columns[title] : null;
  }

  /**
   * Forget an answer about other rows or columns, and count again if that is wanted.
   * @param {string} query
   * @param {Column[]} columns
   * @param {boolean} isWanted
   */
  follow(query, columns, isWanted) {
    const subject = JSON.stringify([query, columns]);
    if (subject === this.#subject || (!isWanted && !this.#subject)) return;
    this.#requests.abort();
    [this.found, this.#progress, this.#isCancelled] = [null, null, false];
    [this.#query, this.#subject] = [query, isWanted ? subject : ""];
    if (isWanted) this.#count();
    else this.#redraw();
  }

  status() {
    if (this.#isCancelled)
      return html`<button class="x-button x-quiet" @click=${() => this.#count()}>Resume counting</button>`;
    if (!this.#progress) return nothing;
    const cancel = () => {
      this.#requests.abort();
      [this.#progress, this.#isCancelled] = [null, true];
      this.#redraw();
    };
    const button = html`<button class="x-button x-quiet" aria-label="Cancel counting" @click=${cancel}>Cancel</button>`;
    return progressBar({ ...this.#progress, label: "Counting" }, button);
  }

  async #count() {
    const onProgress = (/** @type {Progress | null} */ progress) => {
      this.#progress = progress;
      this.#redraw();
    };
    this.#isCancelled = false;
    onProgress({ label: "", done: 0, total: null });
    const options = { signal: this.#requests.next(), onProgress };
    try {
      this.found = await this.#context.call(
        this.#view,
        "statistics",
        { query: this.#query },
        options,
      );
      onProgress(null);
    } catch (error) {
      if (!isAbort(error)) onProgress(null);
    }
  }
}

/**
 * For the pointer. The keyboard has the same bars in the panel.
 * @param {string} title
 * @param {ColumnFigures | null} figures
 * @param {{ narrow: (filter: string) => void, open: () => void }} actions
 */
export function headingBars(title, figures, { narrow, open }) {
  const bars = figures?.bars ?? [];
  const alone = (/** @type {() => void} */ act) => (/** @type {Event} */ event) => {
    event.stopPropagation();
    act();
  };
  const prefix = figures?.barsOf === "lengths" ? "Length " : "";
  const bar = (/** @type {Bar} */ each) =>
    html`<i title="${prefix}${each.label}: ${each.text}" .style=${share(each, bars)}
      @click=${alone(() => each.count && narrow(each.filter))}></i>`;
  return html`<div class="rows-heading">
    <div class="rows-bars" aria-hidden="true">${bars.map(bar)}</div>
    <button class="x-button x-quiet" tabindex="-1" title="Statistics and reference"
      aria-label="About ${title}" @click=${alone(open)}>${icon("info")}</button>
  </div>`;
}

/**
 * @param {string[]} titles
 * @param {string} subject One of them.
 * @param {Counting} counting
 * @param {{ reference: unknown, narrow: (filter: string) => void, choose: (title: string) => void }} actions
 */
export function statisticsPanel(titles, subject, counting, { reference, narrow, choose }) {
  const figures = counting.of(subject);
  const none = counting.found
    ? "It has no values to count. For a message, choose its fields under Columns."
    : "Not counted yet.";
  return html`<div class="rows-panel-top">
      <select class="x-input" aria-label="Column" @change=${(/** @type {Event} */ event) => choose(typed(event))}>
        ${titles.map((title) => html`<option .selected=${title === subject} value=${title}>${title}</option>`)}
      </select>
      ${reference}
      <span class="x-muted">${counting.found?.duplicates}${figures?.hasEstimates ? " ~ marks an estimate." : ""}</span>
    </div>
    ${figures ? inFull(figures, narrow) : html`<p class="x-muted">${none}</p>`}`;
}

/**
 * @param {ColumnFigures} column
 * @param {(filter: string) => void} narrow
 */
function inFull({ figures, bars, barsOf }, narrow) {
  const bar = (/** @type {Bar} */ each) =>
    html`<button class="rows-bar" title=${each.filter} .style=${share(each, bars)} ?disabled=${!each.count}
      @click=${() => narrow(each.filter)}><span class="x-code">${each.label}</span> <span>${each.text}</span></button>`;
  return html`<div class="rows-figures">
    <dl>${figures.map(([label, text]) => html`<dt>${label}</dt><dd>${text}</dd>`)}</dl>
    <div role="group" aria-label="Filter by ${barsOf}">
      <p class="x-muted">Filter by ${barsOf}</p>
      <div class="rows-bar-list">${bars.map(bar)}</div>
    </div>
  </div>`;
}

/**
 * @param {Bar} bar
 * @param {Bar[]} bars
 */
function share(bar, bars) {
  return `--share: ${bar.count / Math.max(...bars.map(({ count }) => count))}; --least: ${bar.count ? 1 : 0}px`;
}
