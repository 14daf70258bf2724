/** Asking the user before something is lost. */

import { html, render } from "./vendor/lit-html.js";

/**
 * Resolves when the user agrees. Declining rejects with an AbortError.
 * @param {{ title: string, messages: string[], agree: string }} question `agree` is the button's label.
 * @param {AbortSignal} signal Aborting it declines, as when the file is closed meanwhile.
 */
export async function consent({ title, messages, agree }, signal) {
  const dialog = document.createElement("dialog");
  dialog.className = "saving-consent";
  dialog.ariaLabel = title;
  render(
    html`<h2 class="x-title">${title}</h2>
      ${messages.map((message) => html`<p>${message}</p>`)}
      <div>
        <button class="x-button" @click=${() => dialog.close()}>Cancel</button>
        <button class="x-button x-primary" @click=${() => dialog.close("yes")}>${agree}</button>
      </div>`,
    dialog,
  );
  // Escape must close only the dialog, and not an explorer that lies over a page.
  dialog.addEventListener("keydown", (event) => event.stopPropagation());
  document.getElementById("explorer")?.append(dialog);
  dialog.showModal();
  const decline = () => dialog.close();
  signal.addEventListener("abort", decline);
  await new Promise((resolve) => dialog.addEventListener("close", resolve));
  signal.removeEventListener("abort", decline);
  dialog.remove();
  if (!dialog.returnValue) throw new DOMException("The user declined.", "AbortError");
}
