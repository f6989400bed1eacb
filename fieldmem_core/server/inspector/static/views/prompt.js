// The prompt that a question would get, and what it would leave out.

import { Empty, PromptText, Tag, Text, Waiting } from "../parts/basics.js";
import { Byline, Opener, RelatedList } from "../parts/cards.js";
import { ChangeList } from "../parts/change.js";
import { capitalised, counted, direction, moment, number, percent } from "../parts/format.js";
import { html } from "../preact.js";
import { keyOf, usePage } from "../state/page.js";

const RANKINGS = {
  field: "The match flows along the conversation",
  hybrid: "Meaning and keywords, with no flow",
  vector: "Cosine alone",
  paper: "Field-Theoretic Memory, as published",
};

export function Prompt({ preview }) {
  const { view, go, ranking } = usePage();
  if (!view.question) {
    return html`
      <${Empty} title="Ask a question">See what the model would be shown, and what is left out.<//>`;
  }
  const choice = ([name, title]) => html`
    <button title=${title} aria-pressed=${name === ranking} onClick=${() => go({ ranking: name })}>
      ${capitalised(name)}
    </button>`;
  return html`
    <div id="rankings" role="group" aria-label="Ranking">${Object.entries(RANKINGS).map(choice)}</div>
    <div aria-busy=${preview.isLoading}>
      ${preview.data ? html`<${Answer} ...${preview} />` : html`<${Waiting} on=${preview} />`}
    </div>`;
}

function Answer({ data, asked }) {
  const { space, agentRanking } = usePage();
  const { text, tokens, budget, shown, left_out: leftOut, usual, marks } = data;
  const agents = capitalised(agentRanking);
  const usualKeys = usual?.map(keyOf);

  function hit(found, place) {
    const was = usualKeys?.indexOf(keyOf(found.card)) ?? place;
    const moved = html`<${Tag}>${was < 0 ? `not shown by ${agents}` : `#${was + 1} in ${agents}`}<//>`;
    return html`
      <${Found} key=${keyOf(found.card)} found=${found} rank=${place + 1}>${was !== place && moved}<//>`;
  }

  const missed = (found) => html`<${Found} key=${keyOf(found.card)} found=${found} />`;
  const nothing = html`
    <p class="warning">
      No memory bears on this. The agent would be shown nothing${text && " but what every prompt has"}.
    </p>`;
  const prompt = html`
    <h2>The model is shown<span>${number(tokens)} of ${counted(budget, "token")}</span></h2>
    <${PromptText} of=${text} />`;
  const inForce = html`
    <div id="marks"><h2>Marks in force</h2><${ChangeList} of=${marks} space=${space} /></div>`;
  return html`
    ${asked.speaker && html`<p class="notice">As asked by <bdi>${asked.speaker}</bdi>.</p>`}
    ${asked.now && html`<p class="notice">From what had been said by ${moment(asked.now)}.</p>`}
    ${usual && html`<${Losses} usual=${usual} shown=${shown} ranking=${asked.ranking} />`}
    ${!shown.length && nothing}
    ${text && prompt}
    ${shown.length > 0 && html`<h2>Recalled for it</h2><ul id="shown">${shown.map(hit)}</ul>`}
    ${marks.length > 0 && inForce}
    ${leftOut.length > 0 && html`<h2>Left out</h2><ul id="left-out">${leftOut.map(missed)}</ul>`}`;
}

// What another ranking does to the agent's hits: where it puts the best, and which it drops.
function Losses({ usual, shown, ranking }) {
  const agents = capitalised(usePage().agentRanking);
  const shownKeys = shown.map(({ card }) => keyOf(card));
  const losses = usual.flatMap((card, was) => {
    const place = shownKeys.indexOf(keyOf(card));
    const name = was === 0 ? `${agents}'s best hit` : `${agents}'s #${was + 1}`;
    if (place < 0) return [{ relation: `${name} is lost`, card }];
    return was === 0 && place > 0 ? [{ relation: `${name} falls to #${place + 1}`, card }] : [];
  });
  return html`
    <div id="losses" class=${losses.length ? "warning" : "notice"}>
      ${capitalised(ranking)} is for comparison. The agent uses ${agents}.
      <${RelatedList} of=${losses} />
    </div>`;
}

function Found({ found, rank, children }) {
  const { card, passage, confidence, why, via, tokens, left_out_because: reason } = found;
  const pieces = passage.map(([text, isMatch]) => (isMatch ? html`<mark>${text}</mark>` : text));
  return html`
    <li>
      <${Opener} card=${card} kind="card hit">
        <span class="gauge" title="The chance that it helps">
          ${rank && html`<span class="rank">${rank}</span>`}
          ${confidence !== null && percent(confidence)}
        </span>
        <span class="text" dir=${direction(passage.map(([text]) => text).join(""))}>${pieces}</span>
        <span class="note">${reason ?? why}</span>
        ${via && !reason && html`<${Text} of=${via.text} kind="via short" />`}
        <${Byline} card=${card}>
          ${rank && html`<span>${tokens ? counted(tokens, "token") : "in the profile"}</span>`}
          ${children}
        <//>
      <//>
    </li>`;
}
