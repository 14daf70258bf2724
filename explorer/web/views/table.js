/** A table: whole if it is short, otherwise a virtual list with search and a jump to any row. */

import { samePlace } from "../context.js";
import { box, heading, Latest, numberAt, uniqueId } from "../dom.js";
import { html, nothing, render } from "../vendor/lit-html.js";
import { RowCache, rowAfterKey, VirtualList } from "../virtual.js";
import { count, parseWhole } from "../wording.js";
import { bodyRow, columnWidths, fitAmong, headerCells, Thumbnails } from "./table/cells.js";
import { toolbar } from "./table/toolbar.js";

/** @import { Context, Progress } from "../context.js" */
/** @import { Place } from "../payloads/remote.js" */
/** @import { Arrangement, SearchNotes, TableRow, TableView } from "../payloads/views.js" */

/**
 * What a richer kind of table adds.
 * @typedef {object} Extension
 * @property {() => unknown} searchBox In place of the usual one.
 * @property {() => unknown} tools For the toolbar.
 * @property {() => unknown} panels Between the toolbar and the rows.
 * @property {(column: number) => unknown} heading Under a column's title.
 * @property {(column: number) => void} openHeading Space was pressed on a title.
 * @property {(query: string) => void} searched
 * @property {() => void} arrived The rows or the columns have changed.
 */

const LONGEST_WHOLE = 25;
const ROW_HEIGHT = 26;
const IMAGE_ROW_HEIGHT = 72;
/** The cursor's row when it is among the column titles. */
const HEADER = -1;

/**
 * @param {TableView} view
 * @param {Context} context
 */
export function draw(view, context) {
  if (view.count || view.grows) return new Table(view, context).start();
  return box("text", html`${heading(view)}<p class="text-note">${view.whenEmpty}</p>`);
}

/** @type {WeakMap<Element, Table>} */
const tables = new WeakMap();

/**
 * Sort a table that has been made again as the one that it replaces was sorted.
 * @param {Element} old
 * @param {Element} replacement
 */
export function sortLike(old, replacement) {
  const [from, to] = [tables.get(old), tables.get(replacement)];
  if (from && to) to.sortLike(from);
}

/** Follows the WAI-ARIA grid pattern, with the selection following the cursor. */
export class Table {
  element = box("table");
  #grid = box("table-grid");
  #header = box("table-header");
  #id = uniqueId("table");
  /** @type {SearchNotes} */
  page = {};
  #view;
  #context;
  #extension;
  #cache;
  #thumbnails;
  /** @type {VirtualList | null} Null for a table that is shown whole. */
  #list = null;
  #body = box("x-slot");
  /** @type {Arrangement} */
  #order = { query: "", sort: null, descending: false };
  /** @type {Arrangement | null} One that was cancelled, and can be resumed. */
  #cancelled = null;
  #total;
  /** @type {Progress | null} */
  #progress = null;
  #cursor = { row: 0, column: 0 };
  /** @type {{ index: number, place: Place | null } | null} */
  #chosen = null;
  /** The cursor moved to a row that has not arrived yet. */
  #choosing = false;
  #orders = new Latest();
  #orderSignal = this.#orders.next();
  #details = new Latest();

  /**
   * @param {TableView} view
   * @param {Context} context
   * @param {Extension} [extension]
   */
  constructor(view, context, extension) {
    this.#extension = extension;
    this.#view = view;
    this.#context = context;
    this.#total = view.count;
    this.#thumbnails = new Thumbnails(context.signal);
    this.#cache = new RowCache(
      (start, rows) => context.drawing(this.#fetch(start, rows)),
      () => this.#arrived(),
      view.hasImages ? 4 : 40,
    );
    tables.set(this.element, this);
  }

