/** Getting things out of the explorer: into a file, or onto the clipboard. */

import { html, render } from "./vendor/lit-html.js";
import { sizeText } from "./wording.js";

/** @import { CallOptions, Context } from "./context.js" */
/** @import { DownloadView } from "./payloads/views.js" */

/** Long enough for a browser to have begun the download. */
const ADDRESS_LIFE_MS = 30_000;

/**
 * All of a download view's bytes. Each piece becomes a blob, which the browser may keep on disk.
 * If the file lacks something the user is asked first, and declining rejects with an AbortError.
 * @param {DownloadView} view
 * @param {Context} context
 * @param {CallOptions & { limit?: number }} [options]
 */
export async function gather(view, context, { limit = Infinity, ...options } = {}) {
  // The inspector may move on to another field while this one is still being saved.
  const saving = new AbortController();
  context.until(saving.signal).keep(view);
  try {
    /** @type {Blob[]} */
    const pieces = [];
    let size = 0;
    const filters = view.filters?.();
    for (;;) {
      const bytes = await context.call(view, "read", { first: !pieces.length, filters }, options);
      if (!bytes.length) break;
      size += bytes.length;
      if (size > limit)
        throw new Error(`That is over ${sizeText(limit)}, too much to copy. Save it instead.`);
      pieces.push(new Blob([bytes]));
    }
    const { isWhole, messages } = await context.call(view, "caveats", {}, options);
    const damage = view.isExport ? await context.damage(options) : [];
    if (!isWhole || damage.length)
      await consent(view.fileName, new Set([...messages, ...damage]), context.signal);
    else if (messages.length) context.announce(messages.join(" "));
    return new Blob(pieces);
  } finally {
    saving.abort();
  }
}

/**
 * Say what a file lacks, and wait until the user takes it anyway or declines.
 * @param {string} fileName
 * @param {Set<string>} messages
 * @param {AbortSignal} signal Aborting it declines, as when another file is dropped meanwhile.
 */
async function consent(fileName, messages, signal) {
  const dialog = document.createElement("dialog");
  dialog.className = "saving-consent";
  dialog.ariaLabel = `${fileName} will not be whole`;
  render(
    html`<h2 class="x-title">${dialog.ariaLabel}</h2>
      ${[...messages].map((message) => html`<p>${message}</p>`)}
      <div>
        <button class="x-button" @click=${() => dialog.close()}>Cancel</button>
        <button class="x-button x-primary" @click=${() => dialog.close("yes")}>Continue anyway</button>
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

/**
 * @param {string} fileName
 * @param {Blob} blob
 */
export function saveBlob(fileName, blob) {
  const link = document.createElement("a");
  link.download = fileName;
  link.href = URL.createObjectURL(blob);
  link.click();
  setTimeout(URL.revokeObjectURL, ADDRESS_LIFE_MS, link.href);
}

/**
 * @param {Context} context
 * @param {string} text
 */
export async function copyText(context, text) {
  if (!navigator.clipboard) throw new Error("Browsers only allow copying on HTTPS or localhost.");
  await navigator.clipboard.writeText(text);
  context.announce("Copied");
}
