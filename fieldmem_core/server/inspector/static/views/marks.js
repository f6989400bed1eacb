// Marking a memory helpful or harmful for the question that is asked.

import { Action } from "../parts/basics.js";
import { ChangeList } from "../parts/change.js";
import { capitalised } from "../parts/format.js";
import { html } from "../preact.js";
import { post } from "../state/api.js";
import { usePage } from "../state/page.js";

export function Marks({ card, inForce }) {
  return html`
    <h3>For this question</h3>
    <${Buttons} card=${card} />
    ${inForce.length > 0 && html`<h3>Marks in force</h3>`}
    <${ChangeList} of=${inForce} space=${card.space} />`;
}

function Buttons({ card }) {
  const { space, view, ranking, agentRanking, act } = usePage();
  const note = (text) => html`<p class="note">${text}</p>`;
  if (card.space !== space) return note("It flows in from another space. Mark it there.");
  if (card.archived) return note("An archived memory is not recalled, marked or not. Restore it first.");
  if (card.expired) return note("An expired memory is not recalled, marked or not. Pin it first.");
  if (!view.question) return note("Ask a question to mark it helpful or harmful.");

  const agents = capitalised(agentRanking);

  function mark(label, isHelpful, effect) {
    const send = () => post("mark", { space, id: card.id, question: view.question, is_helpful: isHelpful });
    const done = `For questions like this, ${agents} will ${effect}.`;
    return html`<${Action} does=${() => act(send, done)}>${label}<//>`;
  }

  const isIgnoredHere = ranking !== "field" && ranking !== agentRanking;
  return html`
    <div class="actions">${mark("Helpful", true, "recall it")}${mark("Harmful", false, "leave it out")}</div>
    ${
      isIgnoredHere &&
      note(`${capitalised(ranking)} ignores marks. They change ${agents}, which the agent uses.`)
    }`;
}
