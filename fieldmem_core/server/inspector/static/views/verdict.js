// An entry of the ledger, and the cases that it was tried on.

import { Tag, Text, Waiting } from "../parts/basics.js";
import { counted, day } from "../parts/format.js";
import { html, useState } from "../preact.js";
import { useResource } from "../state/resource.js";

const TONES = { admitted: "good", rejected: "bad" };

export function Verdict({ id, text, reason, status, kind, gain, trials, at }) {
  return html`
    <li class="entry">
      <${Text} of=${text} kind="strong whole" />
      <${Text} of=${reason} kind="note" />
      <span class="meta">
        <${Tag} tone=${TONES[status]}>${status}<//>
        ${kind} · gain ${gain.toFixed(2)} · ${day(at)}
      </span>
      ${trials.length > 0 && html`<${Trials} id=${id} summary=${counted(trials.length, "case")} />`}
    </li>`;
}

export function Trials({ id, summary }) {
  const [isOpen, setOpen] = useState(false);
  const tried = useResource("verdict", isOpen ? { id } : null);
  return html`
    <details onToggle=${(event) => setOpen(event.target.open)}>
      <summary>${summary}</summary>
      ${tried.data ? html`<${Table} ...${tried.data} />` : isOpen && html`<${Waiting} on=${tried} />`}
    </details>`;
}

function Table({ verdict, questions }) {
  const reward = (outcome) => html`<td>${outcome ? outcome.reward.toFixed(2) : "not run"}</td>`;
  const row = ({ case: id, control, treated, error }) => html`
    <tr>
      <th scope="row">
        <${Text} of=${Object.hasOwn(questions, id) ? questions[id] : id} />
        ${error && html`<${Text} of=${error} kind="note" />`}
      </th>
      ${reward(control)}${reward(treated)}
    </tr>`;
  return html`
    <table>
      <thead>
        <tr><th scope="col">Reward of a case</th><th scope="col">Without</th><th scope="col">With</th></tr>
      </thead>
      <tbody>${verdict.trials.map(row)}</tbody>
    </table>`;
}
