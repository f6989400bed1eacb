// The prompt that a question would get, and what it would leave out.

import { Empty, PromptText, Tag, Text, Waiting } from "../parts/basics.js";
import { Byline, Opener, RelatedList } from "../parts/cards.js";
import { ChangeList } from "../parts/change.js";
import { capitalised, counted, day, direction, number, percent } from "../parts/format.js";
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
    return html`<${Empty} title="Ask a question">See what the model would be shown, and what is left out.<//>`;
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
  const shownKeys = shown.map(({ card }) => keyOf(card));
  const lost = usual?.filter((card) => !shownKeys.includes(keyOf(card))) ?? [];

  function comparison(card, place) {
    const was = usualKeys?.indexOf(keyOf(card)) ?? place;
    if (was === place) return null;
    return html`<${Tag}>${was < 0 ? `not shown by ${agents}` : `#${was + 1} in ${agents}`}<//>`;
  }

  const hit = (found, place) => html`
    <${Found} key=${keyOf(found.card)} found=${found} rank=${place + 1}>${comparison(found.card, place)}<//>`;
  return html`
    ${usual && html`<p class="notice">This is for comparison. The agent uses ${agents}.</p>`}
    ${asked.now && html`<p class="notice">From what had been said by ${day(asked.now)}.</p>`}
    ${
      lost.length > 0 &&
      html`
        <div id="lost" class="warning">
          ${capitalised(asked.ranking)} loses ${counted(lost.length, "memory", "memories")} that ${agents} shows:
          <${RelatedList} of=${lost.map((card) => ({ relation: `#${usualKeys.indexOf(keyOf(card)) + 1} in ${agents}`, card }))} />
        </div>`
    }
    ${
      !shown.length &&
      html`<p class="warning">
        No memory bears on this. The agent would be shown nothing${text ? " but what every prompt has" : ""}.
      </p>`
    }
    ${text && html`<h2>The model is shown<span>${number(tokens)} of ${counted(budget, "token")}</span></h2><${PromptText} of=${text} />`}
    ${shown.length > 0 && html`<h2>Recalled for it</h2><ul id="shown">${shown.map(hit)}</ul>`}
    ${marks.length > 0 && html`<h2>Marks in force</h2><div id="marks"><${ChangeList} of=${marks} space=${space} /></div>`}
    ${
      leftOut.length > 0 &&
      html`
        <h2>Left out</h2>
        <ul id="left-out">${leftOut.map((found) => html`<${Found} key=${keyOf(found.card)} found=${found} />`)}</ul>`
    }`;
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
