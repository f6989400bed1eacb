// A memory in a list.

import { html } from "../preact.js";
import { keyOf, usePage } from "../state/page.js";
import { Tag, Text } from "./basics.js";
import { day } from "./format.js";

export function Byline({ card, when = day(card.at), children }) {
  const { space } = usePage();
  return html`
    <span class="meta">
      <span>${card.author && html`<bdi>${card.author}</bdi> · `}${when}</span>
      ${!["memory", "reply"].includes(card.kind) && html`<${Tag}>${card.kind}<//>`}
      ${card.space !== space && html`<${Tag}>from <bdi>${card.space}</bdi><//>`}
      ${card.pinned && html`<${Tag} tone="good">pinned<//>`}
      ${card.archived && html`<${Tag}>archived<//>`}
      ${card.expired && html`<${Tag} tone="bad">expired<//>`}
      ${card.superseded && html`<${Tag} tone="bad">superseded<//>`}
      ${card.private && html`<${Tag}>private<//>`}
      ${!card.verified && html`<${Tag}>unverified<//>`}
      ${children}
    </span>`;
}

// A button that opens the memory.
export function Opener({ card, kind = "card", children }) {
  const { open, opened } = usePage();
  const isOpen = opened !== null && keyOf(opened) === keyOf(card);
  return html`<button class=${kind} aria-current=${isOpen} onClick=${() => open(card)}>${children}</button>`;
}

// Memories under what they are to something else.
export function RelatedList({ of }) {
  const item = ({ relation, card }, place) => html`
    <li key=${keyOf(card)}>
      ${relation !== of[place - 1]?.relation && html`<span class="note">${relation}</span>`}
      <${Opener} card=${card} kind="quote"><${Text} of=${card.text} kind="short" /><//>
    </li>`;
  return of.length > 0 && html`<ul class="related">${of.map(item)}</ul>`;
}
