// Starts the explorer: at once on its own page, and elsewhere only at a sign of intent.
import { keep, recall } from "./kept.js";
import { absolute, element, root, site } from "./page.js";
import { refreshAddresses } from "./republished.js";

/** @import { Kept } from "./kept.js" */

/**
 * @typedef {object} Explorer
 * @property {(entries: (FileSystemEntry | File)[], page: string[]) => unknown} openEntries
 * @property {(id: string) => unknown} openSample
 * @property {(kept: Kept) => unknown} reopen
 */

/** @type {Promise<Explorer> | null} */
let overlay = null;
let failures = 0;

/** The explorer's code, without starting it. A browser remembers a failed import by address. */
const load = () => import(absolute(site.entry) + (failures ? `?retry=${failures}` : ""));

/**
 * @param {HTMLElement} host
 * @param {boolean} isOverlay
 * @returns {Promise<Explorer>}
 */
async function start(host, isOverlay) {
  const { start } = await load();
  return start({
    host,
    overlay: isOverlay,
    root,
    keep,
    manifest: absolute(site.manifest),
    stylesheet: absolute(site.stylesheet),
    operators: site.operators === null ? "" : absolute(site.operators),
    files: absolute(site.files),
    offline: site.offline,
    samples: site.samples.map((sample) => ({
      ...sample,
      files: sample.files.map(({ name, url }) => ({ name, url: absolute(url) })),
    })),
  });
}

/** @param {string} remedy */
function sayFailed(remedy) {
  failures += 1;
  const toast = element("div", "site-toast", `The explorer did not load. ${remedy}`);
  toast.role = "alert";
  document.querySelector(".site-toast")?.remove();
  document.body.append(toast);
}

export function fillExplorerPage() {
  const host = /** @type {HTMLElement} */ (document.querySelector(".site-host"));
  Promise.all([start(host, false), recall()])
    .then(([explorer, kept]) => {
      if (kept) explorer.reopen(kept);
    })
    .catch(() => sayFailed("Check the connection, then reload the page."))
    .finally(() => host.querySelector(".site-notice")?.remove());
}

/**
 * The ids on this page, among which are the full names of its definitions. First is the one in
 * view: that of the address if it is on screen, or else the one that the file was dropped on.
 * @param {DragEvent} drop
 */
function idsOnPage({ clientY }) {
  const marked = [...document.querySelectorAll("main [id]")];
  const above = marked.findLast(
    (each) => each.checkVisibility() && each.getBoundingClientRect().top <= clientY,
  );
  const target = document.querySelector("main :target");
  const box = target?.getBoundingClientRect();
  const inView = box && box.bottom > 0 && box.top < innerHeight ? target : above;
  return [inView?.id ?? "", ...marked.map(({ id }) => id)];
}

/** The explorer as a layer over this page, started if need be. Nothing, if it does not load. */
async function overPage() {
  const host = document.querySelector(".site-overlay") ?? element("div", "site-overlay");
  document.body.append(host);
  overlay ??= refreshAddresses().then(() => start(/** @type {HTMLElement} */ (host), true));
  const explorer = await overlay.catch(() => {
    overlay = null;
    sayFailed("Check the connection, then drop the file again.");
  });
  if (explorer) document.querySelector(".site-toast")?.remove();
  return explorer;
}

/** After Back or a reload, opens again whatever had been dropped on this page. */
export async function reopenOverPage() {
  const kept = await recall();
  if (kept) (await overPage())?.reopen(kept);
}

/** Lets a file be dropped anywhere on a page of text. */
export function acceptDrops() {
  const veil = element("div", "site-drop-veil", "Drop to open in the explorer");
  let depth = 0;
  /** @param {DragEvent} event Once it is open over the page, the explorer takes its own drops. */
  const isOurs = (event) =>
    event.dataTransfer?.types.includes("Files") &&
    !(event.target instanceof Element && event.target.closest(".site-overlay"));

  window.addEventListener("dragenter", (event) => {
    if (!isOurs(event)) return;
    depth += 1;
    document.body.append(veil);
    load().catch(() => {
      failures += 1;
    });
  });
  window.addEventListener("dragleave", (event) => {
    if (isOurs(event) && --depth <= 0) veil.remove();
  });
  window.addEventListener("dragover", (event) => {
    if (isOurs(event)) event.preventDefault();
  });
  window.addEventListener("drop", (event) => {
    depth = 0;
    veil.remove();
    if (!isOurs(event) || event.defaultPrevented) return;
    event.preventDefault();
    // The items can be read only during the event.
    const items = [...(event.dataTransfer?.items ?? [])];
    const entries = items.flatMap((item) => item.webkitGetAsEntry() ?? item.getAsFile() ?? []);
    const page = idsOnPage(event);
    overPage().then((explorer) => explorer?.openEntries(entries, page));
  });
}
