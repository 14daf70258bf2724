/** The box that finds a node by its name, its op or a value's name, and the list that drops from it. */

import { box, Latest, typed, uniqueId } from "../../dom.js";
import { html, nothing, render } from "../../vendor/lit-html.js";
import { count } from "../../wording.js";

/** @import { Found, Match } from "../../payloads/graph.js" */

/**
 * @param {(query: string, signal: AbortSignal) => Promise<Found>} search
 * @param {(match: Match) => void} choose
 * @param {() => number} current The graph in sight. Matches in any other say where they are.
 */
export function searchBox(search, choose, current) {
  const element = box("graph-search");
  const id = uniqueId("graph-matches");
  const searches = new Latest();
  /** @type {Found | null} */
  let found = null;
  let active = 0;
  let pending = Promise.resolve();

  /** @param {Found | null} next */
  function list(next, index = 0) {
    [found, active] = [next, index];
    redraw();
    element.querySelector('[aria-selected="true"]')?.scrollIntoView({ block: "nearest" });
  }

  function close() {
    searches.abort();
    list(null);
  }

  /** @param {Event} event */
  function ask(event) {
    const query = typed(event).trim();
    if (!query) return close();
    // A failure has been shown already, and a search that was overtaken needs no answer.
    pending = search(query, searches.next()).then(list, () => {});
  }

  /** @param {Match | undefined} match */
  function pick(match) {
    if (!match) return;
    close();
    choose(match);
  }

  /** @param {KeyboardEvent} event */
  function keyPressed(event) {
    const length = found?.matches.length || 1;
    if (event.key === "Enter") pending.then(() => pick(found?.matches[active]));
    else if (event.key === "ArrowDown" && !found) ask(event);
    else if (event.key === "ArrowDown") list(found, (active + 1) % length);
    else if (event.key === "ArrowUp") list(found, (active + length - 1) % length);
    else if (event.key === "Escape" && found) close();
    else return;
    event.preventDefault();
    event.stopPropagation();
  }

  function redraw() {
    const matches = found?.matches ?? [];
    const more = (found?.total ?? 0) - matches.length;
    let note = "";
    if (!matches.length) note = "No node matches.";
    else if (more) note = `and ${count(more)} more`;
    const option = (/** @type {Match} */ match, /** @type {number} */ index) =>
      html`<div role="option" id="${id}-${index}" aria-selected=${index === active} @click=${() => pick(match)}>
        <span class="x-code">${match.name}</span><span class="x-muted">${match.op}${match.graph === current() ? "" : ` in ${match.title}`}</span>
      </div>`;
    render(
      html`<input class="x-input" type="search" placeholder="Find a node" aria-label="Find a node" role="combobox"
          autocomplete="off" spellcheck="false" aria-autocomplete="list" aria-controls=${id}
          aria-expanded=${matches.length > 0} aria-activedescendant=${matches.length ? `${id}-${active}` : nothing}
          @input=${ask} @keydown=${keyPressed} @blur=${close} />
        <div class="x-suggestions graph-matches" ?hidden=${!found} @mousedown=${(/** @type {Event} */ event) => event.preventDefault()}>
          <div role="listbox" id=${id} aria-label="Matching nodes" ?hidden=${!matches.length}>${matches.map(option)}</div>
          <p class="x-muted" role="status" ?hidden=${!note}>${note}</p>
        </div>`,
      element,
    );
  }

  redraw();
  return element;
}
