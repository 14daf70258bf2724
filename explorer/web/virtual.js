/** Lists of any length, of which only the rows in sight exist. */

import { render } from "./vendor/lit-html.js";

/** Below every browser's limit on an element's height, at any zoom. */
const TALLEST = 4_000_000;
const SPARE_ROWS = 6;

/**
 * Rows of one height in a scrolling element. A list taller than a browser allows gets a compressed
 * scrollbar, while the wheel and `reveal` still move it row by row.
 */
export class VirtualList {
  /** Holds the rows' height. It is appended to the scroller, after any sticky header. */
  body = document.createElement("div");
  #rows = document.createElement("div");
  #scroller;
  #options;
  #count = 0;
  /** Pixels of the uncompressed list above the first in sight. */
  #offset = 0;
  /** The scroller's position when `#offset` was last made to agree with it. */
  #scrollTop = 0;
  /** @type {(() => void) | null} */
  #whenShown = null;

  /**
   * @param {HTMLElement} scroller Has a bounded height and `overflow: auto`.
   * @param {object} options
   * @param {number} options.rowHeight In pixels; rows can use it as `var(--row-height)`.
   * @param {(first: number, count: number) => unknown} options.draw A template of those rows.
   * @param {AbortSignal} options.signal
   * @param {HTMLElement} [options.header] A sticky header in the scroller, which covers some of it.
   */
  constructor(scroller, options) {
    this.#scroller = scroller;
    this.#options = options;
    this.body.className = "virtual-body";
    this.#rows.className = "virtual-rows";
    this.body.style.setProperty("--row-height", `${options.rowHeight}px`);
    this.body.append(this.#rows);
    scroller.append(this.body);
    scroller.addEventListener("scroll", () => this.#scrolled(), { passive: true });
    scroller.addEventListener("wheel", (event) => this.#wheeled(event), { passive: false });
    const observer = new ResizeObserver(() => this.#resized());
    observer.observe(scroller);
    options.signal.addEventListener("abort", () => observer.disconnect());
  }

  get count() {
    return this.#count;
  }

  set count(count) {
    // The user may have scrolled since the last event.
    this.#scrolled();
    this.#count = count;
    this.body.style.height = `${Math.min(this.#fullHeight, TALLEST)}px`;
    this.#moveTo(this.#offset);
  }

  /** @param {number} rowHeight */
  set rowHeight(rowHeight) {
    this.#offset *= rowHeight / this.#options.rowHeight;
    this.#options.rowHeight = rowHeight;
    this.body.style.setProperty("--row-height", `${rowHeight}px`);
  }

  /** The first row in sight. */
  get first() {
    return Math.ceil(this.#offset / this.#options.rowHeight);
  }

  /** How many whole rows fit. */
  get pageSize() {
    return Math.max(1, Math.floor(this.#viewport / this.#options.rowHeight));
  }

  /**
   * Scroll, if need be, until a row is in sight: as little as possible, or to put it near the top.
   * @param {number} index
   * @param {"nearest" | "jump"} [how]
   */
  reveal(index, how = "nearest") {
    if (!this.#scroller.clientHeight) {
      this.#whenShown = () => this.reveal(index, how);
      return;
    }
    const { rowHeight } = this.#options;
    const highest = index * rowHeight;
    const lowest = highest + rowHeight - this.#viewport;
    const nearest = Math.min(highest, Math.max(lowest, this.#offset));
    const jumps = how === "jump" && nearest !== this.#offset;
    this.#moveTo(jumps ? highest - Math.floor(this.pageSize / 4) * rowHeight : nearest);
  }

  /** A hidden list asks for no rows. It is redrawn when it has a size again. */
  redraw() {
    if (this.#scroller.isConnected && !this.#scroller.clientHeight) return;
    const { rowHeight, draw } = this.#options;
    const first = Math.max(0, Math.floor(this.#offset / rowHeight) - SPARE_ROWS);
    const count = Math.max(0, Math.min(this.pageSize + 2 * SPARE_ROWS + 1, this.#count - first));
    this.#rows.style.top = `${this.#scrollTop + first * rowHeight - this.#offset}px`;
    render(draw(first, count), this.#rows);
  }

  get #fullHeight() {
    return this.#count * this.#options.rowHeight;
  }

  get #viewport() {
    return Math.max(0, this.#scroller.clientHeight - (this.#options.header?.offsetHeight ?? 0));
  }

  get #lastOffset() {
    return Math.max(0, this.#fullHeight - this.#viewport);
  }

  /** Pixels of list to a pixel of scrolling. */
  get #compression() {
    return this.#fullHeight > TALLEST ? this.#lastOffset / (TALLEST - this.#viewport) : 1;
  }

  /** @param {number} offset */
  #moveTo(offset) {
    this.#offset = Math.round(Math.max(0, Math.min(offset, this.#lastOffset)));
    const scrollTop = this.#offset / this.#compression;
    if (Math.abs(this.#scroller.scrollTop - scrollTop) >= 1) this.#scroller.scrollTop = scrollTop;
    this.#scrollTop = this.#scroller.scrollTop;
    this.redraw();
  }

  #scrolled() {
    const { scrollTop, scrollHeight, clientHeight } = this.#scroller;
    if (scrollTop === this.#scrollTop || !clientHeight) return;
    const atEnd = scrollHeight - clientHeight - scrollTop < 1;
    this.#scrollTop = scrollTop;
    this.#offset = atEnd ? this.#lastOffset : Math.round(scrollTop * this.#compression);
    this.redraw();
  }

  /** @param {WheelEvent} event */
  #wheeled(event) {
    if (this.#compression === 1 || event.ctrlKey || event.shiftKey) return;
    event.preventDefault();
    const unit = [1, this.#options.rowHeight, this.#viewport][event.deltaMode];
    this.#scroller.scrollLeft += event.deltaX * unit;
    this.#moveTo(this.#offset + event.deltaY * unit);
  }

  #resized() {
    if (!this.#scroller.clientHeight) return;
    this.#moveTo(this.#offset);
    const pending = this.#whenShown;
    this.#whenShown = null;
    pending?.();
  }
}

/**
 * The stretch of a long list that was fetched last. One request runs at a time, so dragging a
 * scrollbar asks only for where it ends up, and memory stays flat.
 * @template Row
 */
export class RowCache {
  #fetch;
  #onArrival;
  #margin;
  /** @type {Row[]} */
  #rows = [];
  #start = 0;
  #end = 0;
  #version = 0;
  #fetching = false;

  /**
   * @param {(start: number, count: number) => Promise<Row[]>} fetch
   * @param {() => void} onArrival Redraws, which calls `want` again.
   * @param {number} [margin] Rows fetched on either side of those wanted.
   */
  constructor(fetch, onArrival, margin = 40) {
    this.#fetch = fetch;
    this.#onArrival = onArrival;
    this.#margin = margin;
  }

  /**
   * @param {number} index
   * @returns {Row | undefined}
   */
  get(index) {
    return this.#rows[index - this.#start];
  }

  /**
   * See that these rows are here, or on their way.
   * @param {number} first
   * @param {number} count
   */
  async want(first, count) {
    const end = first + Math.max(1, count);
    if (this.#fetching || (first >= this.#start && end <= this.#end)) return;
    const start = Math.max(0, first - this.#margin);
    const version = this.#version;
    /** @type {Row[]} */
    let rows = [];
    this.#fetching = true;
    try {
      rows = await this.#fetch(start, end + this.#margin - start);
    } finally {
      // A failure counts as an empty answer, or the redraw would ask again for ever.
      this.#fetching = false;
      if (version === this.#version) {
        [this.#rows, this.#start, this.#end] = [rows, start, end + this.#margin];
      }
      this.#onArrival();
    }
  }

  /** Whether the rows here are left from before `expire`. */
  get stale() {
    return this.#end === 0;
  }

  /** Whether the list ended within the rows last asked for, so that growing would add to them. */
  get short() {
    return this.#start + this.#rows.length < this.#end;
  }

  /** Fetch afresh at the next `want`. The old rows show meanwhile, which avoids a flash. */
  expire() {
    this.#version += 1;
    this.#end = 0;
  }

  /** The same, for rows that are no longer fit to show. */
  clear() {
    this.expire();
    this.#rows = [];
  }
}

/**
 * Where a key moves the cursor of a list, or null if it is not a key for that.
 * @param {KeyboardEvent} event
 * @param {number} index
 * @param {{ count: number, pageSize: number }} list
 */
export function rowAfterKey(event, index, { count, pageSize }) {
  /** @type {Record<string, number>} */
  const targets = {
    ArrowDown: index + 1,
    ArrowUp: index - 1,
    PageDown: index + pageSize,
    PageUp: index - pageSize,
    Home: 0,
    End: count - 1,
  };
  if (!count || !Object.hasOwn(targets, event.key)) return null;
  return Math.max(0, Math.min(targets[event.key], count - 1));
}
