// Keeping the keyboard's place when the focused element is moved or removed.

// The focus then goes back to it, or else into the nearest element around it that is still there.
export function keepFocus() {
  let path = []; // the focused element, and then those around it

  addEventListener("focusin", (event) => {
    path = event.composedPath().filter((each) => each instanceof HTMLElement);
  });
  addEventListener("pointerdown", () => {
    path = [];
  });

  new MutationObserver(() => {
    if (document.activeElement !== document.body) return;
    const [focused, ...around] = path;
    const place = around.find((each) => each.isConnected && each.matches("li, [tabindex]"));
    let heir = place?.matches("li") ? place.querySelector("button") : place;
    if (focused?.isConnected) heir = focused;
    heir?.focus({ preventScroll: true });
  }).observe(document.body, { childList: true, subtree: true });
}
