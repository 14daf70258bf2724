/** The "Compare with…" list of one document, and the tab that a choice from it gives. */

import { box, Latest } from "../dom.js";
import { html, render } from "../vendor/lit-html.js";
import { deferred } from "../views/later.js";

/** @import { Context } from "../context.js" */
/** @import { DocumentView } from "../payloads/document.js" */
/** @import { Place } from "../payloads/remote.js" */
/** @import { Slot } from "./slot.js" */

export class Comparing {
  element = box("shell-compare");
  /** @type {import("./tabs.js").Tab[]} None until there is something to compare with. */
  tabs = [];
  /** @type {Slot | string | undefined} An open document, or the path of an item in this folder. */
  #other;
  #choices = new Latest();
  #document;
  #slot;
  #context;
  #onChange;

  /**
   * @param {DocumentView} opened
   * @param {Slot} slot
   * @param {Context} context
   * @param {() => void} onChange
   */
  constructor(opened, slot, context, onChange) {
    this.#document = opened;
    this.#slot = slot;
    this.#context = context;
    this.#onChange = onChange;
    this.draw();
  }

  /** The list is of what is open now, so this is called whenever that may have changed. */
  draw() {
    const slots = this.#slot.app.slots.filter((slot) => slot !== this.#slot);
    const items = this.#document.items.filter((item) => item.isReadable && !item.isOpen);
    const others = [...slots, ...items.map(({ path }) => path)];
    const chosen = (/** @type {Event} */ event) => {
      const other = others[/** @type {HTMLSelectElement} */ (event.target).selectedIndex - 1];
      this.#context.busy(this.#choose(other));
    };
    this.element.hidden = !others.length;
    render(
      html`<select class="x-input" aria-label="Compare with" @change=${chosen}>
        <option>Compare with…</option>
        ${others.map((other) => html`<option>${typeof other === "string" ? other : other.name}</option>`)}
      </select>`,
      this.element,
    );
    const select = /** @type {HTMLSelectElement} */ (this.element.querySelector("select"));
    select.selectedIndex = this.#other === undefined ? 0 : others.indexOf(this.#other) + 1;
  }

  /**
   * The two paths of `wirebook open` are compared, and so are two files of one format that were
   * dropped together: those from the one in sight to the other.
   */
  async compareIfPair() {
    const { items } = this.#document;
    const { files, origin } = this.#slot.request;
    if (origin.against !== undefined) {
      const { against, ...same } = origin;
      await this.#choose(this.#slot.app.slotAt({ ...same, open: against }));
      return this.draw();
    }
    const areLoose = files.length > 1 && files.every(({ name }) => !name.includes("/"));
    const isPair =
      items.length === 2 && items.every((it) => it.isReadable && it.title === items[0].title);
    if (!areLoose || !isPair || origin.item !== undefined || this.#slot.request.served?.main)
      return;
    await this.#choose(items.find((item) => !item.isOpen)?.path, { isNewer: true });
    this.draw();
  }

  /** @param {Place} place In the other document, which is brought into sight. */
  showInOther({ file, start, end }) {
    if (typeof this.#other !== "object") return;
    this.#slot.app.switchTo(this.#other);
    this.#other.scene?.workspace?.showBytes({ file, start, end });
  }

  /**
   * @param {Slot | string | undefined} other A document, an item's path, or nothing to stop.
   * @param {{ isNewer?: boolean }} [how] By default the other is the old one.
   */
  async #choose(other, { isNewer = false } = {}) {
    const signal = this.#choices.next();
    this.#other = other;
    const slot = typeof other === "object" ? other : null;
    if (slot && !slot.scene?.workspace) await slot.open();
    if (signal.aborted) return;
    const workspace = slot?.scene?.workspace;
    workspace?.signal.addEventListener("abort", () => this.#stop(), { signal });
    const old =
      typeof other === "string" ? other : workspace && { $view: workspace.document.handle };
    this.tabs = [];
    if (old) {
      const which = { other: old, is_newer: isNewer };
      const view = deferred("Changes", this.#document, "compared_with", which);
      const draw = (/** @type {AbortSignal} */ life) =>
        this.#context.until(life).draw({ ...view, titled: true });
      this.tabs = [{ title: view.title, draw }];
    } else if (other) this.#context.announce("That cannot be opened, so it is not compared.");
    this.#onChange();
  }

  /** The other document has been closed, reread or edited. */
  #stop() {
    if (this.#context.signal.aborted) return;
    this.#choose(undefined);
    this.draw();
  }
}
