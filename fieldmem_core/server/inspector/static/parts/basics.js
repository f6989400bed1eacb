// The smallest parts of a view.

import { html, useLayoutEffect, useRef } from "../preact.js";
import { usePage } from "../state/page.js";
import { direction } from "./format.js";

const LINES_BEFORE = 3; // of the profile, which show that a prompt can be scrolled up

// A user's words, in their own direction.
export const Text = ({ of, kind = "" }) => html`<span class="text ${kind}" dir=${direction(of)}>${of}</span>`;

export const Tag = ({ tone = "", children }) => html`<span class="tag ${tone}">${children}</span>`;

export const Empty = ({ title, children }) => html`<p class="empty"><strong>${title}</strong>${children}</p>`;

export const More = ({ onClick }) => html`<button class="more" onClick=${onClick}>Show more</button>`;

// A button that changes something. A double click, or a press while it is at work, counts once.
export function Action({ does, kind, children, ...attributes }) {
  const isBusy = useRef(false);
  async function press({ detail: clicks }) {
    if (isBusy.current || clicks > 1) return;
    isBusy.current = true;
    try {
      await does();
    } finally {
      isBusy.current = false;
    }
  }
  return html`<button class=${kind} onClick=${press} ...${attributes}>${children}</button>`;
}

// In place of a resource that has no data.
export function Waiting({ on }) {
  const { retry } = usePage();
  if (!on.error) return html`<p class="empty waiting">Reading…</p>`;
  return html`
    <div role="alert">
      <${Empty} title="That did not work">${on.error.message}<//>
      <button class="more" onClick=${retry}>Try again</button>
    </div>`;
}

// Text as a model gets it. It opens at what was recalled, since the profile is the same in every prompt.
export function PromptText({ of }) {
  const box = useRef();
  const lines = of.split("\n");
  useLayoutEffect(() => {
    box.current.scrollTop = box.current.children[lines.indexOf("<memories>") - LINES_BEFORE]?.offsetTop ?? 0;
  }, [of]);
  const line = (text) =>
    html`<span class=${/^<.*>$/.test(text) && "markup"} dir=${direction(text)}>${text}${"\n"}</span>`;
  return html`<pre ref=${box} class="prompt" tabindex="0">${lines.map(line)}</pre>`;
}

// It is open for as long as it is rendered.
export function Dialog({ title, onClose, children }) {
  const element = useRef();
  useLayoutEffect(() => {
    const dialog = element.current;
    dialog.showModal();
    return () => dialog.close(); // which gives the focus back
  }, []);
  return html`
    <dialog ref=${element} aria-label=${title} onClose=${onClose}>
      <h2>${title}</h2>
      ${children}
    </dialog>`;
}
