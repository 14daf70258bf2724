/** A tree of fields or of lines. The parser keeps which rows are open, so here it is a flat virtual list. */

import { box, Latest, numberAt, uniqueId } from "../dom.js";
import { icon } from "../icons.js";
import { html, nothing } from "../vendor/lit-html.js";
import { RowCache, rowAfterKey, VirtualList } from "../virtual.js";

/** @import { Context } from "../context.js" */
/** @import { FoldingRow, FoldingView, Selection } from "../payloads/document.js" */
/** @import { Place } from "../payloads/remote.js" */

/**
 * @typedef {object} Listeners
 * @property {(selection: Selection) => void} onSelect The user chose a row.
 * @property {(place: Place | null) => void} [onHover]
 */

/**
 * @template Row
 * @typedef {object} Layout
 * @property {string} label
 * @property {(row: Row) => unknown} cells A template of what is in a row.
 * @property {unknown} [titles] A template of what is above the rows.
 */

const ROW_HEIGHT = 22;

/**
 * The arrow that opens or closes a row.
 * @param {boolean | null} expanded Null for a leaf, which only leaves room for it.
 */
export function twist(expanded) {
  return html`<span class="tree-twist">${expanded === null ? nothing : icon(expanded ? "down" : "right")}</span>`;
}

/**
 * Follows the WAI-ARIA tree pattern, with the selection following the cursor.
 * @template {FoldingRow} Row
 */
export class FieldTree {
  element = box("tree x-fill");
  #scroller = box("tree-rows x-pane");
  #id = uniqueId("tree");
  #view;
  #context;
  #listeners;
  #layout;
  #list;
  /** @type {RowCache<Row>} */
  #cache;
  #total;
  #cursor = 0;
  #selected = false;
  /** @type {Row | null} */
  #hovered = null;
  #selections = new Latest();
  /** Each key acts on the rows that the one before it left. */
  #steps = Promise.resolve();

