/** The dialog in which a value or a message is typed, with its bytes following. */

import { HexView } from "../bytes/hex.js";
import { consent } from "../consent.js";
import { isAbort } from "../context.js";
import { box, Latest, prose, typed, uniqueId } from "../dom.js";
import { html, nothing, render } from "../vendor/lit-html.js";
import { plural } from "../wording.js";

/** @import { Context } from "../context.js" */
/** @import { DocumentView } from "../payloads/document.js" */
/** @import { EditorView, NewField, Typed, ValueForm } from "../payloads/message.js" */

/**
 * @typedef {object} Start What the form opens with.
 * @property {string} title
 * @property {Typed} typed
 * @property {ValueForm} [value] The kind of value, unless that depends on the field chosen.
 * @property {NewField[] | null} [fields] Those to choose from. Null asks for a number.
 * @property {string} [warning]
 */

/** @type {ValueForm} */
const UNTYPED = {
  path: "",
  type: "",
  meaning: 'Such as `150`, `1.5f`, `"text"` or `{ 1: 2 }`.',
  isMessage: false,
  example: "",
  words: [],
  fieldNames: [],
};

export class ValueDialog {
  element = Object.assign(document.createElement("dialog"), { className: "editing-dialog" });
  #bytes = box("editing-bytes");
  #id = uniqueId("editing");
  #editor;
  #context;
  #start;
  #listeners;
  #typed;
  #refusal = "";
  #size = 0;
  #isApplying = false;
  #previews = new Latest();
  #dumps = new Latest();

  /**
   * @param {EditorView} editor
   * @param {Start} start
   * @param {Context} context
   * @param {{ onTyping: (isChanged: boolean) => void, onEdited: (opened: DocumentView) => void }} listeners
   */
  constructor(editor, start, context, listeners) {
    this.#editor = editor;
    this.#start = start;
    this.#context = context;
    this.#listeners = listeners;
    this.#typed = { ...start.typed };
    const { element } = this;
    element.ariaLabel = start.title;
    element.addEventListener("keydown", (event) => this.#pressed(event));
    element.addEventListener("cancel", (event) => {
      event.preventDefault();
      this.#cancel();
    });
    this.#draw();
  }

  /** Resolves when it has closed. It must be in the page. */
  async show() {
    this.element.showModal();
    const input = this.element.querySelector(".editing-value");
    if (input instanceof HTMLInputElement && this.#start.value) input.select();
    if (this.#typed.text) this.#preview();
    await new Promise((resolve) => this.element.addEventListener("close", resolve));
  }

  get #isChanged() {
    return this.#typed.text !== this.#start.typed.text;
  }

  /** @returns {ValueForm & { keyType?: string | null }} */
  get #value() {
    const { value, fields } = this.#start;
    return value ?? fields?.find(({ id }) => id === this.#typed.field) ?? UNTYPED;
  }

  /** @param {keyof Typed} part */
  #input(part) {
    return (/** @type {Event} */ event) => {
      this.#typed[part] = typed(event);
      this.#listeners.onTyping(this.#isChanged);
      this.#refusal = "";
      if (part === "text" || this.#typed.text) this.#preview();
      else this.#draw();
    };
  }

  /** The last bytes that could be made stay in sight while the text has a mistake. */
  async #preview() {
    const options = { signal: this.#previews.next() };
    try {
      const view = await this.#context.call(this.#editor, "preview", this.#typed, options);
      const context = this.#context.until(this.#dumps.next());
      context.keep(view);
      const hex = new HexView(view, context, { onPick: () => {}, onHover: () => {} });
      hex.setWidth(8);
      this.#bytes.replaceChildren(hex.element);
      this.#size = view.size;
    } catch (error) {
      this.#refuse(error);
    }
    this.#draw();
  }

  async #apply() {
    if (this.#isApplying) return;
    if (this.#start.value && !this.#isChanged) return this.element.close();
    this.#isApplying = true;
    this.#draw();
    try {
      const opened = await this.#context.call(this.#editor, "set", this.#typed);
      this.element.close();
      this.#listeners.onEdited(opened);
    } catch (error) {
      this.#refuse(error);
      this.#isApplying = false;
      this.#draw();
    }
  }

  /** @param {unknown} error */
  #refuse(error) {
    if (!isAbort(error)) this.#refusal = /** @type {Error} */ (error).message;
  }

  async #cancel() {
    if (this.#isApplying) return;
    const text = this.element.querySelector("textarea");
    if (text && this.#isChanged) {
      const { selectionStart, selectionEnd } = text;
      const question = { title: "Discard what you typed?", messages: [], agree: "Discard" };
      await consent(question, this.#context.signal).finally(() => {
        // Chromium gives the focus back without a caret, and then ignores what is typed.
        text.blur();
        text.focus();
        text.setSelectionRange(selectionStart, selectionEnd);
      });
    }
    this.#listeners.onTyping(false);
    this.element.close();
  }

  /** @param {KeyboardEvent} event */
  #pressed(event) {
    // Escape must reach neither the inspector, nor an explorer that lies over a page.
    event.stopPropagation();
    const isInLine = event.target instanceof HTMLInputElement && !event.isComposing;
    if (event.key === "Escape") this.#cancel();
    else if (event.key === "Enter" && (isInLine || event.ctrlKey || event.metaKey)) this.#apply();
    else return;
    event.preventDefault();
  }

