/** A dialog that says why the file is read as it is, and offers every other way to read it. */

import { prose, typed } from "../dom.js";
import { icon, iconButton } from "../icons.js";
import { html, nothing, render } from "../vendor/lit-html.js";
import { rowAfterKey } from "../virtual.js";
import { count } from "../wording.js";
import { layerPicker } from "./layers.js";

/** @import { Context } from "../context.js" */
/** @import { DocumentView, Offer } from "../payloads/document.js" */
/** @import { Slot } from "./slot.js" */

/** @typedef {{ as: string | undefined, title: string, note: string }} Reading */

const MOST_LISTED = 150;
export const NO_SCHEMA = "protobuf";

/** Follows the WAI-ARIA combobox pattern. */
export class ReadingsDialog {
  element = document.createElement("dialog");
  #document;
  #slot;
  #context;
  /** @type {Reading[] | null} */
  #readings = null;
  /** @type {string[]} */
  #layerNames = [];
  #query = "";
  #cursor = 0;

  /**
   * @param {DocumentView} opened
   * @param {Slot} slot
   * @param {Context} context
   */
  constructor(opened, slot, context) {
    this.#document = opened;
    this.#slot = slot;
    this.#context = context;
    Object.assign(this.element, { className: "readings", ariaLabel: "How this file is read" });
    this.element.addEventListener(
      "click",
      (event) => event.target === this.element && this.element.close(),
    );
    this.element.addEventListener("keydown", (event) => event.stopPropagation());
  }

  async open() {
    this.#draw();
    this.element.showModal();
    this.element.querySelector("input")?.focus();
    if (this.#readings) return;
    const [offer, schemas] = await Promise.all([
      this.#context.call(this.#document, "readings"),
      this.#context.busy(this.#slot.app.schemas.everyContents()),
    ]);
    const formats = schemas.flatMap((schema) => schema.formats);
    const messages = [...schemas.slice(0, -1), offer, ...schemas].flatMap((each) => each.messages);
    this.#readings = listReadings({ ...offer, formats, messages }, this.#document);
    this.#layerNames = offer.layers;
    this.#draw();
  }

  get #matches() {
    const words = this.#query.toLowerCase().split(/\s+/);
    const holds = (/** @type {Reading} */ { as, title }) =>
      words.every((word) => `${title} ${as ?? ""}`.toLowerCase().includes(word));
    return (this.#readings ?? []).filter(holds);
  }

  #draw() {
    const { formatTitle, formatPage, reasons } = this.#document;
    const page = html`<a class="x-button x-quiet" href="${this.#slot.app.settings.root}${formatPage}/" target="_blank">
      About this format${icon("external")}
    </a>`;
    render(
      html`<div class="readings-top">
          <h2 class="x-title">${formatTitle}</h2>
          ${formatPage ? page : nothing}${iconButton("close", "Close", () => this.element.close())}
        </div>
        <ul class="readings-reasons x-pane" tabindex="0" aria-label="Reasons">
          ${reasons.map((reason) => html`<li>${prose(reason)}</li>`)}
        </ul>
        ${layerPicker(this.#document, this.#layerNames, this.#slot)}${this.#picker()}`,
      this.element,
    );
  }

  #picker() {
    const matches = this.#matches;
    const unlisted = matches.length - MOST_LISTED;
    const search = (/** @type {Event} */ event) => {
      this.#query = typed(event);
      this.#moveTo(0);
    };
    return html`<label class="readings-search">
        <span class="x-title">Read it as</span>
        <input class="x-input" role="combobox" placeholder="Search formats and messages" spellcheck="false"
          autocomplete="off" aria-autocomplete="list" aria-expanded="true" aria-controls="readings-list"
          aria-activedescendant=${matches.length ? `reading-${this.#cursor}` : nothing}
          @input=${search} @keydown=${(/** @type {KeyboardEvent} */ event) => this.#pressed(event)} />
      </label>
      <div id="readings-list" class="readings-list x-pane" role="listbox" aria-label="Ways to read it">
        ${matches.slice(0, MOST_LISTED).map(this.#option, this)}
      </div>
      ${unlisted > 0 ? html`<p class="x-empty">Type to find any of ${count(unlisted)} more.</p>` : nothing}
      ${matches.length ? nothing : html`<p class="x-empty">${this.#readings ? "Nothing has that name." : "Ranking messages…"}</p>`}`;
  }

  /**
   * @param {Reading} reading
   * @param {number} index
   */
  #option({ as, title, note }, index) {
    return html`<div role="option" id="reading-${index}" aria-selected=${index === this.#cursor}
      @click=${() => this.#slot.reread({ as })}>
      <span>${title}</span>
      ${as === this.#slot.choices.as ? html`<span class="x-badge">in use</span>` : nothing}
      <span class="x-muted">${note}</span>
    </div>`;
  }

  /** @param {KeyboardEvent} event */
  #pressed(event) {
    const listed = this.#matches.slice(0, MOST_LISTED);
    if (event.key === "Enter" && listed.length) this.#slot.reread({ as: listed[this.#cursor].as });
    const next = rowAfterKey(event, this.#cursor, { count: listed.length, pageSize: 8 });
    if (next === null || event.key === "Home" || event.key === "End") return;
    event.preventDefault();
    this.#moveTo(next);
  }

  /** @param {number} index */
  #moveTo(index) {
    this.#cursor = index;
    this.#draw();
    this.element.querySelector("[aria-selected=true]")?.scrollIntoView({ block: "nearest" });
  }
}

/**
 * Every reading once, the likely ones first.
 * @param {Offer} offer
 * @param {DocumentView} opened
 * @returns {Reading[]}
 */
function listReadings({ formats, likely, messages }, opened) {
  const titles = new Map(formats.map(({ id, title }) => [id, title]));
  const group = (/** @type {string[]} */ names, /** @type {string} */ note) =>
    names.map((as) => ({ as, title: titles.get(as) ?? as, note }));
  const all = [
    { as: undefined, title: "Automatic", note: "by content" },
    ...group(opened.alternatives, "fits equally well"),
    ...group(likely, "likely message"),
    { as: NO_SCHEMA, title: "No schema", note: "fields by number" },
    ...group([...titles.keys()], "format"),
    ...group(messages, "message"),
  ];
  const seen = new Set();
  return all.filter(({ as }) => !seen.has(as) && seen.add(as));
}
