// What it learned: corrections, repairs, skills and lessons, and the ledger of those that were tested.

import { Action, Empty, More, Tag, Text, Waiting } from "../parts/basics.js";
import { Byline, Opener, RelatedList } from "../parts/cards.js";
import { ChangeList } from "../parts/change.js";
import { counted, day, percent } from "../parts/format.js";
import { html } from "../preact.js";
import { usePage } from "../state/page.js";
import { useLimit, useResource } from "../state/resource.js";
import { Trials, Verdict } from "./verdict.js";

const ADJUSTMENTS = {
  amplify: "gained weight",
  demote: "lost weight",
  conflict: "lost to a lesson that says otherwise",
  merge: "was merged into a like lesson",
  archive: "was archived as harmful",
};

export function Learned() {
  const { space } = usePage();
  const [limit, showMore] = useLimit();
  const learned = useResource("learned", { limit });
  if (!learned.data) return html`<${Waiting} on=${learned} />`;

  const { corrections, repairs, skills, lessons, ledger, more } = learned.data;
  const changes = (all) => html`<${ChangeList} of=${all} space=${space} />`;
  const advice = (all) =>
    html`<ul>${all.map((each) => html`<${Advice} key=${each.card.id} ...${each} />`)}</ul>`;
  const verdicts = (all) =>
    html`<ul>${all.map((each) => html`<${Verdict} key=${each.id} ...${each} />`)}</ul>`;
  const sections = [
    ["corrections", "Corrections in the chat", corrections, changes],
    ["lessons", "Lessons", lessons, advice],
    ["skills", "Skills", skills, advice],
    ["repairs", "Repairs from feedback", repairs, changes],
    ["ledger", "Ledger of tested lessons", ledger, verdicts],
  ].filter(([, , members]) => members.length);
  const section = ([id, title, members, list]) => html`
    <div key=${id} id=${id}><h2>${title}</h2>${list(members)}</div>`;
  if (!sections.length) {
    return html`<${Empty} title="Nothing is learned yet">
      It learns from a user's corrections, from tool calls that fail or work, and from your marks.
    <//>`;
  }
  return html`
    ${sections.map(section)}
    ${more && html`<${More} onClick=${showMore} />`}`;
}

function Advice({ card, skill, weight, evidence, adjustments, verdict }) {
  const { change } = usePage();
  const undo = card.archived
    ? html`<${Action} does=${() => change("restore", card, "Restored.")}>Restore<//>`
    : html`<${Action} does=${() => change("archive", card, "Archived. It is no longer offered.")}>Undo<//>`;
  return html`
    <li class="entry advice">
      <${Opener} card=${card} kind="plain"><${Text} of=${skill?.task ?? card.text} kind="strong" /><//>
      ${skill && html`<${Steps} ...${skill} />`}
      <${RelatedList} of=${evidence} />
      <ul>${adjustments.map((each) => html`<${Adjustment} key=${each.id} ...${each} />`)}</ul>
      ${verdict && html`<${Trials} id=${verdict} summary="How it was tested" />`}
      <div class="foot">
        <${Byline} card=${card}>${weight !== 1 && html`<span>weight ${weight.toFixed(2)}</span>`}<//>
        ${!card.expired && undo}
      </div>
    </li>`;
}

function Steps({ steps, cautions, episodes, success_rate: successRate }) {
  return html`
    <ol>${steps.map((step) => html`<li><${Text} of=${step} /></li>`)}</ol>
    ${cautions.map((caution) => html`<${Text} of=${caution} kind="via" />`)}
    <span class="note">
      From ${counted(episodes.length, "episode")}
      ${successRate !== null && `; works in ${percent(successRate)} of others`}
    </span>`;
}

function Adjustment({ id, at, action, undone }) {
  const { space, change } = usePage();
  const undo = html`<${Action} does=${() => change("undo", { space, id }, "Undone.")}>Undo this<//>`;
  return html`
    <li class="foot">
      <span class="note">On ${day(at)} it ${ADJUSTMENTS[action]}</span>
      ${undone ? html`<${Tag}>undone<//>` : undo}
    </li>`;
}
