/** The Bytes tab: the hex dump beside the field tree, kept on one selection. */

import { samePlace } from "../context.js";
import { box, Latest, onEnter } from "../dom.js";
import { html, nothing, render } from "../vendor/lit-html.js";
import { count, parseWhole, sizeText } from "../wording.js";
import { HexView } from "./hex.js";
import { searchBox } from "./search.js";
import { fileSwitcher } from "./switcher.js";
import { FieldTree, twist } from "./tree.js";

/** @import { Context } from "../context.js" */
/** @import { DocumentView, Selection, TreeRow, TreeView } from "../payloads/document.js" */
/** @import { Place } from "../payloads/remote.js" */

/** @typedef {{ view: TreeView, tree: FieldTree<TreeRow>, hex: HexView }} Pair One file's tree and hex dump. */

/** Panel widths, in pixels, at which rows of sixteen bytes fit: above the tree, and beside it. */
const FITS = { alone: 580, sideBySide: 660, beside: 900 };
const SPLITTER_PIXELS = 8;
const FIELD_ROWS = {
  label: "Fields",
  titles: html`<span>Field</span><span>Value</span><span>Type</span><span>Offset</span><span>Size</span>`,
  cells,
};

export class BytesPanel {
  element = box("bytes x-fill");
  #document;
  #context;
  #adopt;
  #pair;
  #files = new Latest();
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
    this.#pair = this.#createPair(opened.tree);
    this.#draw();
    context.on("progress", () => {
      if (this.element.checkVisibility()) this.refresh();
    });
    context.on("settled", () => this.refresh());
    const observer = new ResizeObserver(() => this.#fit());
    observer.observe(this.element);
    context.signal.addEventListener("abort", () => observer.disconnect());
    // The analysis may have found more since the document was described.
    this.refresh();
  }

  focus() {
    this.#pair.tree.focus();
  }

  /** Makes the next `show` scroll to its place, even if that is the one selected. */
  forget() {
    this.#shown = null;
  }

  /** @param {Place | null} place A selection that may have been made anywhere. */
  async show(place) {
    if (samePlace(place, this.#shown)) return;
    this.#shown = place;
    if (!place) {
      this.#pair.tree.deselect();
      this.#pair.hex.select(null);
      return;
    }
    const { view, tree, hex } = await this.#switchTo(place.file);
    // Compressed data is longer than it seemed until more of it was read.
    if (place.end > view.size) await this.refresh();
    hex.moveTo(place.start, "jump");
    const field = await tree.reveal(place.start, place.end);
    // A problem gives only where its field begins. A place inside a field is marked as it is.
    const beginsField = field.place.start === place.start && (field.path || place.start);
    hex.select(beginsField ? field.place : place);
  }

  /** @param {string} file */
  async #switchTo(file) {
    if (file === this.#pair.view.file) return this.#pair;
    const view = await this.#context.call(this.#document, "tree", { file });
    const focused = this.#pair.tree.element.matches(":focus-within");
    this.#pair = this.#createPair(view);
    this.#draw();
    this.#fit();
    if (focused) this.focus();
    return this.#pair;
  }

  /**
   * @param {TreeView} view
   * @returns {Pair}
   */
  #createPair(view) {
    const context = this.#context.until(this.#files.next());
    context.keep(view);
    const onSelect = (/** @type {Selection} */ selection) => {
      hex.moveTo(selection.place.start, "jump");
      this.#chosen(selection);
    };
    const onHover = (/** @type {Place | null} */ place) => hex.hover(place);
    const tree = new FieldTree(view, context, { onSelect, onHover }, FIELD_ROWS);
    /** @type {HexView} */
    const hex = new HexView(view, context, {
      onPick: (offset) => this.#pick(offset),
      onHover: (offset) => hex.hover(tree.hover(offset)),
    });
    return { view, tree, hex };
  }

  /** @param {number} offset */
  async #pick(offset) {
    this.#chosen(await this.#pair.tree.reveal(offset, null));
  }

  /** @param {Selection} selection Made here. */
  #chosen(selection) {
    this.#shown = selection.place;
    this.#pair.hex.select(selection.place);
    this.#adopt(selection);
  }

  /** The file is longer than it seemed, or a field is now read in another way. */
  async refresh() {
    const { view, tree, hex } = this.#pair;
    Object.assign(view, await this.#context.call(view, "describe"));
    tree.refresh(view.rowCount);
    hex.refresh(view.size);
  }

  /** Lays out for the width left once the inspector opens, so that a first click moves no byte. */
  #fit() {
    const body = this.element.closest(".shell-body");
    if (!body || !this.element.clientWidth) return;
    const room = Number.parseFloat(getComputedStyle(body).getPropertyValue("--inspector-room"));
    const steady = body.clientWidth - room;
    // A detail, or a pane that was dragged wider, leaves less.
    const width =
      this.element.clientWidth < steady - SPLITTER_PIXELS ? this.element.clientWidth : steady;
    const stacked = width < FITS.sideBySide;
    this.element.classList.toggle("bytes-stacked", stacked);
    this.#pair.hex.setWidth(width >= (stacked ? FITS.alone : FITS.beside) ? 16 : 8);
  }

  #draw() {
    const { view, tree, hex } = this.#pair;
    const { notice, main } = this.#document;
    const choose = (/** @type {string} */ file) => {
      this.#context.select(null);
      this.#switchTo(file);
    };
    render(
      html`<div class="x-toolbar">
          ${fileSwitcher(this.#document, view.file, choose)}
          <input class="x-input bytes-offset" placeholder="Go to offset" aria-label="Go to offset"
            title="Such as 1024 or 0x400" enterkeyhint="go" autocapitalize="off"
            @keydown=${onEnter((text) => this.#goTo(text))} />
          ${searchBox(this.#document, view.file, this.#context)}
          ${notice && view.file === main ? html`<span class="bytes-notice">${notice}</span>` : nothing}
        </div>
        <div class="bytes-pair">${hex.element}${tree.element}</div>`,
      this.element,
    );
  }

  /** @param {string} text */
  #goTo(text) {
    const { view, hex } = this.#pair;
    const offset = parseWhole(text);
    if (offset === null || offset >= view.size) {
      this.#context.announce(
        `Give an offset from 0 to ${count(Math.max(0, view.size - 1))}, in decimal or after 0x.`,
      );
      return;
    }
    hex.moveTo(offset, "jump");
    hex.focus();
    this.#pick(offset);
  }
}

/** @param {TreeRow} row */
function cells({ depth, expanded, tint, label, value, type, guess, place }) {
  return html`<span class="tree-name" .style=${`--depth: ${depth}`}>
      ${twist(expanded)}
      ${depth ? html`<i class="bytes-tint-${tint}"></i>` : nothing}
      <span class="tree-label" title=${label}>${label}</span>
    </span>
    <span class="tree-value">${value}</span>
    <span class="tree-type" title=${guess ? `Guessed: ${type}` : type}>${type}${guess ? "?" : ""}</span>
    <span class="tree-number">${count(place.start)}</span>
    <span class="tree-number">${sizeText(place.end - place.start)}</span>`;
}
