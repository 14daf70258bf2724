/** What the explorer shows when no document is in sight. */

import { icon } from "../icons.js";
import { html, nothing } from "../vendor/lit-html.js";

/** @import { App } from "./app.js" */
/** @import { SchemaPanel } from "../schemas/panel.js" */

/**
 * @param {App} app
 * @param {unknown} status How loading goes, or what failed.
 * @param {SchemaPanel} schemas
 */
export function welcome(app, status, schemas) {
  return html`<div class="welcome x-pane"><div>
    <div class="welcome-drop">
      ${icon("file")}
      <h2>Drop a file or a folder</h2>
      <p class="x-muted">See what it is, what it holds and what every byte means.
        Bring your own <code>.proto</code> files too, before or after, to see every field's name.
        Nothing is uploaded.</p>
      <div class="welcome-buttons">
        <button class="x-button x-primary" @click=${() => app.choose("file")}>Choose files</button>
        <button class="x-button" @click=${() => app.choose("folder")}>Choose a folder</button>
        <button class="x-button" title=".proto files, a zip of them or a descriptor set"
          @click=${() => app.choose("schemas")}>Add your .proto</button>
      </div>
      <div class="welcome-status">${status}</div>
    </div>
    ${schemas.list()}
    ${pasteBox(app)}
    ${schemas.messageByName()}
    ${app.settings.samples.length ? sampleList(app) : nothing}
  </div></div>`;
}

/** @param {App} app */
function pasteBox(app) {
  /** @param {SubmitEvent} event */
  const submit = (event) => {
    event.preventDefault();
    app.openText(String(new FormData(/** @type {HTMLFormElement} */ (event.target)).get("text")));
  };
  /** @param {KeyboardEvent} event */
  const pressed = (event) => {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
    /** @type {HTMLTextAreaElement} */ (event.target).form?.requestSubmit();
  };
  return html`<form class="welcome-paste" @submit=${submit}>
    <label class="x-title" for="paste-text">Or paste hex, base64, text format or .proto text</label>
    <textarea id="paste-text" name="text" class="x-input x-code" rows="2" required spellcheck="false"
      autocapitalize="off" .defaultValue=${app.pasted} @keydown=${pressed}></textarea>
    <button class="x-button">Decode</button>
  </form>`;
}

/** @param {App} app */
function sampleList(app) {
  return html`<div>
    <h3 class="x-title x-heading">Or try a sample</h3>
    <div class="welcome-samples">
      ${app.settings.samples.map(
        ({ id, title, description }) =>
          html`<button data-sample=${id} @click=${() => app.openSample(id)}>
            <strong>${title}</strong> <span class="x-muted">${description}</span>
          </button>`,
      )}
    </div>
  </div>`;
}
