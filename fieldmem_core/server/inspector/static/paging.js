// A list that is fetched a page at a time.

import { get } from "./api.js";
import { button, make } from "./dom.js";

export async function paged(path, values, render, nothing, offset = 0) {
  const { items, more } = await get(path, { ...values, offset });
  if (!items.length && !offset) return nothing;
  const showMore = async () => {
    next.disabled = true;
    try {
      next.replaceWith(await paged(path, values, render, nothing, offset + items.length));
    } finally {
      next.disabled = false;
    }
  };
  const next = button("button.more", showMore, "Show more");
  return make("div", items.flatMap(render), more && next);
}
