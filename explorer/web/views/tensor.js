/** One tensor: its statistics, and its values as a grid, a heat map or a histogram. */

import { isAbort } from "../context.js";
import { box, Latest } from "../dom.js";
import { failure, progressBar } from "../status.js";
import { html, nothing, render } from "../vendor/lit-html.js";
import { Grid } from "./tensor/grid.js";
import { heatMap } from "./tensor/heat-map.js";
import { histogram } from "./tensor/histogram.js";
import { Slicing } from "./tensor/slicing.js";

/** @import { Context, Progress } from "../context.js" */
/** @import { Action, Args, Result } from "../payloads/remote.js" */
/** @import { Figure, Plane, Preparation, TensorView } from "../payloads/tensor.js" */

/**
 * What the grid, the heat map and the histogram are each given.
 * @typedef {object} Stage
 * @property {TensorView} view
 * @property {Context} context It ends when another takes the stage.
 * @property {Slicing} slicing
 * @property {(plane: Plane, row: number, column: number) => void} pick Selects a value's bytes.
 * @property {<A extends Action<TensorView>>(slot: HTMLElement, action: A, args?: Args<TensorView, A>) => Promise<Result<TensorView, A> | null>} fetch
 *   Calls an action, with its progress or its failure shown in the slot. Null unless it succeeds.
 */

/** A longer one takes two columns. */
const LONGEST_FIGURE = 12;
const VALUES = "Values";
const HEAT_MAP = "Heat map";
const HISTOGRAM = "Histogram";

/**
 * @param {TensorView} view
 * @param {Context} context
 */
export function draw(view, context) {
  return new TensorPanel(view, context).element;
}

class TensorPanel {
  element = box("tensor");
  #view;
  #context;
  #slicing;
  #save;
  #figures = box("tensor-figures");
  #stage = box("tensor-stage x-fill");
  #readout = box("tensor-readout x-code");
  #shown = new Latest();
  #picked = new Latest();
  #mode = VALUES;
  /** @type {Preparation} */
  #state = { hasValues: false, isComplete: false, storage: "", problem: null };

  /**
   * @param {TensorView} view
   * @param {Context} context
   */
  constructor(view, context) {
    this.#view = view;
    this.#context = context;
    this.#slicing = new Slicing(view.shape, () => this.#show(this.#mode));
    this.#save = context.draw(view.save);
    this.#readout.role = "status";
    this.#readout.tabIndex = 0;
    this.#redraw();
    context.busy(this.#start());
  }

  async #start() {
    const state = await this.#fetch(this.#context, this.#figures, "prepare");
    if (!state) return;
    this.#state = state;
    this.#redraw();
    if (!state.hasValues) return render(nothing, this.#figures);
    if (this.#slicing.count === 1) return this.#showOnlyValue();
    this.#show(VALUES);
    const figures = await this.#fetch(this.#context, this.#figures, "statistics");
    if (figures)
      render(html`<dl>${figures.map((figure) => this.#figure(figure))}</dl>`, this.#figures);
  }

  async #showOnlyValue() {
    const cell = await this.#fetch(this.#context, this.#figures, "cell", {
      plane: {},
      row: 0,
      column: 0,
    });
    if (!cell) return;
    const select = () => this.#context.select(cell.place);
    render(
      html`<button class="tensor-only x-code" @click=${select}>${cell.text}</button>`,
      this.#figures,
    );
  }

  #redraw() {
    const view = this.#view;
    const { hasValues, isComplete, storage, problem } = this.#state;
    const hasMany = hasValues && this.#slicing.count > 1;
    this.element.classList.toggle("tensor-tall", hasMany);
    render(
      html`<div class="tensor-top">
          <div>
            ${view.title && !view.titled ? html`<h3 class="x-title">${view.title}</h3>` : nothing}
            <button class="x-link x-code" title="Select its bytes" @click=${() => this.#context.select(view.place)}>${view.label}</button>
            <p class="x-muted">${storage ? `${view.size}, ${storage}` : view.size}</p>
          </div>
          ${isComplete ? this.#save : nothing}
        </div>
        ${problem ? html`<p class="tensor-problem">${problem}</p>` : nothing}
        ${this.#figures}
        ${hasMany ? html`${this.#toolbar()}${this.#stage}${this.#readout}` : nothing}`,
      this.element,
    );
  }

  #toolbar() {
    const modes = this.#view.isNumeric ? [VALUES, HEAT_MAP, HISTOGRAM] : [VALUES, HISTOGRAM];
    const button = (/** @type {string} */ mode) =>
      html`<button class="x-button" aria-pressed=${mode === this.#mode} @click=${() => this.#show(mode)}>${mode}</button>`;
    return html`<div class="x-toolbar">
      <div class="x-segments" role="group" aria-label="Show the values as">${modes.map(button)}</div>
      ${this.#mode === HISTOGRAM ? nothing : this.#slicing.controls()}
    </div>`;
  }

  /** @param {Figure} figure */
  #figure({ label, text, first }) {
    const go = () => {
      this.#slicing.goTo(first?.at ?? []);
      this.#show(VALUES)?.pickCursor();
    };
    const link = html` <button class="x-link" @click=${go}>first at ${first?.text}</button>`;
    const lengthClass = text.length > LONGEST_FIGURE ? "tensor-long" : "";
    return html`<div class=${first ? "tensor-alarm" : lengthClass}><dt>${label}</dt><dd>${text}${first ? link : nothing}</dd></div>`;
  }

  /** @param {string} mode */
  #show(mode) {
    this.#mode = mode;
    this.#picked.abort();
    this.#redraw();
    const context = this.#context.until(this.#shown.next());
    /** @type {Stage} */
    const stage = {
      view: this.#view,
      context,
      slicing: this.#slicing,
      pick: (plane, row, column) => context.busy(this.#pick(plane, row, column)),
      fetch: (slot, action, args) => this.#fetch(context, slot, action, args),
    };
    const grid = mode === VALUES ? new Grid(stage, this.element.clientWidth) : null;
    render(grid?.element ?? (mode === HEAT_MAP ? heatMap(stage) : histogram(stage)), this.#stage);
    render(nothing, this.#readout);
    this.#readout.hidden = true;
    return grid;
  }

  /** @type {(plane: Plane, row: number, column: number) => Promise<void>} */
  async #pick(plane, row, column) {
    const options = { signal: this.#picked.next() };
    const cell = await this.#context.call(this.#view, "cell", { plane, row, column }, options);
    if (!cell) return;
    this.#readout.hidden = false;
    render(
      html`<span class="x-muted">${cell.position} =</span> ${cell.text}
      <span class="x-muted">(${cell.note})</span>`,
      this.#readout,
    );
    this.#context.select(cell.place);
  }

  /**
   * @template {Action<TensorView>} Name
   * @param {Context} context
   * @param {HTMLElement} slot
   * @param {Name} action
   * @param {Args<TensorView, Name>} [args]
   */
  async #fetch(context, slot, action, args) {
    const onProgress = (/** @type {Progress} */ progress) => render(progressBar(progress), slot);
    onProgress({ label: "Reading values", done: 0, total: null });
    try {
      return await context.call(this.#view, action, args, { onProgress });
    } catch (error) {
      if (!isAbort(error)) render(failure(error), slot);
      return null;
    }
  }
}
