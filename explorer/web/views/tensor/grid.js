/** A slice's values, of which only the rows and columns in sight exist. */

import { box, numberAt, uniqueId } from "../../dom.js";
import { html, nothing, render } from "../../vendor/lit-html.js";
import { rowAfterKey, VirtualList } from "../../virtual.js";

/** @import { Stage } from "../tensor.js" */

const ROW_HEIGHT = 24;
const CHARACTER_WIDTH = 7.6;
const CELL_PADDING = 17;
const LONGEST_CELL = 56;
/** Below every browser's limit on an element's width. */
const WIDEST = 4_000_000;
const SPARE = { rows: 30, columns: 6 };
const NOT_FINITE = /^[^"]*(NaN|inf)/;
const LONGEST_COLUMN = 20;
/** A longer vector is wrapped into rows whose indices are easy to add up. */
const WRAPS = [10, 5, 4, 2, 1];

/** @type {(first: number, count: number) => number[]} */
const range = (first, count) => Array.from({ length: count }, (_, step) => first + step);
const widthOf = (/** @type {number} */ characters) =>
  Math.ceil(characters * CHARACTER_WIDTH) + CELL_PADDING;

export class Grid {
  element = box("tensor-grid");
  #header = box("tensor-header");
  #cursorId = uniqueId("tensor-cell");
  #stage;
  #plane;
  #rows;
  #columns;
  #list;
  #labelWidth;
  #cellWidth;
  /** The first column in sight, which may be a fraction, and the scroll position that it goes with. */
  #left = { column: 0, scroll: 0 };
  /** @type {{ rows: number[], columns: number[], texts: (string | null)[][] }} */
  #window = { rows: [0, 0], columns: [0, 0], texts: [] };
  #fetching = false;
  /** @type {"nearest" | "jump" | null} How the cursor is kept in sight, until the user scrolls away. */
  #following = "jump";

  /**
   * @param {Stage} stage
   * @param {number} room The width there is, in pixels.
   */
  constructor(stage, room) {
    const { view, slicing, context } = stage;
    const { element } = this;
    const fitting = (room - widthOf(String(slicing.count).length + 2)) / widthOf(view.characters);
    const wrap = WRAPS.find((columns) => columns <= fitting && slicing.count > LONGEST_COLUMN) ?? 1;
    this.#stage = stage;
    this.#plane = slicing.plane(wrap);
    [this.#rows, this.#columns] = slicing.size(this.#plane);
    this.#labelWidth = widthOf(Math.max(2, this.#rowLabel(this.#rows - 1).length));
    this.#cellWidth = widthOf(Math.max(3, String(this.#columns).length));

    Object.assign(element, { role: "grid", tabIndex: 0, ariaLabel: "Values" });
    Object.assign(element, { ariaRowCount: this.#rows + 1, ariaColCount: this.#columns + 1 });
    Object.assign(this.#header, { role: "row", ariaRowIndex: 1 });
    element.classList.toggle("tensor-strings", !view.isNumeric);
    element.append(this.#header);
    element.addEventListener("scroll", () => this.#scrolled(), { passive: true });
    element.addEventListener("click", (event) => this.#clicked(event));
    element.addEventListener("keydown", (event) => this.#pressed(event));
    const draw = (/** @type {number} */ first, /** @type {number} */ count) =>
      this.#draw(first, count);
    const options = { rowHeight: ROW_HEIGHT, draw, signal: context.signal, header: this.#header };
    this.#list = new VirtualList(element, options);
    this.#list.count = this.#rows;
    this.#followSize(context.signal);
  }

  /**
   * Keep the cursor in sight as the grid is placed, and as panes open beside it.
   * @param {AbortSignal} signal
   */
  #followSize(signal) {
    const observer = new ResizeObserver(() => {
      if (this.element.clientWidth && this.#following) this.#revealCursor(this.#following);
    });
    observer.observe(this.element);
    signal.addEventListener("abort", () => observer.disconnect());
    const letGo = () => {
      this.#following = null;
    };
    this.element.addEventListener("wheel", letGo, { passive: true });
    this.element.addEventListener("pointerdown", letGo);
  }

  /** Select the bytes of the value under the cursor. */
  pickCursor() {
    const [row, column] = this.#stage.slicing.cursor(this.#plane);
    this.#stage.pick(this.#plane, row, column);
  }

  get #room() {
    return Math.max(1, this.element.clientWidth - this.#labelWidth);
  }

  /** Columns to a pixel of scrolling. */
  get #pace() {
    const width = this.#columns * this.#cellWidth;
    return (width > WIDEST ? (width - this.#room) / (WIDEST - this.#room) : 1) / this.#cellWidth;
  }

  /** @param {number} row */
  #rowLabel(row) {
    return String(this.#stage.slicing.isWrapped ? row * this.#columns : row);
  }

  /** @type {(firstRow: number, count: number) => unknown} */
  #draw(firstRow, count) {
    const first = Math.max(0, Math.floor(this.#left.column) - 1);
    const columns = range(
      first,
      Math.min(Math.ceil(this.#room / this.#cellWidth) + 3, this.#columns - first),
    );
    const lengths = {
      "--label-width": this.#labelWidth,
      "--cell-width": this.#cellWidth,
      "--full-width": this.#labelWidth + Math.min(this.#columns * this.#cellWidth, WIDEST),
      "--indent": this.#left.scroll + (first - this.#left.column) * this.#cellWidth,
    };
    for (const [name, pixels] of Object.entries(lengths))
      this.element.style.setProperty(name, `${pixels}px`);
    this.#drawHeader(columns);
    this.#want([firstRow, firstRow + count], [first, first + columns.length]);
    const { slicing } = this.#stage;
    const [row, column] = slicing.hasCursor ? slicing.cursor(this.#plane) : [-1, -1];
    const isInSight = row >= firstRow && row < firstRow + count && columns.includes(column);
    if (isInSight) this.element.setAttribute("aria-activedescendant", this.#cursorId);
    else this.element.removeAttribute("aria-activedescendant");
    return range(firstRow, count).map((at) => this.#drawRow(at, columns, at === row ? column : -1));
  }

  /** @param {number[]} columns */
  #drawHeader(columns) {
    const wrapped =
      this.#columns > 1 ? (/** @type {number} */ column) => `+${column}` : () => "Value";
    const label = this.#stage.slicing.isWrapped ? wrapped : String;
    const cell = (/** @type {number} */ column) =>
      html`<div class="tensor-cell" role="columnheader" aria-colindex=${column + 2}>${label(column)}</div>`;
    const corner = html`<div class="tensor-label" role="columnheader" aria-colindex="1"><span class="x-unseen">Index</span></div>`;
    render(html`${corner}${columns.map(cell)}`, this.#header);
  }

  /** @type {(row: number, columns: number[], cursor: number) => unknown} */
  #drawRow(row, columns, cursor) {
    const texts = this.#window.texts[row - this.#window.rows[0]];
    const cell = (/** @type {number} */ column) => {
      const text = texts?.[column - this.#window.columns[0]] ?? "";
      let tone = "";
      if (NOT_FINITE.test(text)) tone = "tensor-not-finite";
      else if (text === "0") tone = "x-muted";
      return html`<div role="gridcell" class="tensor-cell ${tone}" data-column=${column} aria-colindex=${column + 2}
        id=${column === cursor ? this.#cursorId : nothing} aria-selected=${column === cursor}>${text}</div>`;
    };
    return html`<div class="tensor-row" role="row" data-row=${row} aria-rowindex=${row + 2}>
      <div class="tensor-label" role="rowheader" aria-colindex="1">${this.#rowLabel(row)}</div>${columns.map(cell)}
    </div>`;
  }

  /**
   * One request runs at a time, so dragging a scrollbar asks only for where it ends up.
   * @type {(rows: number[], columns: number[]) => void}
   */
  #want(rows, columns) {
    const covers = (/** @type {number[]} */ held, /** @type {number[]} */ [start, stop]) =>
      held[0] <= start && stop <= held[1];
    if (
      this.#fetching ||
      (covers(this.#window.rows, rows) && covers(this.#window.columns, columns))
    )
      return;
    const widened = (/** @type {number[]} */ [start, stop], /** @type {number} */ spare) => [
      Math.max(0, start - spare),
      stop + spare,
    ];
    this.#stage.context.busy(
      this.#fetch(widened(rows, SPARE.rows), widened(columns, SPARE.columns)),
    );
  }

  /** @type {(rows: number[], columns: number[]) => Promise<void>} */
  async #fetch(rows, columns) {
    const { view, context } = this.#stage;
    this.#fetching = true;
    const texts = await context.call(view, "cells", { plane: this.#plane, rows, columns });
    this.#fetching = false;
    this.#window = { rows, columns, texts };
    const longest = texts.flat().reduce((most, text) => Math.max(most, text?.length ?? 0), 0);
    const width = widthOf(Math.min(longest, LONGEST_CELL));
    if (width <= this.#cellWidth) return this.#list.redraw();
    this.#cellWidth = width;
    this.#list.redraw();
    this.#scrollTo(this.#left.column);
    if (this.#following) this.#revealCursor(this.#following);
  }

  #scrolled() {
    const scroll = this.element.scrollLeft;
    if (scroll === this.#left.scroll) return;
    this.#left = { column: scroll * this.#pace, scroll };
    this.#list.redraw();
  }

  /** @param {number} wanted */
  #scrollTo(wanted) {
    const column = Math.max(0, Math.min(wanted, this.#columns - this.#room / this.#cellWidth));
    this.element.scrollLeft = column / this.#pace;
    this.#left = { column, scroll: this.element.scrollLeft };
    this.#list.redraw();
  }

  /** @param {"nearest" | "jump"} how */
  #revealCursor(how) {
    const [row, column] = this.#stage.slicing.cursor(this.#plane);
    const inSight = this.#room / this.#cellWidth;
    const nearest = Math.min(column, Math.max(column + 1 - inSight, this.#left.column));
    const jumps = how === "jump" && nearest !== this.#left.column;
    this.#list.reveal(row, how);
    this.#scrollTo(jumps ? column - Math.max(0, Math.floor((inSight - 1) / 2)) : nearest);
  }

  /** @type {(row: number, column: number) => void} */
  #moveTo(row, column) {
    this.#stage.slicing.moveCursor(
      this.#plane,
      row,
      Math.max(0, Math.min(column, this.#columns - 1)),
    );
    this.#following = "nearest";
    this.#revealCursor("nearest");
    this.pickCursor();
  }

  /** @param {MouseEvent} event */
  #clicked(event) {
    const [row, column] = [numberAt(event, "row"), numberAt(event, "column")];
    if (row !== null && column !== null) this.#moveTo(row, column);
  }

  /** @param {KeyboardEvent} event */
  #pressed(event) {
    const [row, column] = this.#stage.slicing.cursor(this.#plane);
    /** @type {Record<string, number>} */
    const steps = { ArrowLeft: -1, ArrowRight: 1, Home: -Infinity, End: Infinity, Enter: 0 };
    const isAcross = Object.hasOwn(steps, event.key);
    const down =
      isAcross && !event.ctrlKey && !event.metaKey ? null : rowAfterKey(event, row, this.#list);
    if (event.altKey || (!isAcross && down === null)) return;
    event.preventDefault();
    this.#moveTo(down ?? row, column + (isAcross ? steps[event.key] : 0));
  }
}
