/** The search box of a table of rows, and the names that it offers. */

import { box, Latest, uniqueId } from "../../dom.js";
import { html, nothing, render } from "../../vendor/lit-html.js";

/** @import { Context } from "../../context.js" */
/** @import { Completion, RowsView } from "../../payloads/rows.js" */

/** A search reads every row, so it waits for a pause in the typing. */
const PAUSE_MS = 250;
const NONE = -1;

export class QueryBox {
  element = box("rows-query");
  /** Of the element that says what is wrong with the text. */
  noteId = uniqueId("rows-note");
  #listId = uniqueId("rows-names");
  #view;
  #context;
  #search;
  #offered;
  /** @type {Completion[]} */
  #offers = [];
  #active = NONE;
  #requests = new Latest();
  #pauses = new Latest();
  #input;

  /**
   * @param {RowsView} view
   * @param {Context} context
   * @param {(query: string) => void} search
   * @param {() => void} offered Names have begun, or ceased, to be offered.
   */
  constructor(view, context, search, offered) {
    this.#offered = offered;
    this.#view = view;
    this.#context = context;
    this.#search = search;
    this.#redraw();
    this.#input = /** @type {HTMLInputElement} */ (this.element.querySelector("input"));
  }

  get text() {
    return this.#input.value;
  }

  set text(text) {
    if (text !== this.#input.value) this.#input.value = text;
  }

  get isOffering() {
    return this.#offers.length > 0;
  }

  /** @param {boolean} isWrong */
  set isWrong(isWrong) {
    this.#input.ariaInvalid = String(isWrong);
  }

  #typed() {
    if (this.text) this.#ask();
    else this.#close();
    const signal = this.#pauses.next();
    const pause = new Promise((resolve) => setTimeout(resolve, this.text ? PAUSE_MS : 0));
    this.#context.busy(pause.then(() => signal.aborted || this.#search(this.text)));
  }

  /** The text on either side of the cursor. */
  get #halves() {
    const at = this.#input.selectionStart ?? this.text.length;
    return { before: this.text.slice(0, at), after: this.text.slice(at) };
  }

  /** @param {boolean} [isInvited] Otherwise it waits for a name to be begun. */
  async #ask(isInvited = false) {
    const halves = this.#halves;
    if (!isInvited && !/[\p{L}\d_."'#]$/u.test(halves.before)) return this.#close();
    const options = { signal: this.#requests.next() };
    this.#list(
      await this.#context.call(this.#view, "complete", halves, options),
      isInvited ? 0 : NONE,
    );
  }

  /**
   * @param {Completion[]} offers
   * @param {number} active
   */
  #list(offers, active) {
    const wasOffering = this.isOffering;
    [this.#offers, this.#active] = [offers, offers.length ? active : NONE];
    this.#redraw();
    if (this.isOffering !== wasOffering) this.#offered();
    this.element.querySelector('[aria-selected="true"]')?.scrollIntoView({ block: "nearest" });
  }

  #close() {
    this.#requests.abort();
    this.#list([], NONE);
  }

  /** @param {Completion} offer */
  #take({ before }) {
    this.text = before + this.#halves.after.replace(/^\w+/, "");
    this.#input.setSelectionRange(before.length, before.length);
    this.#typed();
    this.#close();
  }

  /** @param {KeyboardEvent} event */
  #pressed(event) {
    const { key } = event;
    const { length } = this.#offers;
    const chosen = this.#offers[this.#active];
    if (key === "ArrowDown" && !length) this.#ask(true);
    else if (key === "ArrowDown") this.#list(this.#offers, (this.#active + 1) % length);
    else if (key === "ArrowUp" && length)
      this.#list(this.#offers, (this.#active > 0 ? this.#active : length) - 1);
    else if ((key === "Enter" || key === "Tab") && chosen) this.#take(chosen);
    else if (key === "Escape" && length) this.#close();
    else if (key === "Enter") {
      this.#close();
      this.#pauses.abort();
      this.#search(this.text);
    } else return;
    event.preventDefault();
    event.stopPropagation();
  }

  #redraw() {
    const id = this.#listId;
    const isOpen = this.isOffering;
    const option = (/** @type {Completion} */ offer, /** @type {number} */ index) =>
      html`<div role="option" id="${id}-${index}" aria-selected=${index === this.#active} @click=${() => this.#take(offer)}>
        <span class="x-code">${offer.text}</span><span class="x-muted">${offer.type}</span>
      </div>`;
    render(
      html`<input class="x-input x-code" type="search" role="combobox" aria-label="Search the table"
          placeholder="Words, or an expression" title="Such as label == 3 and len(tokens) > 5. Press Down for names."
          autocomplete="off" autocapitalize="off" spellcheck="false" aria-autocomplete="list" aria-controls=${id}
          aria-describedby=${this.noteId} aria-expanded=${isOpen}
          aria-activedescendant=${this.#active === NONE ? nothing : `${id}-${this.#active}`}
          @input=${() => this.#typed()} @blur=${() => this.#close()}
          @keydown=${(/** @type {KeyboardEvent} */ event) => this.#pressed(event)} />
        <div class="x-suggestions rows-offers" role="listbox" id=${id} aria-label="Names" tabindex="-1" ?hidden=${!isOpen}
          @mousedown=${(/** @type {Event} */ event) => event.preventDefault()}>${this.#offers.map(option)}</div>`,
      this.element,
    );
  }
}
