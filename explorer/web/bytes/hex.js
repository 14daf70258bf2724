/** The hex dump, painted by field. It reaches every byte of a file of any size. */

import { box, numberAt, uniqueId } from "../dom.js";
import { copyText } from "../saving.js";
import { html, nothing, render } from "../vendor/lit-html.js";
import { RowCache, VirtualList } from "../virtual.js";
import { count, HEX, hexText, plural, sizeText } from "../wording.js";

/** @import { Context } from "../context.js" */
/** @import { TreeView } from "../payloads/document.js" */

/** @typedef {{ start: number, end: number }} Range */
/** @typedef {{ byte: number, role: number, tint: number }} PaintedByte */

/**
 * @typedef {object} Listeners
 * @property {(offset: number) => void} onPick The user chose a byte.
 * @property {(offset: number | null) => void} onHover
 */

const ROW_HEIGHT = 22;
const ROLES = ["", "tag", "length", "value", "damaged"];
const MOST_COPIED_BYTES = 100_000;

/** Follows the WAI-ARIA grid pattern. Shift with a key or a click marks bytes to copy. */
export class HexView {
  element = box("hex");
  #grid = box("hex-grid x-pane");
  #header = box("hex-header");
  #footer = box("hex-footer");
  #id = uniqueId("hex");
  #view;
  #context;
  #listeners;
  #list;
  /** @type {RowCache<PaintedByte>} */
  #cache;
  #size;
  #perRow = 16;
  #cursor = 0;
  /** @type {number | null} The other end of the marked bytes. */
  #anchor = null;
  /** @type {Range | null} */
  #selected = null;
  /** @type {Range | null} */
  #hovered = null;

