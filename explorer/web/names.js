/** Long names that are cut where they agree, so that what tells them apart stays in sight. */

import { html } from "./vendor/lit-html.js";

const LONGEST_UNCUT = 16;

/**
 * Makes a function that draws any one of the names.
 * @param {string[]} names Those that are seen together.
 * @returns {(name: string) => unknown}
 */
export function namesAmong(names) {
  /** @type {Map<string, Set<string>>} For each start of a name, the words that follow it. */
  const followers = new Map();
  for (const { before, word } of names.flatMap(wordsOf))
    followers.set(before, (followers.get(before) ?? new Set()).add(word));

  return (name) => {
    if (name.length <= LONGEST_UNCUT) return name;
    /** @type {{ text: string, tells: boolean }[]} */
    const parts = [];
    for (const { before, word } of wordsOf(name)) {
      const tells = (followers.get(before)?.size ?? 0) > 1;
      const last = parts.at(-1);
      if (last?.tells === tells) last.text += word;
      else parts.push({ text: word, tells });
    }
    const spans = parts.map(
      ({ text, tells }) => html`<span class=${tells ? "cut-name-telling" : ""}>${text}</span>`,
    );
    return html`<span class="cut-name">${spans}</span>`;
  };
}

/**
 * Each word of a name with the mark after it, and all that comes before it.
 * @param {string} name
 */
function wordsOf(name) {
  return Array.from(name.matchAll(/[^/._,=:-]+.?|./gs), (match) => ({
    before: name.slice(0, match.index),
    word: match[0],
  }));
}
