// Requests to the server, with the token.

const given = new URLSearchParams(location.hash.slice(1)).get("token");
if (given) {
  // Out of the address bar, where a screenshot would show it, but kept for a reload.
  sessionStorage.setItem("token", given);
  history.replaceState(null, "", "/");
}
addEventListener("hashchange", () => location.reload());

async function request(path, options) {
  const headers = { Authorization: `Bearer ${sessionStorage.getItem("token")}`, "Content-Type": "application/json" };
  const response = await fetch(`/api/${path}`, { ...options, headers }).catch((cause) => {
    throw new Error("The inspector does not answer. Is fieldmem ui still running?", { cause });
  });
  if (response.ok) return response.json();
  const explained = response.headers.get("Content-Type") === "application/json";
  throw new Error(explained ? (await response.json()).error : "The request failed. The terminal says why.");
}

export function get(path, values = {}) {
  return request(`${path}?${new URLSearchParams(Object.entries(values).filter(([, value]) => value))}`);
}

export const change = (values) => request("change", { method: "POST", body: JSON.stringify(values) });
