// One memory: its facts, links and history, and the ways to correct it.

import { Action, Empty, More, PromptText, Text, Waiting } from "../parts/basics.js";
import { Byline, RelatedList } from "../parts/cards.js";
import { canBeCorrected, useEditor } from "../parts/editor.js";
import { capitalised, counted, moment } from "../parts/format.js";
import { html, useLayoutEffect, useRef } from "../preact.js";
import { get, post } from "../state/api.js";
import { keyOf, usePage } from "../state/page.js";
import { useLimit, useResource } from "../state/resource.js";
import { Marks } from "./marks.js";

export function Memory({ space, id }) {
  const { open, opener } = usePage();
  const [limit, showMore] = useLimit();
  const found = useResource("memory", { space, id, limit });
  const detail = found.data?.detail;
  const panel = useRef();

  useLayoutEffect(() => {
    panel.current.focus();
    function closeOnEscape({ key }) {
      if (key === "Escape" && !document.querySelector("dialog")) open(null);
    }
    addEventListener("keydown", closeOnEscape);
    return () => {
      removeEventListener("keydown", closeOnEscape);
      if (panel.current.contains(document.activeElement)) queueMicrotask(giveFocusBack);
    };
  }, []);

  // It runs once the list is in view again, unless another memory has been opened.
  function giveFocusBack() {
    if (document.getElementById("memory")) return;
    const heir = opener.current?.isConnected ? opener.current : document.getElementById("list");
    heir?.focus({ preventScroll: true });
  }

  return html`
    <aside ref=${panel} id="memory" aria-label="Memory" tabindex="-1">
      <div class="top">
        <h2>${capitalised(detail?.card.kind ?? "memory")}</h2>
        <button onClick=${() => open(null)}>Close</button>
      </div>
      ${!found.data && html`<${Waiting} on=${found} />`}
      ${detail === null && html`<${Empty} title="It is no longer there">It has been forgotten.<//>`}
      ${detail && html`<${Contents} ...${detail} />`}
      ${detail?.more && html`<${More} onClick=${showMore} />`}
    </aside>`;
}

function Contents({ card, record, revision, shown, marks, links, history }) {
  const [editor, correct] = useEditor({ key: `memory ${keyOf(card)}`, card, text: record.text, revision });
  const version = ({ text, replaced }) => html`
    <li class="entry">
      <span class="note">until ${moment(replaced)}</span>
      <${Text} of=${text} kind="whole" />
    </li>`;
  return html`
    ${editor || html`<${Text} of=${record.text} kind="whole said" />`}
    <${Byline} card=${card} when=${moment(card.at)} />
    ${!editor && html`<${Choices} card=${card} correct=${correct} />`}
    ${shown && html`<${Shown} ...${shown} />`}
    <${Marks} card=${card} inForce=${marks} />
    ${links.length > 0 && html`<h3>Links</h3><div id="links"><${RelatedList} of=${links} /></div>`}
    ${history.length > 0 && html`<h3>History</h3><ul>${history.map(version)}</ul>`}
    <h3>Facts</h3>
    <${Facts} ...${record} />`;
}

// Only what would work.
function Choices({ card, correct }) {
  const { act, change, askToRemove } = usePage();
  const choice = (label, action, done) =>
    html`<${Action} does=${() => change(action, card, done)}>${label}<//>`;

  async function archive() {
    const target = { space: card.space, id: card.id };
    const { cards } = await get("derived", target);
    if (cards.some((each) => !each.archived)) askToRemove("archive", card);
    else await post("change", { ...target, action: "archive" });
  }

  return html`
    <div class="actions">
      ${canBeCorrected(card) && html`<button onClick=${correct}>Correct</button>`}
      ${
        card.pinned
          ? choice("Unpin", "unpin", "Unpinned.")
          : choice(card.expired ? "Pin to bring back" : "Pin", "pin", "Pinned. It will not fade or expire.")
      }
      ${card.archived && choice("Restore", "restore", "Restored.")}
      ${!card.archived && !card.expired && html`<${Action} does=${() => act(archive)}>Archive<//>`}
      <button class="danger" onClick=${() => askToRemove("forget", card)}>Forget…</button>
    </div>`;
}

function Shown({ text, tokens, was_recorded: wasRecorded, recalled }) {
  let note = null;
  if (text === "") note = "Its prompt had no memory in it.";
  else if (text === null && wasRecorded)
    note = "The exact text is gone: a part was changed, archived, forgotten or summarised.";
  else if (text === null && recalled.length)
    note = "The exact text was not recorded, only what was recalled.";
  else if (text === null) note = "Nothing is on record.";
  return html`
    <div id="was-shown">
      <h3>What it was shown${text && html`<span>${counted(tokens, "token")}</span>`}</h3>
      ${text ? html`<${PromptText} of=${text} />` : html`<p class="note">${note}</p>`}
      <${RelatedList} of=${recalled} />
    </div>`;
}

function Facts({ id, space, thread, layer, importance, weight, expires, metadata }) {
  const facts = {
    Id: id,
    Space: space,
    Thread: thread,
    Layer: layer,
    Importance: importance.toFixed(2),
    Weight: weight.toFixed(2),
    Expires: expires && moment(expires),
    Metadata: Object.keys(metadata).length > 0 && JSON.stringify(metadata, null, 1),
  };
  const row = ([name, value]) => value && html`<dt>${name}</dt><dd><bdi>${value}</bdi></dd>`;
  return html`<dl>${Object.entries(facts).map(row)}</dl>`;
}
