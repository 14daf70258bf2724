// Reading ranges of a file on the page's own origin, for Python, which cannot wait for a promise.
// Its other half is wirebook_explorer/browser/served.py.

/** @import { ServedFile } from "./protocol.js" */

const PARTIAL = 206;

/**
 * @param {string} json A `ServedFile` with its name.
 * @param {number[]} bounds The start and end of each range. Only a live file may have several,
 *   or none, which stands for all of it.
 * @returns {Uint8Array | string} The ranges joined; or else JSON with a `message`, and with a
 *   problem's `code` if it is the file that is at fault and not the connection.
 */
export function fetchRanges(json, ...bounds) {
  /** @type {ServedFile & { name: string }} */
  const { url, name, isLive, version } = JSON.parse(json);
  const isRange = bounds.length === 2;
  const request = new XMLHttpRequest();
  request.open("GET", bounds.length > 2 ? `${url}?join=${bounds}` : url, false);
  request.responseType = "arraybuffer";
  request.setRequestHeader("Cache-Control", "no-cache");
  if (isRange) request.setRequestHeader("Range", `bytes=${bounds[0]}-${bounds[1] - 1}`);
  const failure = (/** @type {string} */ why, /** @type {string} */ code = "") =>
    JSON.stringify({ message: `Could not read ${name}. ${why}`, code: code || undefined });
  try {
    request.send();
  } catch {
    return failure(noAnswer(isLive));
  }
  const { status, response } = request;
  const header = (/** @type {string} */ key) => request.getResponseHeader(key);
  if (isLive && header("Content-Type") === "application/json")
    return new TextDecoder().decode(response);
  if (status !== (isRange ? PARTIAL : 200)) return failure(refusal(status, isLive));
  if (!isLive && versionOf(header) !== version)
    return failure("It has changed on the server since it was opened. Reload the page.", "changed");
  const length = bounds.reduce((sum, bound, at) => sum + (at % 2 ? bound : -bound), 0);
  const isWhole = !bounds.length || response.byteLength === length;
  return isWhole ? new Uint8Array(response) : failure(noAnswer(isLive));
}

/**
 * A file's size and its mark of change, as an answer with a range of it gives them.
 * @param {(key: string) => string | null} header
 */
export function versionOf(header) {
  return `${header("Content-Range")?.split("/")[1]} ${header("ETag") ?? header("Last-Modified")}`;
}

/** @param {boolean} isLive Whether the server is `wirebook open`. */
export function noAnswer(isLive) {
  return isLive
    ? "The connection is lost: wirebook open has stopped, or the tunnel to it has dropped."
    : "The connection is lost.";
}

/**
 * @param {number} status
 * @param {boolean} isLive
 */
export function refusal(status, isLive) {
  return isLive && status === 403
    ? "This address is no longer valid. Use the one that wirebook open last printed."
    : `The server answered with status ${status}.`;
}
