/** A table of rows, with expressions in its search box, columns to choose, and statistics. */

import { whenShown } from "../dom.js";
import { html, nothing } from "../vendor/lit-html.js";
import { count } from "../wording.js";
import { ColumnChooser } from "./rows/columns.js";
import { QueryBox } from "./rows/query.js";
import { Counting, headingBars, statisticsPanel } from "./rows/statistics.js";
import { Table } from "./table.js";

/** @import { Context } from "../context.js" */
/** @import { RowsView } from "../payloads/rows.js" */
/** @import { TableView } from "../payloads/views.js" */

const MISTAKE_CONTEXT = 60;

/**
 * @param {RowsView} view
 * @param {Context} context
 */
export function draw(view, context) {
  return new Rows(view, context).table.element;
}

/** What it adds to a plain table. */
class Rows {
  #context;
  #box;
  #chooser;
  #counting;
  #saves;
  /** @type {"columns" | "statistics" | null} */
  #panel = null;
  /** The title of the column whose statistics the panel shows. */
  #subject = "";
  /** @type {HTMLElement | null} What had the focus before the panel opened. */
  #opener = null;

  /**
   * @param {RowsView} view
   * @param {Context} context
   */
  constructor(view, context) {
    const redraw = () => this.table.redraw();
    this.#context = context;
    this.#box = new QueryBox(view, context, (query) => this.table.search(query), redraw);
    this.#chooser = new ColumnChooser(view, context, () => this.table.refresh(), redraw);
    this.#counting = new Counting(view, context, redraw);
    const filters = () => ({ query: this.#box.text });
    this.#saves = view.saves.map((save) => context.draw({ ...save, filters }));
    this.table = new Table(/** @type {TableView} */ (/** @type {unknown} */ (view)), context, this);
    this.table.start();
    this.table.element.classList.add("rows");
    whenShown(this.table.element, () => this.arrived(), context.signal);
  }

  get #view() {
    return /** @type {RowsView} */ (/** @type {unknown} */ (this.table.view));
  }

  /** A name that is still being typed is none. */
  get #mistake() {
    return this.#box.isOffering ? undefined : this.table.page.mistake;
  }

  /** Statistics follow the search and the columns, while they are in sight. */
  arrived() {
    const { isRead, isSmall, columns } = this.#view;
    const isWanted = (isRead && isSmall) || this.#panel === "statistics";
    const { query, page, isSettled } = this.table;
    if (!isSettled || page.mistake) return;
    const isInSight = this.table.element.checkVisibility();
    this.#counting.follow(query, columns, isWanted && isInSight);
  }

  /** @param {string} query */
  searched(query) {
    this.#box.text = query;
  }

  searchBox() {
    this.#box.isWrong = Boolean(this.#mistake);
    return this.#box.element;
  }

  tools() {
    const toggle = (
      /** @type {"columns" | "statistics"} */ panel,
      /** @type {string} */ label,
      /** @type {unknown} */ more = nothing,
    ) =>
      html`<button class="x-button" aria-expanded=${this.#panel === panel}
        @click=${() => this.#show(this.#panel === panel ? null : panel)}>${label}${more}</button>`;
    const { hidden } = this.#view;
    const badge = hidden ? html` <span class="x-badge">${count(hidden)} hidden</span>` : nothing;
    return html`${toggle("columns", "Columns", badge)}${toggle("statistics", "Statistics")}
      <div class="rows-saves">${this.#saves}</div>
      ${this.#counting.status()}`;
  }

  panels() {
    const [mistake, { warnings = [] }] = [this.#mistake, this.table.page];
    const closeOnEscape = (/** @type {KeyboardEvent} */ event) => {
      if (event.key !== "Escape") return;
      event.stopPropagation();
      this.#show(null);
    };
    const label = this.#panel === "columns" ? "Columns" : "Statistics";
    return html`<div role="status" id=${this.#box.noteId}>
        ${mistake ? mistakeNote(mistake) : warnings.map((text) => html`<p class="rows-note">${text}</p>`)}
      </div>
      ${
        this.#panel
          ? html`<section class="rows-panel" aria-label=${label} tabindex="-1" @keydown=${closeOnEscape}>
              ${this.#panel === "columns" ? this.#chooser.content() : this.#statistics()}
            </section>`
          : nothing
      }`;
  }

  /** @param {number} column */
  heading(column) {
    if (!column) return nothing;
    const { title } = this.#view.columns[column];
    return headingBars(title, this.#counting.of(title), {
      narrow: (filter) => this.#narrow(filter),
      open: () => this.openHeading(column),
    });
  }

  /** @param {number} column */
  openHeading(column) {
    this.#subject = this.#view.columns[column].title;
    this.#show("statistics");
  }

  #statistics() {
    const { columns, references } = this.#view;
    const titles = columns.slice(1).map(({ title }) => title);
    const subject = titles.includes(this.#subject) ? this.#subject : titles[0];
    const reference = references[titles.indexOf(subject) + 1];
    return statisticsPanel(titles, subject, this.#counting, {
      reference: reference ? this.#context.reference(reference) : nothing,
      narrow: (filter) => this.#narrow(filter),
      choose: (title) => {
        this.#subject = title;
        this.table.redraw();
      },
    });
  }

  /** @param {"columns" | "statistics" | null} panel */
  #show(panel) {
    if (panel && !this.#focusIsInPanel)
      this.#opener = /** @type {HTMLElement} */ (document.activeElement);
    this.#panel = panel;
    if (panel === "columns") this.#chooser.load();
    this.arrived();
    this.table.redraw();
    if (panel) this.#panelElement?.focus();
    else this.#opener?.focus();
  }

  get #panelElement() {
    return /** @type {HTMLElement | null} */ (this.table.element.querySelector(".rows-panel"));
  }

  get #focusIsInPanel() {
    return Boolean(this.#panelElement?.contains(document.activeElement));
  }

  /** @param {string} filter */
  async #narrow(filter) {
    // The bar that was pressed is about to go.
    if (this.#focusIsInPanel) this.#panelElement?.focus();
    const query = this.table.page.mistake ? "" : this.table.query;
    this.table.search(await this.#context.call(this.#view, "narrow", { query, filter }));
  }
}

/** @param {NonNullable<Table["page"]["mistake"]>} mistake */
function mistakeNote({ before, wrong, after, message }) {
  const lead = before.length > MISTAKE_CONTEXT ? `…${before.slice(-MISTAKE_CONTEXT)}` : before;
  return html`<p class="rows-note rows-mistake">
    <code>${lead}<mark>${wrong.slice(0, MISTAKE_CONTEXT) || " "}</mark>${after.slice(0, MISTAKE_CONTEXT)}</code>
    <span>${message}</span>
  </p>`;
}
