// What it knows: the profile, and the statements that are not in it.

import { Action, Empty, More, Tag, Text, Waiting } from "../parts/basics.js";
import { Opener } from "../parts/cards.js";
import { canBeCorrected, useEditor } from "../parts/editor.js";
import { counted, day, number } from "../parts/format.js";
import { html } from "../preact.js";
import { keyOf, usePage } from "../state/page.js";
import { useLimit, useResource } from "../state/resource.js";

const isSetAside = ({ statement, is_outdated }) =>
  statement.dismissed || statement.replaced_by || is_outdated;

export function Knows({ glimpse }) {
  const { view, overview } = usePage();
  const [limit, showMore] = useLimit();
  const whole = useResource("knowledge", glimpse.isLoading ? null : { speaker: view.speaker, limit });
  const known = whole.data ?? (whole.error ? null : glimpse.data?.knowledge);
  if (!known) return html`<${Waiting} on=${whole} />`;

  const { profile, others, blocks, tokens } = known;
  const sections = [
    ["In every prompt", counted(tokens, "token"), profile],
    ["Recalled when a request needs it", "", others.filter((each) => !isSetAside(each))],
    ["Replaced or dismissed", "", others.filter(isSetAside)],
  ];
  // One list for all sections, so that a statement that moves to another keeps its element and the focus.
  const items = sections.flatMap(([title, aside, members]) => [
    members.length > 0 && html`<li key=${title}><h2>${title}<span>${aside}</span></h2></li>`,
    ...members.map((each) => html`<${Statement} key=${each.statement.id} known=${each} />`),
  ]);
  const firstLook = html`
    <p id="first-look" class="notice">A first look, while all ${number(overview.total)} memories load.</p>`;
  const isEmpty = !profile.length && !others.length;
  return html`
    ${!whole.data && firstLook}
    ${known.is_reading && html`<p class="notice">Some memories are still to be read, so more may appear.</p>`}
    ${known.speakers.length > 1 && html`<${Speakers} names=${known.speakers} />`}
    <ul>${items}</ul>
    ${known.more && html`<${More} onClick=${showMore} />`}
    ${
      isEmpty &&
      html`<${Empty} title="Nothing is known yet">
        What a user says that will still matter later appears here. Bring a history with fieldmem import.
      <//>`
    }
    <${Blocks} of=${Object.entries(blocks)} />`;
}

function Speakers({ names }) {
  const { view, go } = usePage();
  return html`
    <label class="bar">
      Of
      <select value=${view.speaker} onChange=${(event) => go({ speaker: event.target.value })}>
        <option value="">everyone</option>
        ${names.map((name) => html`<option value=${name}>${name}</option>`)}
      </select>
    </label>`;
}

function Blocks({ of }) {
  const item = ([name, text]) => html`
    <li key=${name} class="entry"><${Text} of=${name} kind="note" /><${Text} of=${text} kind="whole" /></li>`;
  return of.length > 0 && html`<h2>Core blocks</h2><ul>${of.map(item)}</ul>`;
}

function Statement({ known }) {
  const { statement, source, words, span, revision, replaced, is_outdated } = known;
  const target = { space: source.space, id: statement.id };
  const [editor, correct] = useEditor({
    key: `statement ${keyOf(target)}`,
    card: source,
    text: words,
    revision,
    span,
  });
  const isWhole = statement.id === source.id;
  const earlier = ({ text, card, is_sure }) => html`
    <${Opener} key=${card.id} card=${card} kind="quote replaced">
      <span class="note">${is_sure ? "replaced" : "probably replaced"}, from ${day(card.at)}</span>
      <${Text} of=${text} kind="short" />
    <//>`;
  return html`
    <li class="entry statement ${isSetAside(known) ? "aside" : ""}">
      ${statement.question && html`<${Text} of=${statement.question} kind="note" />`}
      ${editor || html`<${Text} of=${statement.text} kind="said" />`}
      ${replaced.map(earlier)}
      <div class="foot">
        <span class="meta">
          ${!isWhole && html`<${Tag} tone=${statement.kind}>${statement.kind}<//>`}
          ${statement.pinned && html`<${Tag} tone="good">pinned<//>`}
          ${statement.dismissed && html`<${Tag}>dismissed<//>`}
          ${statement.replaced_by && html`<${Tag} tone="bad">replaced<//>`}
          ${is_outdated && !statement.replaced_by && html`<${Tag} tone="bad">probably replaced<//>`}
          ${source.private && html`<${Tag}>private<//>`}
          <${Opener} card=${source} kind="source">
            <span class="unseen">Source: </span>
            ${statement.speaker && html`<bdi>${statement.speaker}</bdi>, `}${day(statement.at)}
          <//>
        </span>
        ${!editor && html`<${Choices} known=${known} target=${target} correct=${correct} />`}
      </div>
    </li>`;
}

function Choices({ known: { statement, source, is_outdated }, target, correct }) {
  const { change, askToRemove } = usePage();
  const choice = (label, action, done) =>
    html`<${Action} does=${() => change(action, target, done)}>${label}<//>`;

  function standing() {
    if (statement.id === source.id) return null; // a pinned memory, which only unpinning takes out
    if (statement.dismissed) return choice("Bring back", "undo", "Brought back.");
    // A memory that another has superseded as a whole comes back by undoing that correction.
    if (is_outdated && !source.superseded) return choice("Still holds", "undo", "It stands again.");
    return choice("Dismiss", "dismiss", "Dismissed. Its message can still be recalled.");
  }

  return html`
    <span class="choices">
      ${canBeCorrected(source) && html`<button onClick=${correct}>Correct</button>`}
      ${statement.pinned ? choice("Unpin", "unpin", "Unpinned.") : choice("Pin", "pin", "Pinned.")}
      ${standing()}
      <button class="danger" onClick=${() => askToRemove("forget", source)}>Forget…</button>
    </span>`;
}
