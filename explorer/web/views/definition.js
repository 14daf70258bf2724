/** The table of a message or an enum, as a reference page has it. */

import { box, heading, prose } from "../dom.js";
import { html, nothing } from "../vendor/lit-html.js";

/** @import { Context } from "../context.js" */
/** @import { DefinitionRow, DefinitionView } from "../payloads/schema.js" */

/**
 * @param {DefinitionView} view
 * @param {Context} context
 */
export function draw(view, context) {
  const follow = async (/** @type {string} */ name) =>
    context.showDetail(await context.call(view.schema, "definition", { name }));
  const element = box("x-slot", definitionTable(view, follow));
  const marked = element.querySelector("[aria-current=true]");
  requestAnimationFrame(() => marked?.scrollIntoView({ block: "nearest" }));
  return element;
}

/**
 * @param {DefinitionView} view
 * @param {(name: string) => void} follow Shows the definition of a field's type.
 */
export function definitionTable(view, follow) {
  const { isEnum, meaning, file, line, rows } = view;
  const titles = isEnum
    ? ["Value", "Name", "Meaning"]
    : ["Field", "Name", "Type", "Wire type", "Meaning"];
  /** @param {DefinitionRow} row */
  const typeCells = ({ type, typeName, wireType }) =>
    html`<td class="x-code">${typeName ? html`<button class="x-link" @click=${() => follow(typeName)}>${type}</button>` : type}</td>
      <td class="x-muted">${wireType}</td>`;
  /** @param {DefinitionRow} row */
  const tableRow = (row) => html`<tr aria-current=${row.isMarked}>
    <td>${row.number}</td><td class="x-code">${row.name}</td>${isEnum ? nothing : typeCells(row)}
    <td class="definition-meaning">${prose([row.meaning, ...row.notes].filter(Boolean).join("\n"))}</td>
  </tr>`;
  return html`<div class="definition">
    ${heading(view)}
    ${meaning ? html`<p class="definition-meaning">${prose(meaning)}</p>` : nothing}
    <table aria-label=${view.title}>
      <thead><tr>${titles.map((title) => html`<th>${title}</th>`)}</tr></thead>
      <tbody>${rows.map(tableRow)}</tbody>
    </table>
    <p class="x-muted">${file}${line ? `, line ${line}` : ""}</p>
  </div>`;
}
