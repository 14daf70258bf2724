/** The Size tab: where one file's bytes go. */

import { box, Latest } from "../dom.js";
import { html, nothing, render } from "../vendor/lit-html.js";
import { deferred } from "../views/later.js";
import { fileSwitcher } from "./switcher.js";

/** @import { Context } from "../context.js" */
/** @import { DocumentView } from "../payloads/document.js" */

/**
 * @param {DocumentView} opened
 * @param {Context} context
 */
export function sizePanel(opened, context) {
  const element = box("x-fill");
  const shown = new Latest();
  /** @param {string} file */
  const show = (file) => {
    const switcher = fileSwitcher(opened, file, show);
    const map = context.until(shown.next()).draw(deferred("", opened, "size_map", { file }));
    render(
      html`${switcher === nothing ? nothing : html`<div class="x-toolbar">${switcher}</div>`}${map}`,
      element,
    );
  };
  show(opened.main);
  return element;
}
