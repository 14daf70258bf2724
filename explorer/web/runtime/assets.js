// Downloads made by the worker. Each failure names the file.

/** An asset could not be had. That is no bug: trying again may work. */
export class AssetError extends Error {
  /**
   * @param {string} url
   * @param {string} cause
   */
  constructor(url, cause) {
    const name = url.slice(url.lastIndexOf("/") + 1);
    super(`Could not load ${name} (${cause}). Check the connection, or reload the page.`);
  }
}

// interpreter.js borrows the global while Pyodide starts.
const network = fetch.bind(globalThis);

/** @type {Map<string, (bytes: number) => void>} */
const watchers = new Map();
const REPORT_MS = 100;

/**
 * Have `report` told now and then how much of these files has arrived, once they are asked for.
 * @param {[url: string, size: number][]} files
 * @param {(done: number, total: number) => void} report
 */
export function watchDownloads(files, report) {
  const total = files.reduce((sum, [, size]) => sum + size, 0);
  let [done, due] = [0, 0];
  const count = (/** @type {number} */ bytes) => {
    done = Math.min(total, done + bytes);
    if (done < total && performance.now() < due) return;
    due = performance.now() + REPORT_MS;
    report(done, total);
  };
  for (const [url] of files) watchers.set(url, count);
}

/**
 * @param {string} url
 * @returns {Promise<Response>} never an error page
 */
export async function download(url) {
  const response = await network(url).catch(() => {
    throw new AssetError(url, "no answer");
  });
  const fault = faultOf(response.status, response.headers.get("Content-Type"));
  if (fault) throw new AssetError(url, fault);
  const count = watchers.get(url);
  if (count) {
    // A copy is counted, since the browser keeps compiled code only beside an original response.
    const counter = new WritableStream({ write: (piece) => count(piece.length) });
    response
      .clone()
      .body?.pipeTo(counter)
      .catch(() => {}); // Whoever reads the original reports it.
  }
  return response;
}

/**
 * @param {string} url
 * @returns {Promise<Uint8Array<ArrayBuffer>>}
 */
export async function downloadBytes(url) {
  const response = await download(url);
  const content = await response.arrayBuffer().catch(() => {
    throw new AssetError(url, "cut short");
  });
  return new Uint8Array(content);
}

/**
 * For an `import` in Python, which cannot wait for a promise.
 * @param {string} url
 * @returns {Uint8Array<ArrayBuffer>}
 */
export function downloadBytesNow(url) {
  const request = new XMLHttpRequest();
  request.open("GET", url, false);
  request.responseType = "arraybuffer";
  try {
    request.send();
  } catch {
    throw new AssetError(url, "no answer");
  }
  const fault = faultOf(request.status, request.getResponseHeader("Content-Type"));
  if (fault) throw new AssetError(url, fault);
  return new Uint8Array(request.response);
}

/**
 * Some hosts answer for a missing file with their home page and a status of success.
 * @param {number} status
 * @param {string | null} type
 */
function faultOf(status, type) {
  if (status !== 200) return `HTTP ${status}`;
  return type?.startsWith("text/html") ? "a web page came in its place" : "";
}
