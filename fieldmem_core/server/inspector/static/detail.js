// One memory: its facts, links and history, and the ways to correct it.

import { change, get } from "./api.js";
import { byline, linkCard } from "./cards.js";
import { button, byId, make, toast } from "./dom.js";
import { day, hour } from "./format.js";
import { paged } from "./paging.js";

export async function detail({ space, id }, state, { open, changed }) {
  const [{ record, history }, links] = await Promise.all([
    get("memory", { space, id }),
    paged("links", { space, id }, (link) => linkCard(link, open), make("span.why", "None.")),
  ]);

  async function act(action, said, more) {
    const { repair } = await change({ space, id, action, ...more });
    toast(said, { undo: repair && (() => act("undo", "Taken back.", { id: repair })) });
    await changed(action === "forget");
  }

  const does = (label, action, said) => button("button", () => act(action, said), label);
  const text = make("p.whole", record.text);
  const body = make("div", text, byline(record, `${day(record.at)}, ${hour(record.at)}`));
  const actions = make(
    "div.actions",
    button("button", () => edit(record, [text, actions], act), "Correct"),
    record.pinned ? does("Unpin", "unpin", "Unpinned.") : does("Pin", "pin", "Pinned. It will not fade."),
    record.archived ? does("Restore", "restore", "Restored.") : does("Archive", "archive", "Archived."),
    button("button.danger", () => confirm(record, act), "Forget…"),
  );
  return make(
    "div",
    make("div.top", make("h3", "Memory"), button("button", () => open(null), "Close")),
    body,
    actions,
    make("h3", "For this question"),
    marks(record, state, act),
    make("h3", "Links"),
    links,
    make("h3", "History"),
    history.length ? history.map(revision) : make("span.why", "Never changed."),
    make("h3", "Facts"),
    facts(record),
  );
}

function marks(record, { query: question, space }, act) {
  if (record.space !== space) return make("span.why", `It flows in from ${record.space}. Mark it there.`);
  if (!question) return make("span.why", "Ask a question to mark it helpful or harmful.");
  const mark = (label, action, said) => button("button", () => act(action, said, { question }), label);
  return make(
    "div.actions",
    mark("Helpful", "helpful", "It will be recalled for questions like this."),
    mark("Harmful", "harmful", "It will be left out for questions like this."),
  );
}

function edit(record, [text, actions], act) {
  const box = Object.assign(make("textarea"), { value: record.text, ariaLabel: "Text" });
  const save = () => act("correct", "Corrected. The history keeps what it was.", { text: box.value });
  const cancel = () => {
    box.replaceWith(text);
    choices.replaceWith(actions);
  };
  const choices = make("div.actions", button("button.solid", save, "Save"), button("button", cancel, "Cancel"));
  text.replaceWith(box);
  actions.replaceWith(choices);
  box.focus();
}

function confirm(record, act) {
  const dialog = byId("confirm");
  byId("doomed").textContent = record.text;
  byId("cascade").checked = false;
  byId("keep").onclick = () => dialog.close();
  byId("forget").onclick = () => {
    dialog.close();
    return act("forget", "Forgotten.", { cascade: byId("cascade").checked });
  };
  dialog.onclose = () => dialog.open || byId("doomed").replaceChildren();
  dialog.showModal();
}

const revision = ({ text, replaced }) => make("div.card", make("span.why", `until ${day(replaced)}`), text);

function facts(record) {
  const rows = {
    Id: record.id,
    Space: record.space,
    Thread: record.thread,
    Layer: record.layer,
    Importance: record.importance.toFixed(2),
    Weight: record.weight.toFixed(2),
    Expires: record.expires && day(record.expires),
    Metadata: Object.keys(record.metadata).length && JSON.stringify(record.metadata, null, 1),
  };
  return make("dl", Object.entries(rows).flatMap(([name, value]) => value && [make("dt", name), make("dd", value)]));
}
