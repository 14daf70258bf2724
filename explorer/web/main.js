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
 * @property {string} operators The address of the site's operator reference, or empty without one.
 * @property {string} files The address of a list of the site's own files.
 * @property {boolean} offline Whether the browser should keep the explorer for use offline.
 * @property {Sample[]} samples
 * @property {(kept: import("./shell/keeping.js").Kept | null) => void} keep
 *   Keeps what is open for after Back or a reload, when it is handed to `App.reopen`.
 */

/** How long the runtime's few large files have the connection to themselves, at most. */
const HEAD_START_MS = 400;

/** The runtime while it starts, and what it has to tell the app once there is one. */
class Launch {
  /** @type {import("./shell/app.js").App | undefined} */
  app;
  /** @type {import("./context.js").Progress} */
  stage = { label: "Starting", done: 0, total: null };

  /** @param {string} manifest */
  constructor(manifest) {
    let downloaded = () => {};
    this.headStart = new Promise((resolve) => {
      downloaded = () => resolve(null);
      setTimeout(downloaded, HEAD_START_MS);
    });
    this.runtime = new Runtime(manifest, {
      onStage: (label) => {
        if (label === STAGES.starting) downloaded();
        this.#show(label === STAGES.downloading ? { label, done: 0, total: null } : { label });
      },
      onDownload: ({ done, total }) => this.#show({ done, total }),
      onCrash: (error) => this.app?.crashed(error),
    });
  }

  /** @param {Partial<import("./context.js").Progress>} change */
  #show(change) {
    this.stage = { ...this.stage, ...change };
    this.app?.staged(this.stage);
  }
}

// The explorer's own page runs this module as a script, ahead of its styles and all else.
const ownManifest = document.querySelector("script[data-manifest]")?.getAttribute("data-manifest");
const early = ownManifest ? new Launch(ownManifest) : null;

/** @param {Settings} settings */
export async function start(settings) {
  const launch = early ?? new Launch(settings.manifest);
  await launch.headStart;
  const [{ App }] = await Promise.all([import("./shell/app.js"), loadStyles(settings.stylesheet)]);
  launch.app = new App(settings, launch.runtime);
  launch.app.staged(launch.stage);
  return launch.app;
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
