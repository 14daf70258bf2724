/** What is wrong with the open file, each problem leading to its bytes. */

import { box, prose } from "../dom.js";
import { icon } from "../icons.js";
import { html, nothing, render } from "../vendor/lit-html.js";
import { count, plural } from "../wording.js";

/** @import { Problem, RepeatedProblem } from "../payloads/document.js" */
/** @import { Place } from "../payloads/remote.js" */

const SHOWN_AT_FIRST = 2;

export class ProblemList {
  element = box("problems x-pane");
  /** @type {RepeatedProblem[]} */
  #problems = [];
  #limit = SHOWN_AT_FIRST;
  #folded = false;
  /** @type {Set<string>} The messages whose repeats are listed. */
  #unfolded = new Set();
  #options;

  /**
   * @param {object} options
   * @param {boolean} options.nameFiles Several files are open.
   * @param {(place: Place) => void} options.showBytes
   * @param {() => void} options.onChange The button needs redrawing.
   */
  constructor(options) {
    this.#options = options;
    Object.assign(this.element, {
      role: "region",
      ariaLabel: "Problems",
      ariaLive: "polite",
      tabIndex: 0,
      hidden: true,
    });
  }

  /** @param {RepeatedProblem[]} problems */
  update(problems) {
    const rank = (/** @type {Problem} */ problem) => Number(problem.severity !== "error");
    this.#problems = problems.toSorted((one, other) => rank(one) - rank(other));
    this.#draw();
  }

  /** A count for the header, which folds the list away and brings it back. */
  button() {
    const sum = (/** @type {RepeatedProblem[]} */ some) =>
      some.reduce((n, each) => n + each.total, 0);
    const total = sum(this.#problems);
    if (!total) return nothing;
    const errors = sum(this.#problems.filter((problem) => problem.severity === "error"));
    const severity = errors ? "error" : "warning";
    const counts = [
      errors && plural(errors, "error"),
      total - errors && plural(total - errors, "warning"),
    ];
    const toggle = () => {
      this.#folded = !this.#folded;
      this.#draw();
    };
    return html`<button class="x-button problems-${severity}" aria-expanded=${!this.#folded} @click=${toggle}>
      ${icon(severity)}${counts.filter(Boolean).join(", ")}
    </button>`;
  }

  #draw() {
    const rest = this.#problems.length - this.#limit;
    const showAll = () => {
      this.#limit = Infinity;
      this.#draw();
    };
    this.element.hidden = this.#folded || !this.#problems.length;
    render(
      html`<ul>${this.#problems.slice(0, this.#limit).map((problem) => this.#line(problem))}</ul>
        ${rest > 0 ? html`<button class="x-link" @click=${showAll}>Show ${count(rest)} more</button>` : nothing}`,
      this.element,
    );
    this.#options.onChange();
  }

  /** @param {RepeatedProblem} problem */
  #line(problem) {
    if (problem.count === 1) return this.#item(problem);
    const isUnfolded = this.#unfolded.has(problem.message);
    const toggle = () => {
      if (!this.#unfolded.delete(problem.message)) this.#unfolded.add(problem.message);
      this.#draw();
    };
    const times = html`<button class="x-button" aria-expanded=${isUnfolded} @click=${toggle}>
      ${count(problem.count)} times
    </button>`;
    if (!isUnfolded) return this.#item(problem, times);
    const unlisted = problem.count - 1 - problem.repeats.length;
    return [
      this.#item(problem, times),
      ...problem.repeats.map((repeat) => this.#item(repeat)),
      unlisted ? html`<li class="x-muted">${count(unlisted)} more are not listed.</li>` : nothing,
    ];
  }

  /**
   * @param {Problem} problem
   * @param {unknown} [times]
   */
  #item({ severity, code, message, file, layer, offset, path, line, column, place }, times) {
    const where = [
      this.#options.nameFiles && file,
      line !== null && `line ${count(line)}${column === null ? "" : `, column ${count(column)}`}`,
      offset !== null && `offset ${count(offset)}${layer ? ` inside the ${layer}` : ""}`,
      path,
    ];
    const show =
      place &&
      html`<button class="x-button" @click=${() => this.#options.showBytes(place)}>Show bytes</button>`;
    return html`<li class="problems-${severity}" data-code=${code}>
      ${icon(severity)}
      <p><span class="x-unseen">${severity}: </span>${prose(message)}
        <span class="problems-where">${where.filter(Boolean).join(" · ")}</span></p>
      ${times}${show}
    </li>`;
  }
}
