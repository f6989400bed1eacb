// Correcting a memory, or one statement in it.

import { html, useLayoutEffect, useRef } from "../preact.js";
import { post } from "../state/api.js";
import { keyOf, usePage } from "../state/page.js";
import { useResource } from "../state/resource.js";
import { Action, Text } from "./basics.js";
import { direction } from "./format.js";

// The text of a skill or an episode is made from its steps.
export const canBeCorrected = ({ kind }) => kind !== "skill" && kind !== "episode";

// `target` has a `key` for the draft, the memory's `card` and `revision`, the `text` as it stands, and for a
// statement its `span`. Gives the editor if there is a draft, and a function that begins one.
export function useEditor(target) {
  const { drafts, view } = usePage();
  const { key, card, text, revision } = target;
  const begin = () =>
    drafts.begin(key, { text, original: text, revision, memory: keyOf(card), view, isNew: true });
  return [key in drafts.all && html`<${Editor} target=${target} />`, begin];
}

function Editor({ target }) {
  const { drafts, act } = usePage();
  const { key, card, text, revision, span } = target;
  const draft = drafts.all[key];
  const box = useRef();
  const derived = useResource("derived", { space: card.space, id: card.id }).data?.cards ?? [];
  const isOvertaken = draft.revision !== revision && draft.original !== text;

  useLayoutEffect(() => {
    if (draft.isNew) box.current.focus();
    drafts.change(key, { isShown: true, isNew: false });
    return () => drafts.change(key, { isShown: false });
  }, [key]);

  async function save() {
    await post("correct", { space: card.space, id: card.id, text: draft.text, revision, span });
    drafts.drop(key);
  }

  function leaveOnEscape(event) {
    if (event.key !== "Escape" || draft.text !== draft.original) return;
    event.stopPropagation();
    drafts.drop(key);
  }

  return html`
    <div class="editor" onKeyDown=${leaveOnEscape}>
      <textarea ref=${box} aria-label="Text" dir=${direction(draft.text)} value=${draft.text}
        onInput=${(event) => drafts.change(key, { text: event.target.value })} />
      ${
        isOvertaken &&
        html`
          <div class="warning" role="alert">
            It was changed while you were typing, to:
            <${Text} of=${text} />
          </div>`
      }
      ${
        derived.length > 0 &&
        html`
          <div class="warning">
            Saving deletes what was written from it:
            <ul>${derived.map((each) => html`<li><${Text} of=${each.text} kind="short" /></li>`)}</ul>
          </div>`
      }
      <div class="actions">
        <${Action} kind="solid" does=${() => act(save, "Corrected. The history keeps what it was.")}>
          ${isOvertaken ? "Save over it" : "Save"}
        <//>
        <button onClick=${() => drafts.drop(key)}>Cancel</button>
      </div>
    </div>`;
}

// The drafts whose editors are out of sight.
export function StrayDrafts() {
  const { drafts, go } = usePage();
  const item = ([key, draft]) => html`
    <li key=${key}>
      <div>
        <span class="note">Your correction is not saved yet</span>
        <${Text} of=${draft.text} kind="short" />
      </div>
      <button onClick=${() => go(draft.view)}>Resume</button>
      <button onClick=${() => drafts.drop(key)}>Discard</button>
    </li>`;
  const stray = drafts.unsaved.filter(([, draft]) => !draft.isShown);
  return stray.length > 0 && html`<ul id="drafts">${stray.map(item)}</ul>`;
}
