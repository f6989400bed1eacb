// The space's name, and the box for a question.

import { direction } from "../parts/format.js";
import { html, useEffect, useLayoutEffect, useRef, useState } from "../preact.js";
import { usePage } from "../state/page.js";
import { Spaces } from "./spaces.js";

const TYPING_PAUSE_MS = 300;

export const Logo = () =>
  html`<h1><img src="icon.svg" alt="" width="24" height="24" /><span>fieldmem</span></h1>`;

export function Header() {
  const { space } = usePage();
  const [isChoosing, setChoosing] = useState(false);
  return html`
    <header>
      <${Logo} />
      <button id="space" aria-haspopup="dialog" title=${space} onClick=${() => setChoosing(true)}>
        <span class="note">Space </span><bdi>${space}</bdi>
      </button>
      <${Question} />
      ${isChoosing && html`<${Spaces} onClose=${() => setChoosing(false)} />`}
    </header>`;
}

function Question() {
  const { view, go, showTab } = usePage();
  const [typed, setTyped] = useState(view.question);
  const box = useRef();
  const pause = useRef();

  function ask(text) {
    clearTimeout(pause.current);
    const question = text.trim();
    go({ question });
    if (question) showTab("prompt");
  }

  function type({ target: { value } }) {
    setTyped(value);
    clearTimeout(pause.current);
    pause.current = setTimeout(ask, TYPING_PAUSE_MS, value);
  }

  // The address changes the question too, as when going back.
  useLayoutEffect(
    () => setTyped((old) => (old.trim() === view.question ? old : view.question)),
    [view.question],
  );
  useEffect(() => {
    function jumpHere(event) {
      if (event.key !== "/" || event.target.closest("input, textarea, dialog")) return;
      event.preventDefault();
      box.current.focus();
    }
    addEventListener("keydown", jumpHere);
    return () => {
      removeEventListener("keydown", jumpHere);
      clearTimeout(pause.current);
    };
  }, []);

  return html`
    <input ref=${box} id="question" type="search" aria-label="Question" autocomplete="off"
      dir=${direction(typed)} placeholder="Ask, and see what the model is shown…" value=${typed}
      onInput=${type} onKeyDown=${(event) => event.key === "Enter" && ask(event.target.value)} />`;
}
