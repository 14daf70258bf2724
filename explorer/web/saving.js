/** Getting things out of the explorer: into a file, or onto the clipboard. */

import { consent } from "./consent.js";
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
    if (!isWhole || damage.length) {
      const title = `${view.fileName} will not be whole`;
      const lacks = [...new Set([...messages, ...damage])];
      await consent({ title, messages: lacks, agree: "Continue anyway" }, context.signal);
    } else if (messages.length) context.announce(messages.join(" "));
    return new Blob(pieces);
  } finally {
    saving.abort();
  }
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
