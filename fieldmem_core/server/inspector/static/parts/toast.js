// Saying how a change went.

import { html, useEffect } from "../preact.js";

const SHOWN_MS = 5000;

// A failure stays until it is dismissed.
export function Toast({ of, onGone }) {
  useEffect(() => {
    if (!of || of.hasFailed) return undefined;
    const timer = setTimeout(onGone, SHOWN_MS);
    return () => clearTimeout(timer);
  }, [of]);
  const dismiss = of?.hasFailed && html`<button onClick=${onGone}>OK</button>`;
  return html`
    <div id="toast" role="status">
      ${of && html`<p class=${of.hasFailed && "failed"}>${of.text}${dismiss}</p>`}
    </div>`;
}
