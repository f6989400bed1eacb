// The memories, newest first.

import { Empty, More, Text, Waiting } from "../parts/basics.js";
import { Byline, Opener } from "../parts/cards.js";
import { counted, day, hour } from "../parts/format.js";
import { html, useLayoutEffect, useState } from "../preact.js";
import { usePage } from "../state/page.js";
import { useLimit, useResource } from "../state/resource.js";

export function Timeline() {
  const { view, go } = usePage();
  return html`
    <label class="bar">
      Go to
      <input type="date" max="9998-01-01" value=${view.day}
        onChange=${(event) => go({ day: event.target.value })} />
    </label>
    <${Memories} key=${view.day} />`;
}

function Memories() {
  const { view } = usePage();
  const [limit, showMore] = useLimit();
  // What is stored after the list was opened waits behind a button, so that the list holds still.
  const [horizon, setHorizon] = useState(null);
  const timeline = useResource("timeline", { limit, horizon, now: view.now, day: view.day });
  useLayoutEffect(() => {
    if (timeline.data?.cards.length && !timeline.isLoading) setHorizon(timeline.data.horizon);
  }, [timeline.data]);
  if (!timeline.data) return html`<${Waiting} on=${timeline} />`;

  const { cards, more, newer } = timeline.data;
  const item = (card, place) => html`
    <li key=${card.id}>
      ${(place === 0 || day(card.at) !== day(cards[place - 1].at)) && html`<h2>${day(card.at)}</h2>`}
      <${Opener} card=${card}>
        <${Text} of=${card.text} kind="clamped" />
        <${Byline} card=${card} when=${hour(card.at)} />
      <//>
    </li>`;
  const showNew = html`
    <button class="solid" onClick=${() => setHorizon(null)}>
      Show ${counted(newer, "new memory", "new memories")}
    </button>`;
  return html`
    <div id="newer" role="status">${newer > 0 && showNew}</div>
    <ul>${cards.map(item)}</ul>
    ${!cards.length && html`<${Empty} title=${view.day || view.now ? "Nothing by then" : "Nothing yet"} />`}
    ${more && html`<${More} onClick=${showMore} />`}`;
}
