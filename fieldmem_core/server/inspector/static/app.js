// The frame of the page, and what all of its parts share.

import { Empty, Waiting } from "./parts/basics.js";
import { setZone } from "./parts/format.js";
import { Toast } from "./parts/toast.js";
import { html, useLayoutEffect, useRef, useState } from "./preact.js";
import { useAddress } from "./state/address.js";
import { post } from "./state/api.js";
import { useDrafts } from "./state/drafts.js";
import { useOverview } from "./state/overview.js";
import { Page } from "./state/page.js";
import { useRequest } from "./state/resource.js";
import { Header, Logo } from "./views/header.js";
import { Removal } from "./views/removal.js";
import { Workspace } from "./views/workspace.js";

export function App() {
  const [view, go] = useAddress();
  const drafts = useDrafts();
  const { data: start, error } = useRequest("start", {});
  useLayoutEffect(() => {
    if (start && !view.space) go({ space: start.space });
  }, [start, view.space]);
  if (!start) {
    return html`
      <header><${Logo} /></header>
      <main>${error && html`<${Empty} title="The inspector cannot open">${error.message}<//>`}</main>`;
  }
  const space = view.space || start.space;
  return html`
    <${OpenSpace} key=${space} space=${space} view=${view} go=${go} drafts=${drafts}
      agentRanking=${start.ranking} />`;
}

function OpenSpace({ space, view, go, drafts, agentRanking }) {
  const [overview, look] = useOverview(space);
  const [retries, setRetries] = useState(0);
  const [toast, setToast] = useState(null);
  const [removal, setRemoval] = useState(null);
  const opener = useRef(null);
  if (overview.data) setZone(overview.data.zone);

  // Makes a change, says how it went, and has the page catch up.
  async function act(work, done) {
    try {
      await work();
      setToast(done && { text: done });
    } catch (error) {
      setToast({ text: error.message, hasFailed: true });
    }
    look();
  }

  function open(card) {
    if (card && !document.activeElement.closest("#memory")) opener.current = document.activeElement;
    go({ memory: card?.id ?? "", from: card && card.space !== space ? card.space : "" });
  }

  // In a narrow window the open memory takes the lists' place, so there it makes way.
  function showTab(tab) {
    const panel = document.getElementById("memory");
    const isInTheWay = panel?.offsetLeft === 0;
    go(isInTheWay ? { tab, memory: "", from: "" } : { tab });
  }

  const page = {
    space,
    view,
    go,
    showTab,
    drafts,
    agentRanking,
    ranking: view.ranking || agentRanking,
    overview: overview.data,
    stamp: `${overview.data?.version}/${retries}`,
    retry: () => setRetries(retries + 1),
    opened: view.memory ? { space: view.from || space, id: view.memory } : null,
    open,
    opener,
    act,
    change: (action, target, done) =>
      act(() => post("change", { space: target.space, id: target.id, action }), done),
    askToRemove: (how, card) => setRemoval({ how, card }),
  };
  return html`
    <${Page.Provider} value=${page}>
      <${Header} />
      ${overview.data && overview.error && html`<p id="outage" role="alert">${overview.error.message}</p>`}
      ${overview.data ? html`<${Workspace} />` : html`<main><${Waiting} on=${overview} /></main>`}
      ${removal && html`<${Removal} ...${removal} onClose=${() => setRemoval(null)} />`}
      <${Toast} of=${toast} onGone=${() => setToast(null)} />
    <//>`;
}
