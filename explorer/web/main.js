/** The explorer's entry. It starts the runtime, the slowest part, before fetching anything else. */

import { Runtime } from "./runtime/bridge.js";
import { STAGES } from "./runtime/stages.js";

/**
 * @typedef {object} Sample
 * @property {string} id
 * @property {string} title
 * @property {string} description
 * @property {string | null} format
 * @property {{ name: string, url: string }[]} files
 */

/**
 * @typedef {object} Settings
 * @property {HTMLElement} host What to draw `#explorer` into.
 * @property {boolean} [overlay] The host covers some other page, and can be closed.
 * @property {string} root The site's address.
 * @property {string} manifest
 * @property {string} stylesheet
 * @property {Sample[]} samples
 * @property {(kept: import("./shell/keeping.js").Kept | null) => void} keep
 *   Keeps what is open for after Back or a reload, when it is handed to `App.reopen`.
 */

/** How long the runtime's few large files have the connection to themselves, at most. */
const HEAD_START_MS = 400;

/** @param {Settings} settings */
export async function start(settings) {
  /** @type {import("./shell/app.js").App | undefined} */
  let app;
  let stage = "Starting";
  let downloaded = () => {};
  const runtime = new Runtime(settings.manifest, {
    onStage(name) {
      if (name === STAGES.starting) downloaded();
      stage = name;
      app?.staged(name);
    },
    onCrash: (error) => app?.crashed(error),
  });
  await new Promise((resolve) => {
    downloaded = () => resolve(null);
    setTimeout(downloaded, HEAD_START_MS);
  });
  const [{ App }] = await Promise.all([import("./shell/app.js"), loadStyles(settings.stylesheet)]);
  app = new App(settings, runtime);
  app.staged(stage);
  return app;
}

/** @param {string} href */
function loadStyles(href) {
  if ([...document.styleSheets].some((sheet) => sheet.href === href)) return;
  const link = Object.assign(document.createElement("link"), { rel: "stylesheet", href });
  document.head.append(link);
  return new Promise((resolve, reject) => {
    link.onload = resolve;
    link.onerror = () => {
      link.remove();
      reject(new Error("Could not load the explorer's styles. Check the connection."));
    };
  });
}
