// Shows pushes, also while the page is closed, and carries out their buttons. It caches and intercepts nothing.

const home = new URL(self.location.pathname.includes("/static/") ? "../../" : "./", self.location);

self.addEventListener("install", () => self.skipWaiting());

self.addEventListener("push", (event) => event.waitUntil(show(event.data.json())));

self.addEventListener("notificationclick", (event) => {
  event.notification.close();
  const push = event.notification.data;
  event.waitUntil(event.action ? answer(push, Number(event.action)) : openPage(push));
});

self.addEventListener("pushsubscriptionchange", (event) => {
  const renewed = event.newSubscription ?? self.registration.pushManager.subscribe(event.oldSubscription.options);
  event.waitUntil(Promise.resolve(renewed).then((subscription) => post("channels", { kind: "webpush", subscription })));
});

function show(push) {
  return self.registration.showNotification(push.title, {
    body: push.body,
    tag: push.turn_id,
    icon: new URL("static/icon-192.png", home).href,
    data: push,
    actions: push.answers.map(({ label }, place) => ({ action: String(place), title: label })),
    requireInteraction: push.answers.length > 0,
  });
}

/** If the server cannot be reached, the notification comes back, so that nothing seems done that is not. */
async function answer(push, place) {
  const { character, event_id, turn_id, answers } = push;
  const message = { message: answers[place].message, character, event_id };
  const response = await post("chat", message, { "Idempotency-Key": `answer:${turn_id}` }).catch(() => null);
  const isAnswered = response?.ok || response?.status === 409;
  if (!isAnswered) await show(push);
}

function post(path, body, headers = {}) {
  return fetch(new URL(`api/v1/${path}`, home), {
    method: "POST",
    headers: { "Content-Type": "application/json", "X-Novaberg-Page": "1", ...headers },
    body: JSON.stringify(body),
  });
}

async function openPage({ character, turn_id }) {
  const address = `${home.href}#reminder=${character}/${turn_id}`;
  const [page] = await self.clients.matchAll({ type: "window", includeUncontrolled: true });
  page?.postMessage(address);
  return page ? page.focus() : self.clients.openWindow(address);
}
