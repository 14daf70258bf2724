// What the build tells every page, and the helpers that its scripts share.

/**
 * @typedef {{ name: string, url: string }} SampleFile
 * @typedef {{ id: string, title: string, description: string, format: string, files: SampleFile[] }} Sample
 * @type {{ search: string, names: string, aliases: string, minisearch: string, entry: string,
 *   stylesheet: string, manifest: string, samples: Sample[], operators: string | null,
 *   files: string, offline: boolean }}
 */
export const site = JSON.parse(document.getElementById("site_data-json")?.textContent ?? "{}");

export const root = new URL(document.documentElement.dataset.root ?? "./", location.href).href;

/** @param {string} address A path from the site's root. */
export const absolute = (address) => new URL(`./${address}`, root).href;

/** @param {string} address */
export async function fetchJson(address) {
  const response = await fetch(absolute(address));
  if (!response.ok) throw new Error(`${address} gave status ${response.status}`);
  return response.json();
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {...(string | Node)} children Strings stay text.
 */
export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}
