// Choosing a space.

import { Dialog, Empty, More, Text, Waiting } from "../parts/basics.js";
import { html, useState } from "../preact.js";
import { NO_VIEW } from "../state/address.js";
import { usePage } from "../state/page.js";
import { useLimit, useRequest } from "../state/resource.js";

export function Spaces({ onClose }) {
  const { space, view, go, stamp } = usePage();
  const [search, setSearch] = useState("");
  const [limit, showMore] = useLimit();
  const found = useRequest("spaces", { search, limit }, stamp);
  const names = found.data?.names ?? [];

  function choose(name) {
    onClose();
    go({ ...NO_VIEW, space: name, tab: view.tab, question: view.question, ranking: view.ranking });
  }

  function chooseFirstOnEnter(event) {
    if (event.key !== "Enter" || found.isLoading || !names.length) return;
    event.preventDefault(); // or the key would also press the button that gets the focus back
    choose(names[0]);
  }

  const item = (name) => html`
    <li key=${name}>
      <button class="card" aria-current=${name === space} onClick=${() => choose(name)}>
        <${Text} of=${name} />
      </button>
    </li>`;
  return html`
    <${Dialog} title="Open a space" onClose=${onClose}>
      <input type="text" aria-label="Search the spaces" placeholder="Search…" autofocus value=${search}
        onInput=${(event) => setSearch(event.target.value)} onKeyDown=${chooseFirstOnEnter} />
      <div class="scrolling">
        <ul>${names.map(item)}</ul>
        ${!found.data && html`<${Waiting} on=${found} />`}
        ${found.data && !names.length && html`<${Empty} title="No space matches" />`}
        ${found.data?.more && html`<${More} onClick=${showMore} />`}
      </div>
      <div class="actions"><button onClick=${onClose}>Cancel</button></div>
    <//>`;
}
