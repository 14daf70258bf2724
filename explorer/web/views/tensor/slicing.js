/** Which two-dimensional slice of a tensor is on show, and which element the cursor is on. */

import { typed } from "../../dom.js";
import { html, nothing } from "../../vendor/lit-html.js";
import { count } from "../../wording.js";

/** @import { Plane } from "../../payloads/tensor.js" */

export class Slicing {
  #shape;
  #changed;
  /** The axes with more than one position. */
  #long;
  #axes;
  #at;
  /** Whether anything has put the cursor where it is. */
  hasCursor = false;

  /**
   * @param {(number | string)[]} shape A size past 2^53 is text, and is shown only that far.
   * @param {() => void} changed
   */
  constructor(shape, changed) {
    this.#shape = shape.map((size) => Math.min(Number(size), Number.MAX_SAFE_INTEGER));
    this.#changed = changed;
    this.#long = [...shape.keys()].filter((axis) => this.#shape[axis] > 1);
    this.#axes = this.#long.length > 1 ? this.#long.slice(-2) : [];
    this.#at = shape.map(() => 0);
    this.count = this.#shape.reduce((product, size) => product * size, 1);
    this.isWrapped = !this.#axes.length;
  }

  /**
   * @param {number} wrap
   * @returns {Plane}
   */
  plane(wrap) {
    return { at: this.isWrapped ? [] : [...this.#at], axes: [...this.#axes], wrap };
  }

  /**
   * Rows and columns.
   * @param {Plane} plane
   */
  size({ axes, wrap }) {
    return this.isWrapped
      ? [Math.ceil(this.count / wrap), wrap]
      : axes.map((axis) => this.#shape[axis]);
  }

  /**
   * The cursor's row and column.
   * @param {Plane} plane
   */
  cursor({ axes, wrap }) {
    const index = this.#at[this.#long[0]] ?? 0;
    return this.isWrapped
      ? [Math.floor(index / wrap), index % wrap]
      : axes.map((axis) => this.#at[axis]);
  }

  /** @type {(plane: Plane, row: number, column: number) => void} */
  moveCursor({ axes, wrap }, row, column) {
    this.hasCursor = true;
    if (!this.isWrapped) [this.#at[axes[0]], this.#at[axes[1]]] = [row, column];
    else if (this.#long.length)
      this.#at[this.#long[0]] = Math.min(row * wrap + column, this.count - 1);
  }

  /** @param {(number | string)[]} coordinates */
  goTo(coordinates) {
    this.hasCursor = true;
    this.#at = coordinates.map((at, axis) => Math.min(Number(at), this.#shape[axis] - 1));
  }

  /** The slice as an index in NumPy's notation, and the choice of axes. */
  controls() {
    if (this.#long.length < 3) return nothing;
    const positions = this.#shape.map((_, axis) => html`${axis ? "," : ""}${this.#position(axis)}`);
    return html`<div class="tensor-index x-code" role="group" aria-label="Slice">[${positions}]</div>
      <div class="tensor-axes">${["Rows", "Columns"].map((name, role) => this.#axisChooser(name, role))}</div>`;
  }

  /** @param {number} axis */
  #position(axis) {
    const last = this.#shape[axis] - 1;
    if (!last || this.#axes.includes(axis)) return html`<span>${last ? ":" : "0"}</span>`;
    const input = (/** @type {Event} */ event) => {
      if (!typed(event)) return;
      this.#at[axis] = Math.max(0, Math.min(Math.trunc(Number(typed(event))), last));
      this.#changed();
    };
    const settle = (/** @type {Event} */ event) => {
      /** @type {HTMLInputElement} */ (event.target).value = String(this.#at[axis]);
    };
    const label = `Position on axis ${axis}, from 0 to ${count(last)}`;
    return html`<input class="x-input" type="number" min="0" max=${last} aria-label=${label} title=${label}
      style="--digits: ${String(last).length}" .value=${String(this.#at[axis])} @input=${input} @change=${settle}>`;
  }

  /** @type {(name: string, role: number) => unknown} */
  #axisChooser(name, role) {
    const choose = (/** @type {Event} */ event) => {
      const axis = Number(typed(event));
      if (this.#axes[1 - role] === axis) this.#axes[1 - role] = this.#axes[role];
      this.#axes[role] = axis;
      this.#changed();
    };
    const option = (/** @type {number} */ axis) =>
      html`<option value=${axis} .selected=${axis === this.#axes[role]}>axis ${axis} (${count(this.#shape[axis])})</option>`;
    return html`<label class="x-field">${name}
      <select class="x-input" @change=${choose}>${this.#long.map(option)}</select>
    </label>`;
  }
}
