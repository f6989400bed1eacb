// The three columns: the tabs' lists, the map, and the open memory.

import { Stage } from "../map/stage.js";
import { StrayDrafts } from "../parts/editor.js";
import { html, useRef } from "../preact.js";
import { keyOf, usePage } from "../state/page.js";
import { useRequest, useResource } from "../state/resource.js";
import { Knows } from "./knows.js";
import { Learned } from "./learned.js";
import { Memory } from "./memory.js";
import { Prompt } from "./prompt.js";
import { Timeline } from "./timeline.js";

// The map has a tab only where the window is too narrow to show it beside the lists.
const TABS = { knows: "Knows", prompt: "Prompt", learned: "Learned", timeline: "Timeline", map: "Map" };

export function Workspace() {
  const { space, view, showTab, overview, opened } = usePage();
  const { question, speaker, ranking, now } = view;
  const tab = Object.hasOwn(TABS, view.tab) ? view.tab : "knows";

  // Loading a large space keeps the server busy for seconds, so that waits until the glimpse is in.
  const first = useRef(overview.is_slow_to_load ? { space, speaker } : null).current;
  const glimpse = useRequest("glimpse", first);
  const preview = useResource(
    "preview",
    question && !glimpse.isLoading ? { question, speaker, ranking, now } : null,
  );

  const lists = {
    prompt: html`<${Prompt} preview=${preview} />`,
    learned: html`<${Learned} />`,
    timeline: html`<${Timeline} />`,
  };
  const tabButton = ([name, label]) => html`
    <button value=${name} aria-current=${name === tab} onClick=${() => showTab(name)}>${label}</button>`;
  return html`
    <main data-tab=${tab} class=${opened && "with-memory"}>
      <nav id="tabs" aria-label="Views">${Object.entries(TABS).map(tabButton)}</nav>
      <div id="side">
        <${StrayDrafts} />
        <section id="list" key=${tab} aria-label=${TABS[tab]} tabindex="0">
          ${lists[tab] ?? html`<${Knows} glimpse=${glimpse} />`}
        </section>
      </div>
      <${Stage} glimpse=${glimpse} preview=${preview} />
      ${opened && html`<${Memory} key=${keyOf(opened)} ...${opened} />`}
    </main>`;
}
