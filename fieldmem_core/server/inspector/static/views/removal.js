// Before forgetting or archiving: all that would go with the memory.

import { Action, Dialog, Tag, Text, Waiting } from "../parts/basics.js";
import { html, useState } from "../preact.js";
import { post } from "../state/api.js";
import { keyOf, usePage } from "../state/page.js";
import { useResource } from "../state/resource.js";

const NOUNS = {
  version: "earlier version",
  message: "tool message",
  window: "conversation",
  block: "core block",
  candidate: "ledger entry",
};

export const Removal = ({ how, ...rest }) => html`<${how === "forget" ? Forget : Archive} ...${rest} />`;

function Forget({ card, onClose }) {
  const { act, drafts, open, opened } = usePage();
  const [cascade, setCascade] = useState(false);
  const target = { space: card.space, id: card.id, cascade };
  const plan = useResource("erasures", target);

  async function forget() {
    onClose();
    await post("forget", target);
    drafts.dropAllOf(keyOf(card));
    if (opened && keyOf(opened) === keyOf(card)) open(null);
  }

  function effect({ action, kind, space, name, text }) {
    const noun = NOUNS[kind] ?? kind;
    let label = action === "cut" ? `cut from a ${noun}` : noun;
    if (kind === "block" && name) label += `: ${name}`;
    if (space !== card.space) label += `, in ${space}`;
    return { label, text };
  }

  return html`
    <${Dialog} title="Forget this for good?" onClose=${onClose}>
      <${Effects} card=${card} plan=${plan} effects=${plan.data?.effects.map(effect)} />
      <label>
        <input type="checkbox" checked=${cascade} onChange=${(event) => setCascade(event.target.checked)} />
        Also forget the replies and episodes that used it
      </label>
      <p class="note">This cannot be undone. Archiving only hides it.</p>
      <div class="actions">
        <button autofocus onClick=${onClose}>Keep it</button>
        <${Action} kind="danger solid" disabled=${!plan.data || plan.asked.cascade !== cascade}
          does=${() => act(forget, "Forgotten.")}>Forget for good<//>
      </div>
    <//>`;
}

function Archive({ card, onClose }) {
  const { change } = usePage();
  const plan = useResource("derived", { space: card.space, id: card.id });
  const effects = plan.data?.cards
    .filter((each) => !each.archived)
    .map(({ kind, text }) => ({ label: kind, text }));

  function archive() {
    onClose();
    return change("archive", card, "Archived.");
  }

  return html`
    <${Dialog} title="Archive this?" onClose=${onClose}>
      <${Effects} card=${card} plan=${plan} effects=${effects} />
      <p class="note">Restoring it brings them back too.</p>
      <div class="actions">
        <button autofocus onClick=${onClose}>Keep it</button>
        <${Action} kind="solid" disabled=${!plan.data} does=${archive}>Archive them all<//>
      </div>
    <//>`;
}

function Effects({ card, plan, effects }) {
  const item = ({ label, text }) => html`<li><${Tag}>${label}<//><${Text} of=${text} kind="clamped" /></li>`;
  return html`
    <div class="scrolling" tabindex="0" role="group" aria-label="What goes">
      <blockquote><${Text} of=${card.text} /></blockquote>
      ${!effects && html`<${Waiting} on=${plan} />`}
      ${effects?.length === 0 && html`<p class="note">Nothing else goes with it.</p>`}
      ${effects?.length > 0 && html`<h3>With it go</h3><ul id="effects">${effects.map(item)}</ul>`}
    </div>`;
}
