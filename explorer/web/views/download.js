/** A button that saves a file, showing progress and offering to cancel meanwhile. */

import { box, Latest } from "../dom.js";
import { icon } from "../icons.js";
import { gather } from "../saving.js";
import { html, render } from "../vendor/lit-html.js";

/** @import { Context, Progress } from "../context.js" */
/** @import { DownloadView } from "../payloads/views.js" */

/**
 * @param {DownloadView} view
 * @param {Context} context
 */
export function draw(view, context) {
  const element = box("download");
  const attempts = new Latest();

  /** @param {Progress | null} progress */
  const show = (progress) => {
    const share = progress?.total ? ` ${Math.floor((100 * progress.done) / progress.total)}%` : "…";
    /** @param {MouseEvent} event The second press of a double click is neither Save nor Cancel. */
    const pressed = (event) => event.detail > 1 || (progress ? attempts.abort() : save());
    render(
      html`<button class="x-button" title=${progress ? "Cancel" : view.fileName}
        @click=${pressed}>
        ${icon(progress ? "close" : "download")}${progress ? progress.label + share : view.title}
      </button>`,
      element,
    );
  };

  async function save() {
    show({ label: "Saving", done: 0, total: null });
    try {
      context.save(
        view.fileName,
        await gather(view, context, { signal: attempts.next(), onProgress: show }),
      );
    } finally {
      show(null);
    }
  }

  show(null);
  return element;
}
