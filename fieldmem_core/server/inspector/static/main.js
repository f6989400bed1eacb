// The inspector's page: Preact components, written with htm's templates.
//
// app.js    The frame of the page, and what all of its parts share.
// views/    A file for each tab, for the memory's panel, and for each dialog.
// map/      The map and its slider.
// parts/    What several views are made of.
// state/    Requests, the address, drafts and the keyboard's focus.
//
// A string in a template always becomes a text node, so stored text can never become markup.

import { App } from "./app.js";
import { html, render } from "./preact.js";
import { keepFocus } from "./state/focus.js";

keepFocus();
render(html`<${App} />`, document.body);
