/** What is wrong with the open file, each problem leading to its bytes. */

import { box, prose } from "../dom.js";
import { icon } from "../icons.js";
import { html, nothing, render } from "../vendor/lit-html.js";
import { count, plural } from "../wording.js";

/** @import { Problem } from "../payloads/document.js" */
/** @import { Place } from "../payloads/remote.js" */

const SHOWN_AT_FIRST = 2;

export class ProblemList {
  element = box("problems x-pane");
  /** @type {Problem[]} */
  #problems = [];
  #limit = SHOWN_AT_FIRST;
  #folded = false;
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

  /** @param {Problem[]} problems */
  update(problems) {
    const rank = (/** @type {Problem} */ problem) => Number(problem.severity !== "error");
    this.#problems = problems.toSorted((one, other) => rank(one) - rank(other));
    this.#draw();
  }

  /** A count for the header, which folds the list away and brings it back. */
  button() {
    const total = this.#problems.length;
    if (!total) return nothing;
    const errors = this.#problems.filter((problem) => problem.severity === "error").length;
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
      html`<ul>${this.#problems.slice(0, this.#limit).map((problem) => this.#item(problem))}</ul>
        ${rest > 0 ? html`<button class="x-link" @click=${showAll}>Show ${count(rest)} more</button>` : nothing}`,
      this.element,
    );
    this.#options.onChange();
  }

  /** @param {Problem} problem */
  #item({ severity, code, message, file, layer, offset, path, line, column, place }) {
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
      ${show}
    </li>`;
  }
}