  /**
   * @param {FoldingView} view
   * @param {Context} context
   * @param {Listeners} listeners
   * @param {Layout<Row>} layout For the rows that the view gives.
   */
  constructor(view, context, listeners, layout) {
    this.#layout = layout;
    this.#view = view;
    this.#context = context;
    this.#listeners = listeners;
    this.#total = view.rowCount;
    const scroller = this.#scroller;
    Object.assign(scroller, { role: "tree", tabIndex: 0, ariaLabel: layout.label });
    scroller.addEventListener("click", (event) => this.#clicked(event));
    scroller.addEventListener("keydown", (event) => this.#pressed(event));
    scroller.addEventListener("mouseover", (event) =>
      listeners.onHover?.(this.#rowAt(event)?.place ?? null),
    );
    scroller.addEventListener("mouseleave", () => listeners.onHover?.(null));
    if (layout.titles)
      this.element.append(Object.assign(box("tree-header", layout.titles), { ariaHidden: "true" }));
    this.element.append(scroller);

    this.#cache = new RowCache(
      (start, rows) => context.drawing(this.#fetch(start, rows)),
      () => this.#redraw(),
      16,
    );
    const draw = this.#rows.bind(this);
    this.#list = new VirtualList(scroller, { rowHeight: ROW_HEIGHT, draw, signal: context.signal });
    this.#redraw();
  }

  focus() {
    this.#scroller.focus();
  }

  /** @param {number} total The rows have changed, and there are now this many. */
  refresh(total) {
    this.#total = total;
    this.#cache.expire();
    this.#redraw();
  }

  /**
   * Open the way to the field at a byte, or with a range, and put the cursor on it.
   * @param {number} start
   * @param {number | null} end
   * @returns {Promise<Selection>}
   */
  async reveal(start, end) {
    const options = { signal: this.#selections.next() };
    const { total, index } = await this.#context.call(
      this.#view,
      "reveal",
      { start, end },
      options,
    );
    [this.#cursor, this.#selected] = [index, true];
    this.refresh(total);
    this.#list.reveal(index, "jump");
    return this.#context.call(this.#view, "select", { index }, options);
  }

  deselect() {
    this.#selections.abort();
    this.#selected = false;
    this.#redraw();
  }

  /**
   * Light up the innermost row at hand that holds a byte.
   * @param {number | null} offset
   * @returns {Place | null} That row's.
   */
  hover(offset) {
    const { first, pageSize } = this.#list;
    const rows = Array.from({ length: pageSize + 1 }, (_, step) => this.#cache.get(first + step));
    const holds = (/** @type {Row | undefined} */ row) =>
      offset !== null && row?.depth && row.place.start <= offset && offset < row.place.end;
    const hovered = rows.findLast(holds) ?? null;
    if (hovered !== this.#hovered) {
      this.#hovered = hovered;
      this.#list.redraw();
    }
    return hovered?.place ?? null;
  }

  /**
   * @param {number} start
   * @param {number} rows
   * @returns {Promise<Row[]>}
   */
  async #fetch(start, rows) {
    const page = await this.#context.call(this.#view, "rows", { start, count: rows });
    this.#total = page.total;
    return /** @type {Row[]} */ (page.rows);
  }

  #redraw() {
    if (!this.#context.signal.aborted) this.#list.count = this.#total;
  }

  /**
   * @param {number} first
   * @param {number} length
   */
  #rows(first, length) {
    this.#cache.want(first, length);
    const rows = Array.from({ length }, (_, step) => this.#cache.get(first + step));
    if (rows[this.#cursor - first])
      this.#scroller.setAttribute("aria-activedescendant", `${this.#id}-${this.#cursor}`);
    else this.#scroller.removeAttribute("aria-activedescendant");
    return rows.map((row) => (row ? this.#row(row) : html`<div class="tree-row"></div>`));
  }

  /** @param {Row} row */
  #row(row) {
    const { index, depth, expanded } = row;
    const isCursor = index === this.#cursor;
    const states = {
      cursor: isCursor,
      hovered: row === this.#hovered,
      damaged: row.damaged,
      muted: row.muted,
    };
    const classes = Object.entries(states).map(([name, on]) => (on ? `tree-${name}` : ""));
    return html`<div role="treeitem" class="tree-row ${classes.join(" ")}" id="${this.#id}-${index}"
      data-row=${index} aria-level=${depth + 1} aria-posinset=${row.position} aria-setsize=${row.siblings}
      aria-expanded=${expanded ?? nothing} aria-selected=${isCursor && this.#selected}>
      ${this.#layout.cells(row)}
    </div>`;
  }

  /** @param {Event} event */
  #rowAt(event) {
    return this.#cache.get(numberAt(event, "row") ?? -1);
  }

  /** @param {MouseEvent} event */
  #clicked(event) {
    const row = this.#rowAt(event);
    if (!row) return;
    const onTwist = /** @type {Element} */ (event.target).closest(".tree-twist");
    this.#then(async () => {
      this.#choose(row.index);
      if (onTwist || event.detail === 2) await this.#act(" ");
    });
  }

  /** @param {KeyboardEvent} event */
  #pressed(event) {
    const moves = rowAfterKey(event, 0, this.#list) !== null;
    if (!moves && !["ArrowLeft", "ArrowRight", "Enter", " "].includes(event.key)) return;
    event.preventDefault();
    this.#then(() =>
      moves
        ? this.#choose(rowAfterKey(event, this.#cursor, this.#list) ?? 0)
        : this.#act(event.key),
    );
  }

  /** @param {() => unknown} step */
  #then(step) {
    const run = async () => {
      await step();
    };
    this.#steps = this.#context.busy(this.#steps.then(run, run));
  }

  /** @param {string} key One that opens, closes, enters or leaves the cursor's row. */
  async #act(key) {
    const index = this.#cursor;
    const [{ expanded, parent }] = await this.#fetch(index, 1);
    if (key === "ArrowRight" && expanded) return this.#choose(Math.min(index + 1, this.#total - 1));
    if (key === "ArrowLeft" && !expanded) return this.#choose(parent ?? 0);
    this.#choose(index);
    if (expanded !== null)
      this.refresh(await this.#context.call(this.#view, "expand", { index, open: !expanded }));
  }

  /** @param {number} index */
  #choose(index) {
    [this.#cursor, this.#selected] = [index, true];
    this.#list.reveal(index);
    const options = { signal: this.#selections.next() };
    this.#context.call(this.#view, "select", { index }, options).then(this.#listeners.onSelect);
  }
}