  /**
   * @param {TreeView} view
   * @param {Context} context
   * @param {Listeners} listeners
   */
  constructor(view, context, listeners) {
    this.#view = view;
    this.#context = context;
    this.#listeners = listeners;
    this.#size = view.size;
    const grid = this.#grid;
    Object.assign(grid, { role: "grid", tabIndex: 0, ariaLabel: "Bytes in hex" });
    grid.addEventListener("click", (event) => this.#clicked(event));
    grid.addEventListener("keydown", (event) => this.#pressed(event));
    grid.addEventListener("mouseover", (event) => listeners.onHover(numberAt(event, "offset")));
    grid.addEventListener("mouseleave", () => listeners.onHover(null));
    this.#header.ariaHidden = "true";
    this.element.append(this.#header, grid, this.#footer);

    this.#cache = new RowCache(
      (offset, length) => context.drawing(this.#fetch(offset, length)),
      () => this.#redraw(),
      256,
    );
    const draw = this.#rows.bind(this);
    this.#list = new VirtualList(grid, { rowHeight: ROW_HEIGHT, draw, signal: context.signal });
    this.#redraw();
  }

  /** @param {8 | 16} perRow */
  setWidth(perRow) {
    if (perRow === this.#perRow) return;
    this.#perRow = perRow;
    this.#redraw();
    this.#list.reveal(Math.floor(this.#cursor / perRow), "jump");
  }

  /** @param {number} size The painting has changed, and perhaps the size. */
  refresh(size) {
    this.#size = size;
    this.#cache.expire();
    this.#redraw();
  }

  /** @param {Range | null} range */
  select(range) {
    this.#selected = range;
    this.#redraw();
  }

  /** @param {Range | null} range */
  hover(range) {
    if (range === this.#hovered) return;
    this.#hovered = range;
    this.#list.redraw();
  }

  /**
   * @param {number} offset
   * @param {"nearest" | "jump"} how
   */
  moveTo(offset, how, extend = false) {
    this.#anchor = extend ? (this.#anchor ?? this.#cursor) : null;
    this.#cursor = Math.max(0, Math.min(offset, this.#size - 1));
    this.#list.reveal(Math.floor(this.#cursor / this.#perRow), how);
    this.#drawFooter();
  }

  focus() {
    this.#grid.focus();
  }

  /** @returns {Range | null} */
  get #marked() {
    if (this.#anchor === null) return null;
    return {
      start: Math.min(this.#anchor, this.#cursor),
      end: Math.max(this.#anchor, this.#cursor) + 1,
    };
  }

  /**
   * @param {number} offset
   * @param {number} length
   * @returns {Promise<PaintedByte[]>}
   */
  async #fetch(offset, length) {
    const { bytes, roles, tints } = await this.#context.call(this.#view, "hex", { offset, length });
    return Array.from(bytes, (byte, index) => ({ byte, role: roles[index], tint: tints[index] }));
  }

  #redraw() {
    if (this.#context.signal.aborted) return;
    const rows = Math.ceil(this.#size / this.#perRow);
    const titles = HEX.slice(0, this.#perRow).map((digits) => html`<span>${digits}</span>`);
    render(html`<span class="hex-offset">Offset</span>${titles}`, this.#header);
    this.element.style.setProperty("--per-row", String(this.#perRow));
    this.element.style.setProperty("--digits", String(this.#digits));
    this.#grid.ariaRowCount = String(rows);
    this.#list.count = rows;
    this.#drawFooter();
  }

  get #digits() {
    return Math.max(6, this.#size.toString(16).length);
  }

  #drawFooter() {
    const marked = this.#marked;
    const copy = html`<button class="x-link" @click=${() => this.#copy()}>
      Copy ${plural(marked ? marked.end - marked.start : 0, "byte")}
    </button>`;
    const legend = html`<span class="hex-legend" aria-hidden="true">
      ${ROLES.slice(1, -1).map((role) => html`<span class="bytes-tint-0 hex-${role}">${role}</span>`)}
    </span>`;
    const position = this.#size
      ? `Offset ${count(this.#cursor)} of ${count(this.#size)}`
      : "No bytes";
    render(html`<span>${position}</span>${marked ? copy : legend}`, this.#footer);
  }

  /**
   * @param {number} first
   * @param {number} length
   */
  #rows(first, length) {
    const [start, end] = [first * this.#perRow, (first + length) * this.#perRow];
    this.#cache.want(start, end - start);
    const drawn = this.#cursor >= start && this.#cursor < end && this.#cache.get(this.#cursor);
    if (drawn) this.#grid.setAttribute("aria-activedescendant", `${this.#id}-${this.#cursor}`);
    else this.#grid.removeAttribute("aria-activedescendant");
    return Array.from({ length }, (_, step) => this.#row(first + step));
  }

  /** @param {number} row */
  #row(row) {
    const start = row * this.#perRow;
    const cells = [];
    const characters = [];
    const selected = this.#marked ?? this.#selected;
    for (let offset = start; offset < start + this.#perRow; offset += 1) {
      const painted = this.#cache.get(offset);
      if (!painted) break;
      const { byte, role, tint } = painted;
      const isCursor = offset === this.#cursor;
      const isSelected = holds(selected, offset);
      const state = `${isSelected ? "hex-selected" : ""} ${holds(this.#hovered, offset) ? "hex-hovered" : ""}`;
      const paint = role ? `bytes-tint-${tint} hex-${ROLES[role]}` : "";
      const printable = byte >= 0x20 && byte < 0x7f;
      cells.push(html`<span role="gridcell" class="${paint} ${state} ${byte ? "" : "hex-faint"}"
        data-offset=${offset} aria-selected=${isSelected} id=${isCursor ? `${this.#id}-${offset}` : nothing}
        >${HEX[byte]}</span>`);
      characters.push(html`<span class="${state} ${printable ? "" : "hex-faint"}" data-offset=${offset}
        >${printable ? String.fromCharCode(byte) : "·"}</span>`);
    }
    const label = start.toString(16).toUpperCase().padStart(this.#digits, "0");
    return html`<div class="hex-row" role="row" aria-rowindex=${row + 1}>
      <span class="hex-offset" role="rowheader">${label}</span>${cells}
      <span class="hex-text" aria-hidden="true">${characters}</span>
    </div>`;
  }

  /** @param {MouseEvent} event */
  #clicked(event) {
    const offset = numberAt(event, "offset");
    if (offset !== null) this.#pick(offset, event.shiftKey);
  }

  /** @param {KeyboardEvent} event */
  #pressed(event) {
    const [at, perRow] = [this.#cursor, this.#perRow];
    const whole = event.ctrlKey || event.metaKey;
    const page = perRow * this.#list.pageSize;
    const rowStart = at - (at % perRow);
    const target = {
      ArrowLeft: at - 1,
      ArrowRight: at + 1,
      ArrowUp: at < perRow ? at : at - perRow,
      ArrowDown: at + perRow,
      PageUp: at - page,
      PageDown: at + page,
      Home: whole ? 0 : rowStart,
      End: whole ? Infinity : rowStart + perRow - 1,
      Enter: at,
    }[event.key];
    if (whole && event.key === "c") this.#copy();
    else if (target !== undefined && this.#size) this.#pick(target, event.shiftKey);
    else return;
    event.preventDefault();
  }

  /**
   * @param {number} offset
   * @param {boolean} extend
   */
  #pick(offset, extend) {
    this.moveTo(offset, "nearest", extend);
    if (!extend) this.#listeners.onPick(this.#cursor);
  }

  async #copy() {
    const { start, end } = this.#marked ??
      this.#selected ?? { start: this.#cursor, end: this.#cursor + 1 };
    if (end - start > MOST_COPIED_BYTES) {
      this.#context.announce(
        `That is over ${sizeText(MOST_COPIED_BYTES)}. Save the field's bytes instead.`,
      );
      return;
    }
    const { bytes } = await this.#context.call(this.#view, "hex", {
      offset: start,
      length: end - start,
    });
    await copyText(this.#context, hexText(bytes));
  }
}

/**
 * @param {Range | null} range
 * @param {number} offset
 */
function holds(range, offset) {
  return range !== null && range.start <= offset && offset < range.end;
}