  /** Draw it, and keep it up to date. */
  start() {
    const [view, context] = [this.#view, this.#context];
    this.#build();
    context.on("selection", (place) => this.#selected(place));
    if (view.grows) {
      context.on("progress", () => this.#grow(false));
    }
    // The analysis may have found fault with what a row shows, as with a tensor's checksum.
    context.on("settled", () => this.#grow(true));
    this.#arrived();
    return this.element;
  }

  get view() {
    return this.#view;
  }

  get query() {
    return this.#order.query;
  }

  /** Whether the rows here are those of the latest search. */
  get isSettled() {
    return !this.#cache.stale;
  }

  /** @param {string} query */
  search(query) {
    this.#extension?.searched(query);
    if (query !== this.query || this.#cancelled) this.#arrange({ query });
  }

  /** Describe it again, and fetch its rows afresh. */
  refresh() {
    return this.#grow(true);
  }

  /** @param {Table} other Its columns may be fewer, so they are matched by title. */
  sortLike(other) {
    const { sort, descending } = other.#order;
    if (sort === null || !this.#isSortable || other.#view.title !== this.#view.title) return;
    const { title } = other.#view.columns[sort];
    const column = this.#view.columns.findIndex((each) => each.title === title);
    if (column >= 0) this.#arrange({ sort: column, descending });
  }

  #build() {
    const view = this.#view;
    const grid = this.#grid;
    const whole = view.count <= LONGEST_WHOLE && !view.grows && !view.unit;
    this.element.classList.add(whole ? "table-whole" : "table-long");
    Object.assign(grid, { role: "grid", tabIndex: 0, ariaLabel: view.title || "Table" });
    this.#sizeColumns(whole);
    grid.addEventListener("click", (event) => this.#clicked(event));
    grid.addEventListener("keydown", (event) => this.#pressed(event));
    Object.assign(this.#header, { role: "row", ariaRowIndex: "1" });
    grid.append(this.#header, whole ? this.#body : "");
    if (whole) return;
    this.#list = new VirtualList(grid, {
      rowHeight: this.#rowHeight,
      draw: (first, rows) => this.#rows(first, rows),
      header: this.#header,
      signal: this.#context.signal,
    });
  }

  /** @param {boolean} whole */
  #sizeColumns(whole) {
    for (const [name, value] of columnWidths(this.#view.columns, whole))
      this.#grid.style.setProperty(name, value);
  }

  get #rowHeight() {
    return this.#view.hasImages ? IMAGE_ROW_HEIGHT : ROW_HEIGHT;
  }

  get #isSortable() {
    return this.#total <= this.#view.mostSorted;
  }

  /**
   * @param {number} start
   * @param {number} rows
   * @returns {Promise<TableRow[]>}
   */
  async #fetch(start, rows) {
    const onProgress = (/** @type {Progress} */ progress) => {
      this.#progress = progress;
      this.#drawFrame();
    };
    const args = { start, count: rows, ...this.#order };
    const options = { signal: this.#orderSignal, onProgress };
    const page = await this.#context.call(this.#view, "rows", args, options).finally(() => {
      this.#progress = null;
    });
    this.#total = page.total;
    this.page = { mistake: page.mistake, warnings: page.warnings };
    this.#thumbnails.keepOnly(page.rows);
    return page.rows;
  }

  #arrived() {
    if (this.#context.signal.aborted) return;
    if (this.#choosing) this.#choose();
    if (this.#list) this.#list.count = this.#total;
    this.redraw();
    this.#extension?.arrived();
  }

  redraw() {
    this.#drawFrame();
    this.#grid.ariaRowCount = String(this.#total + 1);
    const cursor = this.#cursor.row === HEADER ? this.#cursorCell : null;
    const more = (/** @type {number} */ column) => this.#extension?.heading(column);
    render(headerCells(this.#view.columns, this.#order, cursor, more), this.#header);
    if (this.#list) this.#list.redraw();
    else render(this.#rows(0, this.#total), this.#body);
  }

  #drawFrame() {
    const noMatch = this.#extension ? "No row matches." : "No row holds all of those words.";
    const empty = this.#order.query ? noMatch : this.#view.whenEmpty;
    render(
      html`${this.#list ? nothing : heading(this.#view)}
        <div class="table-box">
          ${this.#list ? this.#toolbar() : nothing}${this.#extension?.panels()}${this.#grid}
          ${this.#total ? nothing : html`<p class="x-empty">${empty}</p>`}
        </div>`,
      this.element,
    );
  }

  #toolbar() {
    const cancelled = this.#cancelled;
    const button = (/** @type {string} */ label, /** @type {() => void} */ press) =>
      html`<button class="x-button x-quiet" @click=${press}>${label}</button>`;
    const resume = cancelled && button("Resume the search", () => this.#arrange(cancelled));
    return toolbar(this.#view, {
      query: this.#order.query,
      control: this.#progress && this.#arranged ? button("Cancel", () => this.#cancel()) : resume,
      searchBox: this.#extension?.searchBox(),
      tools: this.#extension?.tools(),
      matches: this.#total,
      progress: this.#progress,
      search: (query) => this.search(query),
      jump: (text) => this.#jump(text),
    });
  }

  /** Show all the rows again, in the file's order. */
  #cancel() {
    const cancelled = this.#order;
    this.#arrange({ query: "", sort: null, descending: false });
    this.#cancelled = cancelled;
    this.#drawFrame();
  }

  get #arranged() {
    return this.#order.query !== "" || this.#order.sort !== null;
  }

  get #cursorCell() {
    return { id: this.#id, column: this.#cursor.column };
  }

  /**
   * @param {number} first
   * @param {number} rows
   */
  #rows(first, rows) {
    this.#cache.want(first, rows);
    const { row: at } = this.#cursor;
    const drawn = at === HEADER || (at >= first && at < first + rows && this.#cache.get(at));
    if (drawn) this.#grid.setAttribute("aria-activedescendant", this.#id);
    else this.#grid.removeAttribute("aria-activedescendant");
    const shown = Array.from({ length: rows }, (_, offset) => this.#cache.get(first + offset));
    const arrived = shown.flatMap((row) => row ?? []);
    const fit = fitAmong(this.#view.columns, arrived, !this.#list);
    return shown.map((row, offset) => {
      const position = first + offset;
      if (!row) return html`<div class="table-row"></div>`;
      const selected =
        row.index === this.#chosen?.index || samePlace(row.place, this.#context.selection());
      const cursor = position === at ? this.#cursorCell : null;
      return bodyRow(row, this.#view.columns, {
        position,
        selected,
        cursor,
        thumbnails: this.#thumbnails,
        fit,
      });
    });
  }

  /** @param {Partial<Arrangement>} change */
  #arrange(change) {
    this.#order = { ...this.#order, ...change };
    this.#cancelled = null;
    this.#orderSignal = this.#orders.next();
    this.#cursor.row = Math.min(this.#cursor.row, 0);
    this.#cache.expire();
    this.#list?.reveal(0);
    this.redraw();
  }

  /** Ascending, then descending, then in the file's order. @param {number} column */
  #sort(column) {
    const { sort, descending } = this.#order;
    if (!this.#isSortable) this.#context.announce("This table is too long to sort.");
    else if (sort !== column) this.#arrange({ sort: column, descending: false });
    else this.#arrange({ sort: descending ? null : column, descending: !descending });
  }

  /** @param {boolean} settled A search or a sort starts afresh, so it waits for the end. */
  async #grow(settled) {
    const described = await this.#context.call(this.#view, "describe");
    const before = this.#view.columns;
    this.#view = { ...this.#view, ...described };
    if (JSON.stringify(before) !== JSON.stringify(described.columns)) this.#changeColumns(before);
    if (!this.#arranged) this.#total = this.#view.count;
    if (settled || (!this.#arranged && this.#cache.short)) this.#cache.expire();
    this.#arrived();
  }

  /** @param {TableView["columns"]} before A sort stays with its column, or ends with it. */
  #changeColumns(before) {
    const { columns } = this.#view;
    const { sort } = this.#order;
    const sorted = columns.findIndex(({ title }) => sort !== null && title === before[sort].title);
    if (sort !== null && sorted !== sort) {
      this.#arrange(sorted < 0 ? { sort: null, descending: false } : { sort: sorted });
    }
    this.#cursor.column = Math.min(this.#cursor.column, columns.length - 1);
    this.#thumbnails.keepOnly([]);
    this.#sizeColumns(!this.#list);
    if (this.#list) this.#list.rowHeight = this.#rowHeight;
    this.#cache.clear();
  }

  /** @param {string} text */
  #jump(text) {
    const { unit, count: all } = this.#view;
    const index = parseWhole(text);
    if (index === null || index >= all) {
      this.#context.announce(`Give a ${unit} number from 0 to ${count(Math.max(0, all - 1))}.`);
      return;
    }
    if (this.#arranged) {
      this.#total = all;
      this.#extension?.searched("");
      this.#arrange({ query: "", sort: null, descending: false });
      this.#arrived();
    }
    this.#grid.focus();
    this.#moveTo(index, 0, "jump");
  }

  /** @param {MouseEvent} event */
  #clicked(event) {
    const column = numberAt(event, "column");
    if (column === null) return;
    const row = numberAt(event, "row") ?? HEADER;
    this.#moveTo(row, column);
    if (row === HEADER) this.#sort(column);
  }

  /** @param {KeyboardEvent} event */
  #pressed(event) {
    const { row, column } = this.#cursor;
    const pageSize = this.#list?.pageSize ?? this.#total;
    const next = rowAfterKey(event, row, { count: this.#total, pageSize });
    const step = { ArrowLeft: -1, ArrowRight: 1, Enter: 0, " ": 0 }[event.key];
    if (event.key === "ArrowUp" && row <= 0) this.#moveTo(HEADER, column);
    else if (next !== null) this.#moveTo(next, column);
    else if (step === undefined) return;
    else if (event.key === " " && row === HEADER && column && this.#extension)
      this.#extension.openHeading(column);
    else if (!step && row === HEADER) this.#sort(column);
    else this.#moveTo(row, Math.max(0, Math.min(column + step, this.#view.columns.length - 1)));
    event.preventDefault();
    this.#keepCursorInSight();
  }

  #keepCursorInSight() {
    this.#grid
      .querySelector(`#${this.#id}`)
      ?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  /**
   * @param {number} row
   * @param {number} column
   * @param {"nearest" | "jump"} [how]
   */
  #moveTo(row, column, how) {
    this.#cursor = { row, column };
    this.#choosing = row !== HEADER;
    if (this.#choosing) {
      this.#list?.reveal(row, how);
      this.#choose();
    }
    this.redraw();
  }

  async #choose() {
    const row = this.#cache.get(this.#cursor.row);
    if (!row || this.#cache.stale) return;
    const cell = row.cells[this.#cursor.column];
    const place = (typeof cell === "object" && cell.place) || row.place;
    this.#choosing = false;
    this.#chosen = { index: row.index, place };
    if (place) this.#context.select(place);
    if (!this.#view.hasDetail) return this.#context.showDetail(null);
    const options = { signal: this.#details.next() };
    this.#context.showDetail(
      await this.#context.call(this.#view, "detail", { index: row.index }, options),
    );
    // The detail pane may have taken the room that it had.
    this.#keepCursorInSight();
  }

  /** @param {Place | null} place */
  #selected(place) {
    if (!samePlace(place, this.#chosen?.place)) this.#chosen = null;
    this.redraw();
  }
}
