/** One image, as wide as there is room for. A small one is enlarged with its pixels kept sharp. */

import { box, heading } from "../dom.js";
import { brightenIfMask } from "../masks.js";
import { html, render } from "../vendor/lit-html.js";

/** @import { Context } from "../context.js" */
/** @import { PictureView } from "../payloads/views.js" */

const SMALLEST_SIDE = 192;

/**
 * @param {PictureView} view
 * @param {Context} context
 */
export function draw(view, context) {
  const { data, mime, alt } = view.image;
  const element = box("picture");
  const image = Object.assign(new Image(), {
    alt,
    src: context.objectUrl(new Blob([data], { type: mime })),
  });

  const show = () => {
    const { naturalWidth, naturalHeight } = image;
    const scale = Math.ceil(SMALLEST_SIDE / Math.max(naturalWidth, naturalHeight));
    image.width = naturalWidth * scale;
    image.classList.toggle("picture-enlarged", scale > 1);
    brightenIfMask(image, mime);
    if (!view.place) return image;
    return html`<button aria-label="Inspect ${alt || "the image"}" @click=${() => context.select(view.place)}>${image}</button>`;
  };
  const refuse = () =>
    html`<p class="x-muted">This image is damaged, or of a kind that the browser cannot show.</p>`;

  const content = image.decode().then(show, refuse);
  context.drawing(content.then((shown) => render(html`${heading(view)}${shown}`, element)));
  return element;
}
