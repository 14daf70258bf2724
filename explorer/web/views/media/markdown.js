/** Logged text as Markdown, which is how TensorBoard shows it. */

import { Marked } from "../../vendor/marked.js";

/** Parsing blocks the page, and can take time that grows with the square of the length. */
const LONGEST = 20_000;

// With no rule that recognises HTML, it stays text and is escaped like any other.
const MARKDOWN = new Marked({
  breaks: true,
  tokenizer: { html: () => undefined, tag: () => undefined },
});

/**
 * No picture is fetched, and only links to the web are kept. Null if it must be shown as it is.
 * @param {string} text
 */
export function markdown(text) {
  if (text.length > LONGEST) return null;
  const template = document.createElement("template");
  try {
    template.innerHTML = MARKDOWN.parse(text, { async: false });
  } catch {
    return null; // It is nested more deeply than the stack allows.
  }
  const { content } = template;
  for (const image of content.querySelectorAll("img")) image.replaceWith(image.alt);
  for (const link of content.querySelectorAll("a")) {
    if (/^https?:\/\//i.test(link.getAttribute("href") ?? ""))
      Object.assign(link, { target: "_blank", rel: "noreferrer" });
    else link.replaceWith(...link.childNodes);
  }
  return content;
}