  #draw() {
    const { title, fields, warning } = this.#start;
    const { type, meaning, keyType, fieldNames, isMessage } = this.#value;
    const key = html`<label class="x-field">Key
      <input class="x-input x-code" placeholder=${keyType} .value=${this.#typed.key} @input=${this.#input("key")} />
    </label>`;
    this.element.classList.toggle("editing-tall", isMessage);
    render(
      html`<h2 class="x-title">${title} <span class="inspector-type">${fields ? "" : type}</span></h2>
        ${warning ? html`<p class="editing-warning">${warning}</p>` : nothing}
        ${fields === undefined ? nothing : html`<div class="editing-field">${this.#fieldChoice(fields)}${keyType ? key : nothing}</div>`}
        ${meaning ? html`<p class="x-muted editing-help">${prose(meaning)}</p>` : nothing}
        ${fieldNames.length ? html`<p class="x-muted editing-help">Its fields: <code>${fieldNames.join(", ")}</code></p>` : nothing}
        <div class="editing-pair">${this.#valueInput()}${this.#bytes}</div>
        <p class="editing-refusal" id="${this.#id}-refusal" role="status">${this.#refusal}</p>
        <div class="editing-buttons">
          <span class="x-muted x-spacer">${plural(this.#size, "byte")}</span>
          <button class="x-button" ?disabled=${this.#isApplying} @click=${() => this.#cancel()}>Cancel</button>
          <button class="x-button x-primary" ?disabled=${this.#isApplying} @click=${() => this.#apply()}>Apply</button>
        </div>`,
      this.element,
    );
  }

  /** @param {NewField[] | null} fields */
  #fieldChoice(fields) {
    if (!fields)
      return html`<label class="x-field">Field number
        <input class="x-input x-code" inputmode="numeric" .value=${this.#start.typed.field} @input=${this.#input("field")} />
      </label>`;
    return html`<label class="x-field">Field
      <select class="x-input" @change=${this.#input("field")}>
        ${fields.map(({ id, type }) => html`<option value=${id}>${id} (${type})</option>`)}
      </select>
    </label>`;
  }

  #valueInput() {
    const { isMessage, example, words } = this.#value;
    const [id, invalid, onInput] = [this.#id, Boolean(this.#refusal), this.#input("text")];
    if (isMessage)
      return html`<textarea class="x-input x-code editing-value" aria-label="Text format" wrap="off"
        spellcheck="false" autocapitalize="off" placeholder=${example} aria-invalid=${invalid}
        aria-describedby="${id}-refusal" .value=${this.#typed.text} @input=${onInput}></textarea>`;
    return html`<input class="x-input x-code editing-value" aria-label="Value" list="${id}-words"
        spellcheck="false" autocapitalize="off" placeholder=${example} aria-invalid=${invalid}
        aria-describedby="${id}-refusal" .value=${this.#typed.text} @input=${onInput} />
      <datalist id="${id}-words">${words.map((word) => html`<option value=${word}></option>`)}</datalist>`;
  }
}
