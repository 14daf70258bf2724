/** What a table's columns, rows and cells look like. */

import { breakable } from "../../dom.js";
import { icon } from "../../icons.js";
import { brightenIfMask } from "../../masks.js";
import { namesAmong } from "../../names.js";
import { html, nothing } from "../../vendor/lit-html.js";
import { count } from "../../wording.js";

/** @import { Arrangement, Cell, Column, Picture, TableRow } from "../../payloads/views.js" */

/** @typedef {{ id: string, column: number } | null} Cursor Where the cursor is, if in this row. */
/** @typedef {(text: string, column: number) => unknown} Fit Draws a cell's text when it is long. */

const CHARACTER_PIXELS = 7.6;
const PADDING_PIXELS = 22;
/** A column gives up room down to this many characters before the table scrolls sideways. */
const NARROWEST_CHARACTERS = 16;
/** A column of numbers that asks for this much wants room for bars. */
const BAR_CHARACTERS = 10;

/**
 * The CSS variables that size a table's columns. Only a whole table can fit them to their text.
 * @param {Column[]} columns
 * @param {boolean} whole
 */
export function columnWidths(columns, whole) {
  const least = columns.map(({ width, title, note }) => {
    const titled = Math.min(Math.max(title.length + 1, note.length), 2 * NARROWEST_CHARACTERS);
    const characters = Math.max(Math.min(width, NARROWEST_CHARACTERS), titled);
    return Math.ceil(characters * CHARACTER_PIXELS + PADDING_PIXELS);
  });
  const tracks = columns.map(({ width, numeric }, index) => {
    if (!whole) return `minmax(${least[index]}px, ${width}fr)`;
    if (!numeric) return "minmax(min-content, auto)";
    return width < BAR_CHARACTERS ? "max-content" : `minmax(max-content, ${least[index]}px)`;
  });
  const total = least.reduce((sum, width) => sum + width, 0);
  return Object.entries({ "--columns": tracks.join(" "), "--least-width": `${total}px` });
}

/**
 * @param {Column[]} columns
 * @param {Arrangement} order
 * @param {Cursor} cursor
 * @param {(column: number) => unknown} more What goes under a title.
 */
export function headerCells(columns, { sort, descending }, cursor, more) {
  const direction = descending ? "descending" : "ascending";
  return columns.map(
    ({ title, note, numeric }, index) =>
      html`<div role="columnheader" class="table-title ${numeric ? "table-numeric" : ""}" data-column=${index}
        id=${cursor?.column === index ? cursor.id : nothing} aria-sort=${sort === index ? direction : nothing}
        title=${title}>
        <div><span>${title}</span>${sort === index ? icon(descending ? "down" : "up") : nothing}</div>
        ${note ? html`<small>${note}</small>` : nothing}${more(index)}
      </div>`,
  );
}

/**
 * A whole table wraps its text. A long one cuts it, and cuts names where these rows agree.
 * @param {Column[]} columns
 * @param {TableRow[]} rows
 * @param {boolean} whole
 * @returns {Fit}
 */
export function fitAmong(columns, rows, whole) {
  if (whole) return breakable;
  const cutters = columns.map(({ names }, index) =>
    names ? namesAmong(rows.map((row) => asCell(row.cells[index] ?? "").text)) : null,
  );
  return (text, column) => cutters[column]?.(text) ?? text;
}

/**
 * @param {TableRow} row
 * @param {Column[]} columns
 * @param {{ position: number, selected: boolean, cursor: Cursor, thumbnails: Thumbnails, fit: Fit }} state
 */
export function bodyRow(row, columns, { position, selected, cursor, thumbnails, fit }) {
  const cells = columns.map(({ numeric, code }, index) => {
    const { text, share, image, warning } = asCell(row.cells[index] ?? "");
    const long = text.length > NARROWEST_CHARACTERS;
    const classes = [
      long && "table-lengthy",
      numeric && "table-numeric",
      code && "x-code",
      warning && "table-warning",
    ];
    const picture = image && thumbnail(image, thumbnails.addressOf(row.index, index, image));
    return html`<div role="gridcell" class="table-cell ${classes.filter(Boolean).join(" ")}" data-column=${index}
      id=${cursor?.column === index ? cursor.id : nothing}
      title=${long ? text : nothing}
      >${
        typeof share === "number"
          ? html`<i class="table-bar" .style=${`--share: ${share}`}></i>`
          : nothing
      }${picture ?? nothing}<span>${long ? fit(text, index) : text}</span></div>`;
  });
  return html`<div class="table-row" role="row" data-row=${position} aria-rowindex=${position + 2}
    aria-selected=${selected}>${cells}</div>`;
}

/**
 * @param {Picture} picture
 * @param {string} address
 */
function thumbnail({ alt, mime }, address) {
  const loaded = (/** @type {Event} */ { target }) =>
    brightenIfMask(/** @type {HTMLImageElement} */ (target), mime);
  return html`<img loading="lazy" src=${address} alt=${alt} @load=${loaded} />`;
}

/**
 * @param {string | number | Cell} value
 * @returns {Cell}
 */
function asCell(value) {
  if (typeof value === "object") return value;
  return { text: typeof value === "number" ? count(value) : value };
}

/** Addresses for the pictures in the rows at hand, each revoked once its row has gone. */
export class Thumbnails {
  /** @type {Map<number, string[]>} By row, then by column. */
  #addresses = new Map();

  /** @param {AbortSignal} signal */
  constructor(signal) {
    signal.addEventListener("abort", () => this.keepOnly([]));
  }

  /**
   * @param {number} row
   * @param {number} column
   * @param {Picture} picture
   */
  addressOf(row, column, { data, mime }) {
    const addresses = this.#addresses.get(row) ?? [];
    this.#addresses.set(row, addresses);
    addresses[column] ??= URL.createObjectURL(new Blob([data], { type: mime }));
    return addresses[column];
  }

  /** @param {TableRow[]} rows */
  keepOnly(rows) {
    const kept = new Set(rows.map((row) => row.index));
    for (const [row, addresses] of this.#addresses) {
      if (kept.has(row)) continue;
      for (const address of Object.values(addresses)) URL.revokeObjectURL(address);
      this.#addresses.delete(row);
    }
  }
}
