/** Showing masks: pictures whose pixels are the numbers of classes, and so all but black. */

/** A grey picture whose values are all below this is a mask. One in colour has only 0 and 1. */
const MOST_CLASSES = 32;
const WHITE = 255;
/** A look at so many pixels each way tells nearly any photograph from a mask. */
const GLANCE_PIXELS = 16;

/**
 * If a loaded image is a mask, show its highest class as white. The file itself stays as it is.
 * A JPEG keeps no pixel exactly, so it is none however dark, and is spared the decoding.
 * @param {HTMLImageElement} image
 * @param {string} mime
 */
export function brightenIfMask(image, mime) {
  const isMask =
    mime !== "image/jpeg" && highestClass(image, GLANCE_PIXELS, GLANCE_PIXELS) !== null;
  const highest = isMask && highestClass(image, image.naturalWidth, image.naturalHeight);
  image.style.filter = highest ? `brightness(${WHITE / highest})` : "";
  image.title = highest ? `A mask of 0 to ${highest}, brightened to be seen` : "";
}

/**
 * Null if the image, sampled at this size, is no mask.
 * @param {HTMLImageElement} image
 * @param {number} width
 * @param {number} height
 */
function highestClass(image, width, height) {
  const canvas = new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true });
  if (!canvas) return null;
  canvas.imageSmoothingEnabled = false;
  canvas.drawImage(image, 0, 0, width, height);
  const { data } = canvas.getImageData(0, 0, width, height);
  let highest = 0;
  let isGrey = true;
  for (let at = 0; at < data.length; at += 4) {
    isGrey &&= data[at] === data[at + 1] && data[at] === data[at + 2];
    highest = Math.max(highest, data[at], data[at + 1], data[at + 2]);
  }
  return highest < (isGrey ? MOST_CLASSES : 2) ? highest : null;
}
