// Keeps a page current. It fetches the page again, and patches each element that has an id and
// `data-live`. The attribute's value is the seconds between fetches, and 2 if it is empty.

const live = { holds: 0, edition: 0, version: "", timer: 0 };

/** Changes only what differs, so that focus, scrolling and open details stay as they are. */
function patch(old, fresh) {
  if (old.isEqualNode(fresh)) return;
  if (old.nodeName !== fresh.nodeName || old.id !== fresh.id || !old.attributes) {
    old.replaceWith(fresh);
    return;
  }
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (name === "open" || value === old.getAttribute(name)) continue;
    if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
  // A child with an id keeps its element when others come or go before it.
  const idsIn = (parent) => new Set([...parent.children].map((child) => child.id));
  const [oldIds, freshIds] = [idsIn(old), idsIn(fresh)];
  [...old.children].filter((child) => child.id && !freshIds.has(child.id)).forEach((child) => child.remove());
  const olds = [...old.childNodes];
  let at = 0;
  for (const child of [...fresh.childNodes]) {
    if (olds[at] && (!child.id || oldIds.has(child.id))) patch(olds[at++], child);
    else old.insertBefore(child, olds[at] ?? null);
  }
  olds.slice(at).forEach((child) => child.remove());
}

function parse(html) {
  return new DOMParser().parseFromString(html, "text/html");
}

function show(fresh) {
  const regions = (page) => [...page.querySelectorAll("[data-live]")];
  const ids = (page) => regions(page).map((region) => region.id).join();
  // It has become another page, as an empty overview does with its first node.
  if (ids(document) !== ids(fresh)) document.querySelector("main").replaceWith(fresh.querySelector("main"));
  else for (const region of regions(fresh)) patch(document.getElementById(region.id), region);
  document.title = fresh.title;
  document.dispatchEvent(new Event("refreshed"));
}

/** `fault` is null while all is well, "" if the monitor gave no answer, or else what it said. */
function warn(fault) {
  document.getElementById("offline").hidden = fault === null;
  document.getElementById("unreached").hidden = Boolean(fault);
  document.getElementById("refused").hidden = !fault;
  document.getElementById("answer").textContent = fault;
}

async function refresh() {
  const region = document.querySelector("[data-live]");
  if (!region) return;
  const edition = ++live.edition;
  clearTimeout(live.timer);
  let fault = null;
  try {
    if (document.hidden || live.holds) return;
    const headers = live.version ? { "If-None-Match": live.version } : {};
    const answer = await fetch(location.href, { headers, signal: AbortSignal.timeout(15000) });
    // The sign-in has ended, or what the page shows is gone.
    if (answer.redirected || [401, 404].includes(answer.status)) return location.reload();
    if (answer.status === 304) return;
    const fresh = parse(await answer.text());
    // A 400 is a whole page too, which says what is wrong with the address.
    const isPage = (answer.ok || answer.status === 400) && fresh.getElementById("offline");
    if (!isPage) {
      fault = fresh.getElementById("reason")?.textContent ?? `${answer.status} ${answer.statusText}`;
    } else if (edition === live.edition && !live.holds) {
      live.version = answer.headers.get("ETag");
      show(fresh);
    }
  } catch {
    fault = "";
  } finally {
    if (edition === live.edition) {
      if (!document.hidden && !live.holds) warn(fault);
      live.timer = setTimeout(refresh, 1000 * (region.dataset.live || 2));
    }
  }
}

/** Stops updates until the function that it returns is called. */
function holdUpdates() {
  live.holds++;
  return () => {
    live.holds--;
    live.version = "";
    refresh();
  };
}

function toast(text) {
  const element = document.getElementById("toast");
  element.textContent = text;
  element.hidden = false;
  setTimeout(() => (element.hidden = true), 8000);
}

document.addEventListener("visibilitychange", refresh);
live.timer = setTimeout(refresh, 1000 * (document.querySelector("[data-live]")?.dataset.live || 2));
