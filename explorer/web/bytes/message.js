/** The Message tab: a file as JSON or text format, in lines that fold. */

import { samePlace } from "../context.js";
import { box, Latest } from "../dom.js";
import { html, nothing, render } from "../vendor/lit-html.js";
import { searchBox } from "./search.js";
import { fileSwitcher } from "./switcher.js";
import { FieldTree, twist } from "./tree.js";

/** @import { Context } from "../context.js" */
/** @import { DocumentView, Selection } from "../payloads/document.js" */
/** @import { MessageLine, MessageView, Syntax } from "../payloads/message.js" */
/** @import { Place } from "../payloads/remote.js" */
/** @import { Picture } from "../payloads/views.js" */

/** @type {[Syntax, string][]} */
const SYNTAXES = [
  ["json", "JSON"],
  ["text", "Text format"],
];

/** @type {Syntax} The last that was chosen, which the next document starts with. */
let preferred = "json";

export class MessagePanel {
  element = box("message x-fill");
  #document;
  #context;
  #adopt;
  #loads = new Latest();
  /** @type {Promise<{ view: MessageView, tree: FieldTree<MessageLine> }>} */
  #loaded;
  /** @type {Place | null} */
  #shown = null;

  /**
   * @param {DocumentView} opened
   * @param {Context} context
   * @param {(selection: Selection) => void} adopt Makes it the one selection.
   */
  constructor(opened, context, adopt) {
    this.#document = opened;
    this.#context = context;
    this.#adopt = adopt;
    this.#loaded = context.drawing(this.#load(opened.main, preferred));
    context.on("progress", () => {
      if (this.element.checkVisibility()) this.refresh();
    });
    context.on("settled", () => this.refresh());
  }

  async focus() {
    (await this.#loaded).tree.focus();
  }

  /** @param {Place | null} place A selection that may have been made anywhere. */
  async show(place) {
    if (samePlace(place, this.#shown)) return;
    this.#shown = place;
    const { view, tree } = await this.#loaded;
    if (!place) tree.deselect();
    else if (place.file !== view.file) await this.#switchTo(place.file, view.syntax);
    else await tree.reveal(place.start, place.end);
  }

  /** The file has more records than it had, or a field is now read in another way. */
  async refresh() {
    const { view, tree } = await this.#loaded;
    tree.refresh((await this.#context.call(view, "describe")).rowCount);
  }

  /**
   * @param {string} file
   * @param {Syntax} syntax
   */
  async #switchTo(file, syntax) {
    preferred = syntax;
    this.#loaded = this.#load(file, syntax);
    const { tree } = await this.#loaded;
    if (this.#shown?.file === file) await tree.reveal(this.#shown.start, this.#shown.end);
  }

  /**
   * @param {string} file
   * @param {Syntax} syntax
   */
  async #load(file, syntax) {
    const view = await this.#context.call(this.#document, "message", { file, syntax });
    const context = this.#context.until(this.#loads.next());
    context.keep(view);
    const onSelect = (/** @type {Selection} */ selection) => {
      this.#shown = selection.place;
      this.#adopt(selection);
    };
    const tree = new FieldTree(view, context, { onSelect }, { label: "Message", cells });
    const choose = (/** @type {string} */ other) => {
      context.select(null);
      this.#switchTo(other, syntax);
    };
    const unfoldAll = async (/** @type {boolean} */ open) => {
      tree.deselect();
      tree.refresh(await context.call(view, "unfold_all", { open }));
    };
    render(
      html`<div class="x-toolbar">
          ${fileSwitcher(this.#document, file, choose)}
          <div class="x-segments" role="group" aria-label="Syntax">
            ${SYNTAXES.map(
              ([id, title]) =>
                html`<button class="x-button" aria-pressed=${id === syntax} @click=${() => this.#switchTo(file, id)}>${title}</button>`,
            )}
          </div>
          <button class="x-button x-quiet" @click=${() => unfoldAll(true)}>Unfold</button>
          <button class="x-button x-quiet" @click=${() => unfoldAll(false)}>Fold</button>
          ${searchBox(this.#document, file, context)}
          ${view.schema ? context.draw(view.schema) : nothing}
        </div>
        ${tree.element}`,
      this.element,
    );
    return { view, tree };
  }
}

/** @param {MessageLine} line */
function cells({ indent, expanded, label, value, summary, after, note, style, image, guess }) {
  return html`<span class="message-line" .style=${`--depth: ${indent}`}>${twist(expanded)}<span class="message-text"
    ><span class=${guess ? "message-guess" : "message-key"}>${label}</span>${image ? thumbnail(image) : nothing}<span
      class="message-${style}">${value}</span>${summary ? html`<span class="message-summary"> ${summary} </span>` : nothing}${after}${
        note
          ? html`<span class="message-note">${label || value ? "  " : ""}${note}</span>`
          : nothing
      }</span></span>`;
}

/** @type {WeakMap<Picture, HTMLImageElement>} */
const thumbnails = new WeakMap();

/** @param {Picture} picture */
function thumbnail(picture) {
  if (!thumbnails.has(picture)) {
    const src = URL.createObjectURL(new Blob([picture.data], { type: picture.mime }));
    const image = Object.assign(new Image(), { src, alt: picture.alt });
    image.onload = image.onerror = () => URL.revokeObjectURL(src);
    thumbnails.set(picture, image);
  }
  return thumbnails.get(picture);
}
