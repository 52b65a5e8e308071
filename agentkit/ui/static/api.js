// The client of the server's JSON API.

const token = new URLSearchParams(location.search).get("token");

function throwNetworkError(error) {
  if (error.name === "AbortError") throw error;
  throw new Error("Cannot reach the server. Start `agentkit ui` again, and open the address that it prints.");
}

async function sendRequest(path, options) {
  const headers = { Authorization: `Bearer ${token}` };
  const response = await fetch(`/api/${path}`, { headers, ...options }).catch(throwNetworkError);
  if (!response.ok) throw new Error(await response.text());
  return response;
}

export const getJson = async (path) => (await sendRequest(path)).json();

export const postJson = async (path, body = {}) =>
  (await sendRequest(path, { method: "POST", body: JSON.stringify(body) })).json();

export async function* readJsonLines(path, signal) {
  const reader = (await sendRequest(path, { signal })).body.pipeThrough(new TextDecoderStream()).getReader();
  let partialLine = "";
  for (;;) {
    const { done, value } = await reader.read().catch(throwNetworkError);
    if (done) return;
    const lines = value.split("\n");
    lines[0] = partialLine + lines[0];
    partialLine = lines.pop();
    for (const line of lines) yield JSON.parse(line);
  }
}
