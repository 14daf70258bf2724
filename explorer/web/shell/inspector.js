/** What the selected field is, what it means, where it lies, and how to take it away. */

import { prose, typed } from "../dom.js";
import { icon, iconButton } from "../icons.js";
import { copyText, gather } from "../saving.js";
import { html, nothing } from "../vendor/lit-html.js";
import { count, hexText, plural } from "../wording.js";

/** @import { Context } from "../context.js" */
/** @import { Edits } from "../editing/edits.js" */
/** @import { Selection } from "../payloads/document.js" */
/** @import { Place } from "../payloads/remote.js" */
/** @import { DownloadView, LaterView } from "../payloads/views.js" */

/**
 * @typedef {object} Actions
 * @property {string} root The site's address.
 * @property {((name: string) => void) | null} showDefinition For a schema that the site has no pages of.
 * @property {((place: Place) => void) | null} showBytes Null while they are in sight.
 * @property {(place: Place, interpretation: string) => void} readAs
 * @property {(place: Place, name: string) => void} rename
 * @property {Edits | null} edits
 */

const MOST_COPIED_BYTES = 16_000_000;
const TEXT_FILE = /\.(jsonl?|txt|txtpb|pbtxt|textproto)$/;

/**
 * @param {Selection} selection
 * @param {Context} context
 * @param {Actions} actions
 */
export function inspector(selection, context, actions) {
  const { showBytes, readAs } = actions;
  const { place, value, meaning, interpretations, detail, target, referrers, saves } = selection;
  const bytes = html`<button class="x-button" @click=${() => showBytes?.(place)}>Show bytes</button>`;
  const opener = (/** @type {LaterView | null} */ view, /** @type {string} */ label) =>
    view &&
    html`<button class="x-button"
    title=${view.title} @click=${() => context.showDetail({ ...view, when: "drawn" })}>${label}</button>`;
  const asTable = selection.table;
  const table =
    asTable &&
    html`<button class="x-button" title=${asTable.title}
      @click=${() => context.showDetail({ ...asTable, when: "drawn", isWide: true })}>Show as table</button>`;
  const follow =
    target &&
    html`<button class="x-button" @click=${() => context.select(target)}>Go to target</button>`;
  return html`
    ${value && !interpretations.length ? html`<p class="inspector-value x-code x-pane" tabindex="0">${value}</p>` : nothing}
    ${selection.editor ? actions.edits?.buttons(selection.editor) : nothing}
    ${meaning ? html`<p class="inspector-meaning">${prose(meaning)}</p>` : nothing}
    ${selection.name === null ? nothing : naming(selection, actions.rename)}
    ${interpretations.length ? guesses(selection, readAs) : nothing}
    <div class="inspector-buttons">${follow}${table}${opener(referrers, "What refers to it")}${opener(detail, "Details")}${showBytes ? bytes : nothing}${referenceLink(selection, actions, "Reference")}</div>
    ${position(selection)}
    ${saves.length ? html`<div class="inspector-saves">${saves.map((save) => saver(save, context))}</div>` : nothing}`;
}

/**
 * A page opens in a new tab, so that the open file stays.
 * @param {Pick<Selection, "reference">} selection
 * @param {Pick<Actions, "root" | "showDefinition">} actions
 * @param {string} [text] Without it there is only an icon.
 */
export function referenceLink({ reference }, { root, showDefinition }, text) {
  if (!reference) return nothing;
  if (showDefinition)
    return html`<button class="x-button ${text ? "" : "x-quiet"}" title="Reference for ${reference}"
      @click=${() => showDefinition(reference)}>${text}${icon("table")}</button>`;
  return html`<a class="x-button ${text ? "" : "x-quiet"}" href="${root}ref/#${reference}" target="_blank"
    title="Reference for ${reference}">${text}${icon("external")}</a>`;
}

/**
 * @param {Selection} selection
 * @param {Actions["readAs"]} readAs
 */
function guesses({ place, interpretations }, readAs) {
  return html`<fieldset class="inspector-interpretations">
    <legend>Guesses, to choose from</legend>
    ${interpretations.map(
      ({ id, label, value, chosen }) =>
        html`<label>
          <input type="radio" name="interpretation" value=${id} .checked=${chosen} @change=${() => readAs(place, id)} />
          <span>${label}</span> <span class="x-code" title=${value}>${value}</span>
        </label>`,
    )}
  </fieldset>`;
}

/**
 * @param {Selection} selection
 * @param {Actions["rename"]} rename
 */
function naming({ place, name }, rename) {
  const changed = (/** @type {Event} */ event) => {
    rename(place, typed(event));
    // The box is used for the next selection too, so it keeps only a name that was accepted.
    /** @type {HTMLInputElement} */ (event.target).value = name ?? "";
  };
  return html`<label class="x-field inspector-name">Name
    <input class="x-input x-code" placeholder="such as user_id" autocapitalize="off" spellcheck="false"
      .value=${name} @change=${changed} />
  </label>`;
}

/** @param {Selection} selection */
function position({ place, path, number, wireType, runs }) {
  const parts = runs.map(({ role, start, end }) => `${role} ${count(end - start)}`).join(", ");
  const rows = [
    ["Path", path && html`<span class="x-code">${path}</span>`],
    ["Field", [number, wireType].filter((part) => part !== null && part !== "").join(" · ")],
    [
      "Offset",
      html`${count(place.start)} <span class="facts-note">0x${place.start.toString(16).toUpperCase()}</span>`,
    ],
    [
      "Size",
      html`${plural(place.end - place.start, "byte")} <span class="facts-note">${parts}</span>`,
    ],
  ];
  return html`<dl class="facts-list inspector-position">
    ${rows.map(([term, value]) => (value ? html`<div><dt>${term}</dt><dd>${value}</dd></div>` : nothing))}
  </dl>`;
}

/**
 * @param {DownloadView} view
 * @param {Context} context
 */
function saver(view, context) {
  const isText = TEXT_FILE.test(view.fileName);
  const save = async () => {
    context.announce(`Saving ${view.fileName}…`);
    context.save(view.fileName, await gather(view, context));
  };
  const copy = async () => {
    const blob = await gather(view, context, { limit: MOST_COPIED_BYTES });
    await copyText(
      context,
      isText ? await blob.text() : hexText(new Uint8Array(await blob.arrayBuffer())),
    );
  };
  return html`<div>
    <span>${view.title}</span>
    ${iconButton("copy", `Copy ${view.title}${isText ? "" : " as hex"}`, () => context.busy(copy()))}
    ${iconButton("download", `Save ${view.title}`, () => context.busy(save()))}
  </div>`;
}
