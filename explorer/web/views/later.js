/** A view that the parser has yet to make: at once, or for the detail pane. */

import { isAbort } from "../context.js";
import { box, Latest } from "../dom.js";
import { failure, progressBar } from "../status.js";
import { html, render } from "../vendor/lit-html.js";

/** @import { Context, Progress } from "../context.js" */
/** @import { Action, Args, Remote } from "../payloads/remote.js" */
/** @import { LaterView, View } from "../payloads/views.js" */

/**
 * A later view that is made by some other view's action.
 * @template {Remote} Owner
 * @template {Action<Owner>} Name
 * @param {string} title
 * @param {Owner} owner
 * @param {Name} action
 * @param {Args<Owner, Name>} args
 * @returns {LaterView}
 */
export function deferred(title, owner, action, args) {
  return { kind: "later", title, handle: owner.handle, when: "drawn", maker: { action, args } };
}

/**
 * @param {LaterView} view
 * @param {Context} context
 */
export function draw(view, context) {
  const slot = box("x-slot");
  if (view.when === "opened") {
    const open = () => {
      if (view.place) context.select(view.place);
      context.showDetail({ ...view, when: "drawn" });
    };
    render(html`<button class="x-link later-link" @click=${open}>${view.title}</button>`, slot);
    return slot;
  }

  const attempts = new Latest();
  const offer = (/** @type {string} */ label) =>
    html`<button class="x-button" @click=${make}>${label}</button>`;
  const cancel = html`<button class="x-button x-quiet" @click=${() => attempts.abort()}>Cancel</button>`;
  const onProgress = (/** @type {Progress} */ progress) =>
    render(html`<div class="later-waiting">${progressBar(progress, cancel)}</div>`, slot);

  async function make() {
    onProgress({ label: view.title || "Working", done: 0, total: null });
    try {
      const options = { signal: attempts.next(), onProgress };
      const { action, args } = view.maker ?? { action: "make", args: {} };
      // The action of another view stands in for `make`, and returns a view as that does.
      const made = await context.call(view, /** @type {"make"} */ (action), args, options);
      render(context.draw(withTitle(made, view)), slot);
    } catch (error) {
      if (isAbort(error)) render(html`<div class="later-offer">${offer("Resume")}</div>`, slot);
      else
        render(html`<div class="later-failure">${failure(error, offer("Try again"))}</div>`, slot);
    }
  }

  // What a tab or the detail pane is waiting for counts as part of drawing it.
  if (view.titled) context.drawing(make());
  else make();
  return slot;
}

/**
 * The made view inherits a title if it has none, and does not repeat one that is already shown.
 * @param {View} made
 * @param {LaterView} promised
 */
function withTitle(made, promised) {
  const title = made.title || promised.title;
  return { ...made, title, titled: promised.titled && title === promised.title };
}
