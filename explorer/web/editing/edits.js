/** Changing a document: the buttons for a field, and those that undo, redo and save. */

import { box } from "../dom.js";
import { icon } from "../icons.js";
import { gather } from "../saving.js";
import { html, nothing, render } from "../vendor/lit-html.js";
import { ValueDialog } from "./form.js";

/** @import { Context } from "../context.js" */
/** @import { DocumentView } from "../payloads/document.js" */
/** @import { EditorView, EditsView } from "../payloads/message.js" */
/** @import { Slot } from "../shell/slot.js" */
/** @import { Start } from "./form.js" */

const REWRITTEN =
  "Its text does not keep the order or the odd encodings of these bytes. To keep them, change one field at a time.";

export class Edits {
  /** The buttons that are about the whole file. */
  element = box("editing-bar");
  #view;
  #slot;
  #context;
  #isWorking = false;

  /**
   * @param {EditsView} view
   * @param {Slot} slot
   * @param {Context} context
   */
  constructor(view, slot, context) {
    this.#view = view;
    this.#slot = slot;
    this.#context = context;
    this.#draw();
  }

  /** @param {EditorView} editor Of the selected field. */
  buttons(editor) {
    const remove = () => this.#change(() => this.#context.call(editor, "remove"));
    return html`<div class="inspector-buttons">
      ${editor.canSet ? html`<button class="x-button" @click=${() => this.#set(editor)}>Edit</button>` : nothing}
      ${editor.canAdd ? html`<button class="x-button" @click=${() => this.#add(editor)}>${icon("plus")}Add</button>` : nothing}
      ${editor.canRemove ? html`<button class="x-button" @click=${remove}>${icon("minus")}Remove</button>` : nothing}
    </div>`;
  }

  /** @param {KeyboardEvent} event One from anywhere in the document but a text box. */
  pressed(event) {
    const key = (event.ctrlKey || event.metaKey) && event.key.toLowerCase();
    if (key !== "z" || event.target instanceof HTMLInputElement) return;
    event.preventDefault();
    this.#step(event.shiftKey ? "redo" : "undo");
  }

  /** @param {EditorView} editor */
  async #set(editor) {
    const value = await this.#context.call(editor, "value");
    await this.#ask(editor, {
      title: `Edit ${value.path || "the message"}`,
      typed: { text: value.text },
      value,
      warning: value.isRewritten ? REWRITTEN : "",
    });
  }

  /** @param {EditorView} editor */
  async #add(editor) {
    const { path, fields, number } = await this.#context.call(editor, "additions");
    if (fields?.length === 0) return this.#context.announce("It already has all of its fields.");
    await this.#ask(editor, {
      title: `Add to ${path || "the message"}`,
      typed: { text: "", field: fields?.[0].id ?? number, key: "" },
      fields,
    });
  }

  /**
   * @param {EditorView} editor
   * @param {Start} start
   */
  async #ask(editor, start) {
    const life = new AbortController();
    const context = this.#context.until(life.signal);
    context.keep(editor);
    const wasUnsaved = this.#slot.isUnsaved;
    const dialog = new ValueDialog(editor, start, context, {
      onTyping: (isChanged) => {
        if (this.#slot.isUnsaved !== (wasUnsaved || isChanged))
          this.#slot.isUnsaved = wasUnsaved || isChanged;
      },
      onEdited: (opened) => this.#show(opened),
    });
    // Not inside the document's own element, which leaves the page if another file is dropped.
    document.getElementById("explorer")?.append(dialog.element);
    context.signal.addEventListener("abort", () => dialog.element.remove());
    await dialog.show();
    life.abort();
  }

  /** @param {"undo" | "redo"} action */
  #step(action) {
    const isPossible = action === "undo" ? this.#view.canUndo : this.#view.canRedo;
    if (isPossible) this.#change(() => this.#context.call(this.#view, action));
  }

  /** @param {() => Promise<DocumentView>} make One that is asked for while another runs is dropped. */
  async #change(make) {
    if (this.#isWorking) return;
    this.#isWorking = true;
    try {
      this.#show(await make());
    } finally {
      this.#isWorking = false;
    }
  }

  /** @param {DocumentView} opened */
  async #show(opened) {
    const slot = this.#slot;
    await slot.app.busy.track(slot.replace(opened, opened.edits?.place ?? null));
    slot.scene?.workspace?.focus();
  }

  async #save() {
    const { file } = this.#view;
    this.#context.save(file.fileName, await gather(file, this.#context));
    await this.#context.call(this.#view, "mark_saved");
    this.#slot.isUnsaved = false;
    this.#draw();
  }

  #draw() {
    const { canUndo, canRedo, editor, isEmpty } = this.#view;
    const history = html`
      <button class="x-button x-quiet" ?disabled=${!canUndo} @click=${() => this.#step("undo")}>Undo</button>
      <button class="x-button x-quiet" ?disabled=${!canRedo} @click=${() => this.#step("redo")}>Redo</button>
      <button class="x-button ${this.#slot.isUnsaved ? "x-primary" : ""}" @click=${() => this.#context.busy(this.#save())}>
        ${icon("download")}Save file
      </button>`;
    const write = editor?.canSet
      ? html`<button class="x-button ${isEmpty ? "x-primary" : "x-quiet"}" @click=${() => this.#set(editor)}>Edit as text</button>`
      : nothing;
    render(html`${write}${canUndo || canRedo ? history : nothing}`, this.element);
  }
}
