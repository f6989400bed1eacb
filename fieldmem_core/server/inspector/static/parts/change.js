// A repair, with its evidence and its undo.

import { html } from "../preact.js";
import { usePage } from "../state/page.js";
import { Action, Tag, Text } from "./basics.js";
import { RelatedList } from "./cards.js";
import { day } from "./format.js";

export function ChangeList({ of, space }) {
  const { change } = usePage();
  const item = ({ id, at, question, note, evidence, undone }) => html`
    <li key=${id} class="entry change">
      <span class="note">for the question</span>
      <${Text} of=${question} kind="strong" />
      ${note && html`<${Text} of=${note} />`}
      <${RelatedList} of=${evidence} />
      <div class="foot">
        <span class="meta">${day(at)} ${undone && html`<${Tag}>undone<//>`}</span>
        ${!undone && html`<${Action} does=${() => change("undo", { space, id }, "Undone.")}>Undo<//>`}
      </div>
    </li>`;
  return html`<ul>${of.map(item)}</ul>`;
}
